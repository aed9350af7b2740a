// A finding's fix: what it does, its code, and on the page Apply, the verdict of running it, and Undo.

import { fill, html } from "../dom.js";
import { stateOf, toneOf } from "./fix-state.js";

/**
 * @typedef {object} Fixing What a host offers that can change and run the query.
 * @property {(index: number) => import("./fix-state.js").FixFacts} facts
 * @property {(index: number) => void} apply
 * @property {(index: number) => void} undo
 * @property {(index: number, draw: () => void) => void} watch
 */

/**
 * @param {import("../run.js").Finding} finding
 * @param {number} index Its place among the findings.
 * @param {Fixing | false | undefined} fixing
 */
export function fixView({ fix, rewrite }, index, fixing) {
  if (!fix) return null;
  const sentences = [fix.idea, fix.difference, fix.why_no_edit].filter(Boolean).join(" ");
  return html(
    "div",
    { class: "fix", "data-effect": fix.effect },
    html("p", {}, html("b", {}, fix.edits.length > 0 ? "Fix: " : "By hand: "), sentences),
    fixing && controls(index, fixing),
    html("pre", {}, rewrite),
  );
}

/**
 * @param {number} index
 * @param {Fixing} fixing
 */
function controls(index, fixing) {
  const button = html("button", {
    onclick: () => (stateOf(fixing.facts(index)) === "applied" ? fixing.undo(index) : fixing.apply(index)),
  });
  const remark = html("span", { class: "quiet" });
  const outcome = html("div", { role: "status" });
  const element = html("div", { class: "fix-controls" }, html("p", {}, button, remark), outcome);
  let shown = "";

  function draw() {
    const facts = fixing.facts(index);
    const state = stateOf(facts);
    const now = JSON.stringify([state, facts.proof]);
    if (now === shown) return;
    shown = now;
    element.hidden = state === "none";
    button.textContent = state === "applied" ? "Undo" : "Apply";
    button.className = state === "applied" ? "" : "primary";
    button.toggleAttribute("disabled", state === "edited");
    remark.textContent = REMARKS[state];
    const verdict = facts.proof?.verdict;
    if (verdict) fill(outcome, verdictView(verdict));
    else fill(outcome, facts.proof?.is_running && html("p", { class: "fix-verdict" }, "Running both versions…"));
  }

  fixing.watch(index, draw);
  draw();
  return element;
}

const REMARKS = {
  none: "",
  ready: "Changes the editor's text, and runs both versions to compare them.",
  applied: "The fix is in the editor. Press Run to see its plan.",
  edited: "The text has changed since this run. Run it again first.",
};

/** @param {import("./fix-state.js").Verdict} verdict */
function verdictView(verdict) {
  const [first, ...others] = verdict.sentences;
  return html(
    "div",
    { class: `fix-verdict ${toneOf(verdict)}`, "data-verdict": verdict.result },
    html("p", {}, html("b", {}, first)),
    others.map((sentence) => html("p", {}, sentence)),
  );
}
