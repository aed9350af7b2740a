// The engine's terms, each with a short explanation.

/** @type {[name: string, pattern: RegExp, meaning: string][]} */
const TERMS = [
  ["Morsel", /\bmorsel/i, "A batch of rows. Nodes pass rows on one morsel at a time."],
  ["Pipe", /\bpipes?\b/i, "Carries morsels from one node, its sender, up to another, its receiver."],
  ["Port", /\bports?\b|sender|receiver/i, "One end of a pipe. It is ready, blocked for now, or done for good."],
  ["Phase", /\bphase/i, "A stretch of the run in which one set of nodes works and the others wait."],
  ["Pipeline blocker", /\bblocker/i, "A node that takes rows in and has none to send yet, such as a sort."],
  [
    "State update",
    /state update|update_state/i,
    "Between phases, a node looks at its neighbours' ports and sets its own. It may do heavy work then, such as sorting.",
  ],
  ["Sink", /\bsink\b/i, "The node at the top, which takes in the result."],
  ["Consume token", /consume token/i, "Travels with a morsel. Its source sends no more until the morsel has found room."],
  ["Source token", /source token/i, "Travels with a morsel. A node that has had enough sets it, to ask the source to pause."],
  ["Task", /\btasks?\b/i, "A part of a node's work that one thread runs at a time. A node may have many at once."],
  ["Poll", /\bpolls?\b/i, "One turn of a task on a thread, until it has to wait."],
  ["Lane", /\blanes?\b/i, "One of a pipe's parallel channels."],
  ["Busy time", /\bbusy/i, "The time that threads spent in a node, added up. It can exceed the time of the run."],
  [
    "Input wait, output wait",
    /(in|out)put wait/i,
    "How long its tasks waited for rows from below, or for room above. Many wait at once, so the sum can exceed the time of the run.",
  ],
  ["Build side", /build side|built on/i, "The input of a join that is held in a table. The other one streams past and probes it."],
  ["Sampling", /\bsampl/i, "A join first reads some of both inputs, to choose the smaller as its build side."],
  ["Partition", /\bpartitions/i, "A part of a node's rows, split off by key, that is worked on or spilled by itself."],
  ["Spilling", /\bspill/i, "Writing held rows to disk, to free memory."],
  ["Row group", /row groups?/i, "A part of a Parquet file that can be read or skipped by itself."],
  ["Multiplexer", /multiplexer/i, "Sends the same rows to several nodes, and keeps them for any that is not ready."],
  ["Unattributed", /unattributed/i, "Time in no node: planning, waiting for files or a core, or Python that was not measured."],
];

/**
 * The terms that a text uses, as pairs of a name and its meaning.
 * @param {string} text
 */
export function termsIn(text) {
  return TERMS.filter(([, pattern]) => pattern.test(text)).map(([name, , meaning]) => [name, meaning]);
}
