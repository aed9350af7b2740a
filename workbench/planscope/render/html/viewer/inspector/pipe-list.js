// The inspector's list of a node's inputs or outputs.

import { html } from "../dom.js";
import { count } from "../format.js";
import { nodeLink, portLabel } from "../marks.js";
import { inPortOrder, inputName } from "./rows.js";

const MOST_LISTED = 30;

/**
 * Each pipe of which the node is the `role`, with its far node, its rows and, in a phase, both of its states.
 * @param {import("../run.js").Run} run
 * @param {import("../store.js").Store} store
 * @param {string} id
 * @param {"sender" | "receiver"} role
 */
export function pipeList(run, store, id, role) {
  const pipes = inPortOrder(run.pipesAt(id), id, role);
  const moment = run.moment(store.state.phase, store.state.update);
  const items = pipes.slice(0, MOST_LISTED).map((pipe) => {
    const states = moment.ports(pipe);
    const name = role === "receiver" && inputName(run.nodes.get(id), pipe);
    const rows = pipe.rows !== null && `${run.total(count)(pipe.rows)} ${pipe.rows === 1 ? "row" : "rows"}`;
    const inspect = { title: `Inspect pipe ${pipe.id}`, onclick: () => store.set({ pipe: pipe.id }) };
    return html(
      "li",
      { "data-port": role === "receiver" ? "input" : "output" },
      nodeLink(run.nodes.get(role === "sender" ? pipe.receiver : pipe.sender), store),
      (name || rows) &&
        html("button", { class: "carried", ...inspect }, html("span", { class: "quiet" }, name), rows),
      states &&
        html(
          "button",
          { class: "ends quiet", ...inspect },
          ["sender", portLabel(states.send)],
          ["receiver", portLabel(states.recv)],
        ),
    );
  });
  const more = pipes.length - items.length;
  const rest = more > 0 && html("li", { class: "quiet" }, `and ${count(more)} more, which the Pipes tab lists`);
  return items.length > 0 ? html("ul", {}, items, rest) : null;
}
