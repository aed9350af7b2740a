// The overview is the step before the first phase. The store's `phase` is a phase's index, or `OVERVIEW`.

import { isCutShort } from "../times/bounds.js";

/** @typedef {import("../run.js").Run} Run */

export const OVERVIEW = -1;

/**
 * Where a run opens: a lesson at its start, a run that did not finish where it stopped, and others on the overview.
 * @param {Pick<Run, "phases" | "view" | "recording">} run
 */
export function openingPhase({ phases, view, recording }) {
  if (phases.length === 0) return OVERVIEW;
  if (isCutShort(recording.outcome.status)) return phases.length - 1;
  return firstStep(view);
}

/**
 * A lesson begins with its first phase, unless it asks for the overview.
 * @param {Run["view"]} view
 */
export const firstStep = ({ guide }) => (guide && !guide.opens_on_overview ? 0 : OVERVIEW);

/**
 * The value of `data-step`: "overview", a phase's number, or "end".
 * @param {Pick<Run, "isEnd">} run
 * @param {number} phase
 */
export function stepName(run, phase) {
  if (phase === OVERVIEW) return "overview";
  return run.isEnd(phase) ? "end" : String(phase + 1);
}

/**
 * Where an engine names no node, but the call that failed is known: the node that it became, if it became just one.
 * @param {Run["recording"]} recording
 * @returns {string | null}
 */
export function nodeOfFailedStep({ outcome, nodes }) {
  const made = nodes.filter((/** @type {{steps: string[]}} */ { steps }) => steps.includes(outcome.step));
  return made.length === 1 ? made[0].id : null;
}
