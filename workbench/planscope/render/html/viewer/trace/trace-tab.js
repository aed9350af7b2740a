// The Trace tab: why a row is in the result, and why one is not.

import { picker } from "../controls.js";
import { html } from "../dom.js";
import { answerView } from "./answer.js";
import { ask, isOfRows } from "./inquiry.js";

/** @import { Inquiry } from "./types.js" */
/** @typedef {{text?: string, result?: number}} Choices */

const OFFER =
  "Click a value in the Result tab to see the rows that made it, or give a condition. " +
  "A trace runs the query again, Python functions included, and writes nothing.";

/**
 * @param {import("../run.js").Run} run
 * @param {import("../store.js").Store} store
 * @param {Choices} choices
 */
export function traceView(run, store, choices) {
  /** @type {Inquiry | null} */
  const inquiry = isOfRows(store.state.inquiry) ? store.state.inquiry : null;
  const question = inquiry?.question;
  const isMissing = question !== undefined && question.kind !== "why";
  const result = (choices.result = question?.result ?? choices.result ?? 0);
  const table = question?.kind === "tables" ? store.state.card : question?.table;

  const input = html("input", {
    type: "search",
    "aria-label": "Condition",
    placeholder: `Rows of ${isMissing ? "the table" : "the result"}, such as pl.col("id") == 7`,
    value: choices.text,
    spellcheck: "false",
    oninput: ({ target }) => (choices.text = /** @type {HTMLInputElement} */ (target).value),
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const condition = choices.text?.trim();
    if (condition)
      ask(
        run,
        store,
        isMissing ? { kind: "why-not", result, table, condition } : { kind: "why", result, condition },
      );
  };
  const mode = (/** @type {string} */ label, /** @type {boolean} */ missing) =>
    html(
      "button",
      {
        type: "button",
        "aria-pressed": String(missing === isMissing),
        onclick: () => (missing || isMissing) && ask(run, store, missing ? { kind: "tables", result } : null),
      },
      label,
    );
  const results = run.view.results.map((/** @type {unknown} */ _, /** @type {number} */ index) => [
    String(index),
    `Result ${index + 1}`,
  ]);
  const pickResult = (/** @type {string} */ value) => {
    choices.result = Number(value);
    ask(run, store, isMissing ? { kind: "tables", result: choices.result } : null);
  };
  return html(
    "div",
    { class: "trace" },
    html(
      "form",
      { onsubmit },
      html(
        "div",
        { class: "switch", role: "group", "aria-label": "Question" },
        mode("Why is a row there?", false),
        mode("Why is a row missing?", true),
      ),
      results.length > 1 && picker("Result", results, String(result), pickResult),
      input,
      html("button", { type: "submit" }, "Trace"),
      inquiry && html("button", { type: "button", onclick: () => ask(run, store, null) }, "Clear"),
    ),
    inquiry ? answerView(run, store, inquiry) : html("p", { class: "said quiet" }, OFFER),
  );
}
