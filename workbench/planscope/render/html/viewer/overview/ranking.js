// Which nodes took the most time, and which held the most.

import { figuresOf } from "./figures.js";

/** @typedef {import("../run.js").Run} Run */
/** @typedef {{ids: string[], figures: import("./figures.js").Figures}} Ranked */

/**
 * The nodes that have some of a figure, the greatest first. Alike nodes that are drawn as one count as one.
 * @param {Run} run
 * @param {"busy_ns" | "memory_bytes"} key
 * @returns {Ranked[]}
 */
export function rankedBy(run, key) {
  const groups = [...run.nodes.keys()].filter((id) => run.alike.placeOf(id) === id).map((id) => run.alike.nodesAt(id));
  return groups
    .map((ids) => ({ ids, figures: figuresOf(run, ids) }))
    .filter(({ figures }) => figures[key])
    .sort((a, b) => Number(b.figures[key]) - Number(a.figures[key]));
}

/**
 * The share of the time that is in no node, or null if that is unknown or negligible.
 * @param {Pick<Run, "view">} run
 */
export function unattributedShare({ view }) {
  const rest = view.unattributed.run_ns;
  const busy = Object.values(view.figures).reduce((sum, { busy_ns }) => sum + (busy_ns ?? 0), 0);
  return rest === null ? null : rest / (rest + busy);
}
