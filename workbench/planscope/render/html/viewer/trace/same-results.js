// In the Compare tab: whether the results of two runs are the same, and on request the rows that differ.

import { html } from "../dom.js";
import { answerView } from "./answer.js";
import { ask, isOfRows } from "./inquiry.js";

/** @typedef {{name: string, verdict: string, reason: string}} ResultChange */

/** @type {Record<string, string>} */
const VERDICTS = {
  same: "the same",
  reordered: "the same but for order",
  different: "different",
  unknown: "not compared",
};

/**
 * A verdict for each result, by its digests.
 * @param {ResultChange[]} changes
 */
export const verdicts = (changes) =>
  changes.map(({ name, verdict, reason }) =>
    html("span", { "data-verdict": verdict }, `${name}: `, html("b", {}, VERDICTS[verdict]), ` (${reason}). `),
  );

/**
 * @param {import("../run.js").Run} run
 * @param {import("../store.js").Store} store
 */
export function sameResults(run, store) {
  const { results, engines, statuses } = run.view.comparison;
  const { inquiry } = store.state;
  const isAsked = inquiry && !isOfRows(inquiry);
  const haveEnded = statuses.every((/** @type {string} */ status) => status === "ok");
  const isSettled = results.every((/** @type {ResultChange} */ { verdict }) => verdict === "same");
  /** @type {(label: string, kind: "same-rows" | "engines", title: string) => HTMLElement} */
  const button = (label, kind, title) =>
    html("button", { title, onclick: () => ask(run, store, { kind }) }, label);
  const canAsk = run.host.ask && !(isSettled && results.length > 0);
  return [
    html(
      "p",
      { class: "verdicts" },
      verdicts(results),
      canAsk &&
        haveEnded &&
        button("Compare the rows", "same-rows", "Runs both queries again, and writes nothing."),
      canAsk &&
        engines[0] !== engines[1] &&
        button("Find where the engines part", "engines", "Runs the query up to each step on each engine."),
    ),
    isAsked && html("div", { class: "trace" }, answerView(run, store, inquiry)),
  ];
}
