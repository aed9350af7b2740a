// The traced rows on the plan: their nodes and pipes are lit, each node says how many it has, and the rest fade.

import { html } from "../dom.js";
import { plural } from "../format.js";
import { cardsByNode } from "./inquiry.js";

/**
 * @param {import("../run.js").Run} run
 * @param {import("../store.js").Store} store
 * @param {HTMLElement} sheet
 */
export function lightTrace(run, store, sheet) {
  store.watch(["inquiry", "drawing"], ({ inquiry, drawing }) => {
    const isTrace = ["why", "why-not"].includes(inquiry?.question.kind);
    const answer = (isTrace && inquiry.answer) || { cards: [], unlit: [] };
    if (answer.cards.length === 0 && !sheet.classList.contains("tracing")) return;
    const lit = cardsByNode(answer, [...run.nodes.values()], run.pipes);
    sheet.classList.toggle("tracing", lit.size > 0);

    for (const box of /** @type {NodeListOf<HTMLElement>} */ (sheet.querySelectorAll("[data-node]"))) {
      /** @type {string[]} */
      const members = (drawing.members.get(box.dataset.node) ?? []).filter((/** @type {string} */ id) =>
        lit.has(id),
      );
      const own = [...new Set(members.flatMap((id) => lit.get(id) ?? []))];
      box.classList.toggle("traced", members.length > 0);
      box.classList.toggle(
        "to-blame",
        own.some((card) => card.is_to_blame),
      );
      box.querySelector(".traced-rows")?.remove();
      // A fold of several steps has no one figure.
      if (own.length === 1 && own[0].count !== null)
        box.append(html("span", { class: "traced-rows" }, plural(own[0].count, "row")));
    }
    const carries = (/** @type {import("../run.js").Pipe} */ { sender, receiver }) =>
      lit.has(sender) && lit.get(sender)?.count !== 0 && lit.has(receiver);
    for (const pipe of /** @type {NodeListOf<SVGElement>} */ (sheet.querySelectorAll("[data-pipe]")))
      pipe.classList.toggle("traced", (drawing.pipeMembers.get(pipe.dataset.pipe) ?? []).some(carries));
  });
}
