// The names and meanings of what a recording holds.

import { count, duration, size } from "./format.js";

export const STYLES = {
  generic: { name: "Streaming", meaning: "Holds a bounded amount, however large its input." },
  "memory-intensive": {
    name: "Memory-intensive",
    meaning: "Streams, but what it holds may grow with its input.",
  },
  "in-memory-fallback": {
    name: "In-memory fallback",
    meaning: "Collects its whole input and hands it to the in-memory executor.",
  },
};

export const PORT_STATES = {
  ready: { send: "can produce", recv: "can accept" },
  blocked: { send: "has nothing to offer yet", recv: "cannot accept yet" },
  done: { send: "will send no more", recv: "wants no more" },
};

export const LINKS = {
  serial: "One lane at both ends.",
  parallel: "Several lanes, joined one to one.",
  linearizer: "Several lanes, merged into one.",
  distributor: "One lane, dealt out to several.",
};

export const UNATTRIBUTED =
  "Time that is in no node's busy time: planning, waiting for files or a core, or Python that was not measured.";

/** How a node's memory is known. See analysis/figures.py. */
export const MEMORY_BASES = {
  held: { name: "peak memory", meaning: "The most that the node held." },
  growth: { name: "estimated", meaning: "Inferred from how the process's memory grew while the node worked." },
  buffered: { name: "buffered", meaning: "The size of the rows that it buffered. It may have held more." },
  built: { name: "build side", meaning: "The size of the rows that it built its table on. It may have held more." },
};

export const METRICS = [
  { key: "rows_in", name: "Rows in", format: count },
  { key: "rows_out", name: "Rows out", format: count },
  {
    key: "busy_ns",
    name: "Busy",
    format: duration,
    meaning: "Time in polls and state updates, summed over threads. It includes waits for the GIL.",
    summedOver: "threads",
  },
  { key: "peak_bytes", name: "Peak memory", format: size, meaning: "The most that the node held." },
  { key: "morsels_in", name: "Morsels in", format: count, meaning: "The batches of rows that it received." },
  { key: "morsels_out", name: "Morsels out", format: count, meaning: "The batches of rows that it sent." },
  {
    key: "cpu_ns",
    name: "CPU",
    format: duration,
    meaning: "The same work, without waits for the GIL or a core.",
    summedOver: "threads",
  },
  { key: "spilled_bytes", name: "Spilled", format: size, meaning: "Written to disk to free memory." },
  { key: "read_back_bytes", name: "Read back", format: size, meaning: "Read from its spill files." },
  {
    key: "input_wait_ns",
    name: "Input wait",
    format: duration,
    meaning: "Waiting for a morsel, summed over its tasks.",
    summedOver: "tasks",
  },
  {
    key: "output_wait_ns",
    name: "Output wait",
    format: duration,
    meaning: "Waiting for room downstream, summed over its tasks.",
    summedOver: "tasks",
  },
  { key: "polls", name: "Polls", format: count, meaning: "How often a thread resumed one of its tasks." },
  { key: "state_updates", name: "State updates", format: count, meaning: "Calls of its update_state." },
];

/** Those of the metrics that the recording holds for any node. A table has no column for the others. */
export const reported = (run, metrics) =>
  metrics.filter(({ key }) => run.recording.nodes.some((node) => node.metrics[key] !== null));
