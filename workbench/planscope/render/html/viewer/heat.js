// Colouring the nodes by one of their totals.

import { duration, shortCount, size } from "./format.js";
import { sum } from "./values.js";

export const COLOURINGS = {
  kind: { name: "Kind" },
  time: { name: "Time", key: "busy_ns", format: duration, meaning: "Busy time" },
  rows: { name: "Rows", key: "rows_out", format: shortCount, meaning: "Rows sent" },
  memory: { name: "Memory", key: "peak_bytes", format: size, meaning: "Peak memory" },
};

// Where an engine does not count a node's memory, the estimate on its box stands in.
const totalOf = (run, id, key) =>
  key === "peak_bytes" ? run.view.figures[id].memory_bytes : run.nodes.get(id).metrics[key];

/** The largest total of any node, or null if none is known. */
export function hottest(run, key) {
  const known = [...run.nodes.keys()].map((id) => totalOf(run, id, key)).filter((value) => value !== null);
  return known.length > 0 ? Math.max(...known) : null;
}

/** A box's figure. Where it stands for several nodes, times add up, and otherwise the largest counts. */
export function figureOf(run, ids, key) {
  const values = ids.map((id) => totalOf(run, id, key));
  if (values.includes(null)) return null;
  return key === "busy_ns" ? sum(values) : Math.max(...values);
}
