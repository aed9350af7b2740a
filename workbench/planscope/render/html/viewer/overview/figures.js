// The figures of a box. A single node's come from analysis/figures.py, and those of a fold are made from them.

import { duration, size } from "../format.js";
import { bounded, hasLowerBounds } from "../times/bounds.js";

/**
 * @typedef {object} Figures
 * @property {number | null} busy_ns
 * @property {number | null} share
 * @property {number | null} memory_bytes
 * @property {"held" | "growth" | "buffered" | "built" | null} memory_basis
 * @property {string | null} time
 * @property {string | null} percent
 * @property {string | null} memory
 * @property {string | null} place
 */

/**
 * Times add up. Peaks need not coincide, so the largest stands for them all, as a lower bound.
 * @param {Pick<import("../run.js").Run, "view" | "live" | "recording">} run
 * @param {string[]} ids
 * @returns {Figures}
 */
export function figuresOf(run, ids) {
  const all = ids.map((id) => run.view.figures[id]);
  if (all.length === 1) return all[0];
  const [busy, share] = [sumOfKnown(all.map((each) => each.busy_ns)), sumOfKnown(all.map((each) => each.share))];
  const isBound = hasLowerBounds(run) || all.some((each) => each.busy_ns === null);
  const holders = all.filter((each) => each.memory !== null);
  const fullest = all.reduce((one, other) => ((other.memory_bytes ?? -1) > (one.memory_bytes ?? -1) ? other : one));
  const isOneOfSeveral = holders.length > 1 && fullest.memory_basis === "held";
  return {
    ...fullest,
    busy_ns: busy,
    share,
    time: busy === null ? null : bounded(duration, isBound)(busy),
    percent: share === null ? null : percent(share),
    memory: isOneOfSeveral ? bounded(size, true)(fullest.memory_bytes) : fullest.memory,
    place: all.every(({ place }) => place === all[0].place) ? all[0].place : null,
  };
}

/**
 * A share that is neither nothing nor all never reads as 0% or 100%.
 * @param {number} share
 */
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  // Shares that make up the whole may add up to a hair less than 1.
  return share > 0.99 && share < 1 - 1e-9 ? ">99%" : `${Math.round(share * 100)}%`;
}

/** @param {(number | null)[]} values */
function sumOfKnown(values) {
  const known = values.filter((value) => value !== null);
  return known.length === 0 ? null : known.reduce((sum, value) => sum + value, 0);
}
