// An answer: its sentences, a list of its cards, and the rows of the chosen one.

import { html } from "../dom.js";
import { plural } from "../format.js";
import { resultTable } from "../result.js";
import { ask, cardsByNode } from "./inquiry.js";

/** @import { Answer, Card, Inquiry } from "./types.js" */
/** @typedef {import("../run.js").Run} Run */
/** @typedef {import("../store.js").Store} Store */

/**
 * @param {Run} run
 * @param {Store} store
 * @param {Inquiry} inquiry
 */
export function answerView(run, store, { question, answer }) {
  if (answer === null) {
    const cancel = html("button", { onclick: () => ask(run, store, null) }, "Cancel");
    return html("p", { class: "said", role: "status" }, "Running the query again… ", cancel);
  }
  if (answer.error !== null) return html("pre", { class: "said wrong", role: "alert" }, answer.error);
  const { cards } = answer;
  const chosen = cards[store.state.card];
  return [
    html("p", { class: "said", role: "status" }, answer.sentences.join(" ")),
    chosen &&
      html(
        "div",
        { class: "cards" },
        html(
          "ol",
          {},
          cards.map((_, index) => html("li", {}, cardButton(run, store, answer, index))),
        ),
        html("div", { class: "card-rows" }, details(run, store, chosen, question)),
      ),
  ];
}

/**
 * @param {Run} run
 * @param {Store} store
 * @param {Answer} answer
 * @param {number} index
 */
function cardButton(run, store, answer, index) {
  const card = answer.cards[index];
  const nodes = () =>
    [...cardsByNode(answer, [...run.nodes.values()], run.pipes)].flatMap(([id, own]) =>
      own === card ? [id] : [],
    );
  return html(
    "button",
    {
      class: card.is_to_blame ? "to-blame" : null,
      "aria-pressed": String(index === store.state.card),
      onclick: () => store.set({ card: index, spotlight: nodes() }),
      onpointerenter: () => store.set({ pointed: nodes() }),
      onpointerleave: () => store.set({ pointed: [] }),
    },
    html("b", { class: "cut" }, card.title),
    " ",
    html("span", { class: "quiet cut" }, card.place),
    " ",
    card.count !== null && html("span", { class: "number" }, plural(card.count, "row")),
  );
}

/**
 * @param {Run} run
 * @param {Store} store
 * @param {Card} card
 * @param {Inquiry["question"]} question
 */
function details(run, store, card, question) {
  const index = store.state.card;
  const narrow = () => ask(run, store, { ...question, repeats: [...(question.repeats ?? []), index] });
  const follow = (/** @type {number} */ row) =>
    ask(run, store, { kind: "why-not", result: question.result, table: index, row });
  const canNarrow = card.has_repeats && !question.repeats?.length;
  return [
    card.notes.length > 0 &&
      html(
        "p",
        { class: "note" },
        card.notes.join(" "),
        " ",
        canNarrow && html("button", { onclick: narrow }, "Follow one of them"),
      ),
    card.rows && resultTable(numbered(card), 0, 1, question.kind === "tables" ? follow : undefined),
  ];
}

/**
 * A table's rows come with their numbers, counted from 1 as in an editor.
 * @param {Card} card
 */
function numbered({ rows, row_numbers }) {
  const preview = /** @type {NonNullable<Card["rows"]>} */ (rows);
  if (row_numbers === null) return preview;
  const numbers = { name: "#", type: "", numeric: true, cells: row_numbers.map((number) => String(number + 1)) };
  return { ...preview, width: preview.width + 1, columns: [numbers, ...preview.columns] };
}
