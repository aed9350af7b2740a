// The overview's sentence: where the time and the memory went.

import { capital, count, duration, plural } from "../format.js";
import { hasLowerBounds } from "../times/bounds.js";
import { percent } from "./figures.js";
import { rankedBy, unattributedShare } from "./ranking.js";

/** @typedef {import("../run.js").Run} Run */
/** @typedef {import("./ranking.js").Ranked} Ranked */

/** @param {Run} run */
export function headline(run) {
  const [slowest] = rankedBy(run, "busy_ns");
  const [fullest] = rankedBy(run, "memory_bytes");
  if (!slowest) return "This recording holds no times of nodes. The phases show which nodes ran together.";
  const { time, percent: share } = slowest.figures;
  const rest = unattributedShare(run);
  const leadsWithRest = rest !== null && rest > (slowest.figures.share ?? 0);
  const until = hasLowerBounds(run) ? " up to the last report" : "";
  const summed = Number(slowest.figures.busy_ns) > (run.recording.wall_ns ?? Infinity) ? " over all threads" : "";
  const doubts = run.view.findings.filter(({ step }) => step).length;
  const sentences = [
    doubts > 0 && `The result may be wrong: see ${plural(doubts, "finding")} under Steps.`,
    leadsWithRest && `${duration(run.view.unattributed.run_ns)} (${percent(rest)}) is in no node's time.`,
    `${capital(called(run, slowest))} took the most${leadsWithRest ? " of the rest" : " time"}${until}: ${time}${summed} (${share}).`,
    fullest && memorySentence(run, fullest, slowest),
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * Sizes that some nodes report, and others do not, cannot tell which node held the most.
 * @param {Run} run
 * @param {Ranked} fullest
 * @param {Ranked} slowest
 */
function memorySentence(run, fullest, slowest) {
  const { memory, memory_basis: basis } = fullest.figures;
  const name = called(run, fullest);
  const other = name === called(run, slowest) ? name.replace("the", "another") : name;
  const who = fullest.ids[0] === slowest.ids[0] ? "it" : other;
  if (basis === "held") return `${capital(who)} held the most memory: ${memory}.`;
  return basis === "growth" && `Memory grew most for ${who}: ${memory}.`;
}

/**
 * Such as "the sort by ts at etl.py:7".
 * @param {Run} run
 * @param {Ranked} ranked
 */
function called(run, { ids, figures: { place } }) {
  const name = ids.length > 1 ? `${run.name(ids[0])} and ${count(ids.length - 1)} like it` : run.name(ids[0]);
  return place === null ? name : `${name} at ${place}`;
}
