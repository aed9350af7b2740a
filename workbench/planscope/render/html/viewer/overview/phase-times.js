// How long each phase took.

/** @typedef {{update_start_ns: number | null, start_ns: number | null, end_ns: number | null}} Timed */

/**
 * Each entry's time, with the state updates that led to it, or null where that is unknown.
 * @param {Timed[]} phases
 * @param {number} endTime When the run ended, or was last heard of.
 */
export function phaseTimes(phases, endTime) {
  return phases.map(({ update_start_ns, start_ns, end_ns }, index) => {
    const from = update_start_ns ?? start_ns;
    const to = end_ns ?? (index === phases.length - 1 ? endTime : null);
    return from === null || to === null ? null : Math.max(0, to - from);
  });
}

/**
 * Each entry's part of the bar. If any time is unknown, they cannot be compared, and all are as wide.
 * @param {(number | null)[]} times
 */
export function barParts(times) {
  const whole = times.includes(null) ? 0 : times.reduce((sum, time) => Number(sum) + Number(time), 0);
  return times.map((time) => (whole ? Number(time) / whole : 1 / times.length));
}
