// The lines of a job's table, and the stretches of time between its queries.

import { isCutShort } from "../times/bounds.js";

/** @import { Job, OtherCall, Row, Timeline } from "./types.js" */

const COLOURS = 6;

/**
 * A query that did not finish comes first, then the costliest, and last those that only the baseline has.
 * @param {Pick<Job, "comparison" | "queries" | "shown">} job
 * @returns {Row[]}
 */
export function rowsOf({ comparison, queries, shown }) {
  const sides = comparison
    ? comparison.queries.map((change) => ({ before: change.before, after: change.after, change }))
    : queries.map((after) => ({ before: null, after, change: null }));
  // Colours go by the order in the run, so that they stay as they are while the job goes on.
  const ofQueries = sides.map((each, index) => ({ ...each, call: null, series: `series-${(index % COLOURS) + 1}` }));
  const none = { before: null, after: null, change: null, series: "" };
  const ofCalls = callsByLine(shown?.other_calls ?? []).map((call) => ({ ...none, call }));
  return [...ofQueries, ...ofCalls].sort((a, b) => rank(a) - rank(b) || timeOf(b) - timeOf(a));
}

/** @param {Row} row */
function rank({ after, call }) {
  if (after && isCutShort(after.status)) return 0;
  return after || call ? 1 : 2;
}

/** @param {Row} row */
export const timeOf = ({ before, after, call }) => (after ?? call ?? before)?.wall_ns ?? 0;

/** @param {OtherCall[]} calls */
function callsByLine(calls) {
  /** @type {Map<string, OtherCall & {rounds: number}>} */
  const lines = new Map();
  for (const call of calls) {
    const key = `${call.function} ${call.place}`;
    const { rounds = 0, wall_ns = 0, peak_rss = null } = lines.get(key) ?? {};
    const peak = Math.max(peak_rss ?? 0, call.peak_rss ?? 0) || null;
    lines.set(key, { ...call, rounds: rounds + 1, wall_ns: wall_ns + call.wall_ns, peak_rss: peak });
  }
  return [...lines.values()];
}

/**
 * Where no query ran. Of such a stretch only the peak is known, and of the last only if it was the job's.
 * @param {Pick<Timeline, "stretches" | "end_ns" | "summary">} timeline
 * @returns {{start: number, end: number, peak: number | null}[]}
 */
export function gapsIn({ stretches, end_ns, summary }) {
  const gaps = [];
  let [reached, highest] = [0, 0];
  for (const { start_ns, end_ns: until, peak_rss_before, memory } of stretches) {
    if (start_ns > reached) gaps.push({ start: reached, end: start_ns, peak: peak_rss_before });
    reached = Math.max(reached, until);
    highest = Math.max(highest, peak_rss_before ?? 0, ...memory.map(([, rss]) => rss));
  }
  const peak = (summary.peak_rss ?? 0) > highest ? summary.peak_rss : null;
  return end_ns > reached ? [...gaps, { start: reached, end: end_ns, peak }] : gaps;
}

/** The time in which neither a query nor a listed call ran. @param {Timeline} timeline */
export function timeOutside(timeline) {
  const between = gapsIn(timeline).reduce((sum, { start, end }) => sum + end - start, 0);
  return Math.max(0, timeline.other_calls.reduce((left, call) => left - call.wall_ns, between));
}
