// A view holds each phase as what differs from the one before. These functions make every phase whole.
// They undo recording/packing.py and render/html/waits.py, and change nothing that they are given.

import { History } from "./history.js";

/** @typedef {Record<string, any>} Json */

/**
 * The recording with whole phases and whole memory samples.
 * @param {Json} recording
 * @returns {Json}
 */
export function unpackRecording(recording) {
  return { ...recording, phases: unpackPhases(recording), memory: unpackSamples(recording.memory) };
}

/**
 * Who waits for whom, in each phase.
 * @param {Json[]} waits
 * @returns {Json[]}
 */
export function unpackWaits(waits) {
  const histories = Object.entries({ next: new History(), first: new History(), causes: new History() });
  return waits.map((entry, index) => {
    const whole = { ...entry };
    for (const [key, history] of histories) {
      for (const [id, value] of Object.entries(entry[key].changed)) history.set(index, id, value);
      for (const id of entry[key].removed) history.set(index, id, undefined);
      whole[key] = history.at(index);
    }
    return whole;
  });
}

/** @param {Json} recording */
function unpackPhases({ phases, nodes }) {
  /** @type {string[]} */
  const order = nodes.map((/** @type {Json} */ node) => node.id);
  const [ports, states, metrics] = [new History(), new History(), new History()];
  /** @type {Json} */
  let before = {};
  return phases.map((/** @type {Json} */ entry, /** @type {number} */ index) => {
    for (const [id, ends] of Object.entries(entry.ports)) ports.set(index, id, ends);
    for (const [id, state] of Object.entries(entry.states)) states.set(index, id, state ?? undefined);
    for (const [id, added] of Object.entries(entry.metrics)) {
      metrics.set(index, id, added ?? undefined);
      if (added) metrics.set(index + 1, id, atRest(added));
    }
    before = {
      ...entry,
      ports: ports.at(index),
      states: states.at(index),
      metrics: metrics.at(index),
      runnable: unpackIds(before.runnable, entry.runnable, order),
      expensive: unpackIds(before.expensive, entry.expensive, order),
    };
    return before;
  });
}

/** @param {Json[]} samples */
function unpackSamples(samples) {
  /** @type {Json} */
  let before = {};
  return samples.map((sample) => {
    const whole = { ...sample };
    for (const key of ["by_node", "spilled", "read_back"])
      if (typeof sample[key]?.changes === "object") whole[key] = changed(before[key], sample[key].changes);
    before = whole;
    return whole;
  });
}

/**
 * A copy of `before` with the changes made. A null takes its key out.
 * @param {Json} before
 * @param {Json} changes
 */
function changed(before, changes) {
  const after = { ...before, ...changes };
  for (const [key, value] of Object.entries(changes)) if (value === null) delete after[key];
  return after;
}

/**
 * A node's metrics for a phase in which it holds as much and adds nothing.
 * @param {Json} metrics
 */
function atRest(metrics) {
  const zeros = Object.entries(metrics).map(([key, value]) => [key, value === null ? null : 0]);
  return { ...Object.fromEntries(zeros), peak_bytes: metrics.peak_bytes };
}

/**
 * @param {string[] | null} before
 * @param {string[] | {added: string[], removed: string[]} | null} entry
 * @param {string[]} order
 */
function unpackIds(before, entry, order) {
  if (entry === null || Array.isArray(entry)) return entry;
  const ids = new Set([...(before ?? []), ...entry.added]);
  for (const id of entry.removed) ids.delete(id);
  return order.filter((id) => ids.has(id));
}
