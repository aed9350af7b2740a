// Questions about a recording. A phase is given by its index, and a missing figure is null.

import { Alike } from "./alike/folds.js";
import { phaseMoment, updateMoment } from "./moment.js";
import { unpackRecording, unpackWaits } from "./recording/unpack.js";
import { onePerLine, stepsWithIds } from "./steps/steps.js";
import { bounded, hasLowerBounds } from "./times/bounds.js";
import { own } from "./values.js";

export const lineKey = ({ file, line }) => `${line}:${file}`;

export class Run {
  #pipes;
  #pipesAt;
  #steps;
  #makers = new Map();

  /** `host` is what the page around the viewer offers. See `show` in viewer.js. */
  constructor(view, host) {
    this.host = host;
    this.pipes = view.recording.pipes;
    this.nodes = new Map(view.recording.nodes.map((node) => [node.id, node]));
    this.alike = new Alike(view.folding.alike);
    this.#steps = new Map(view.recording.steps.map((step) => [step.id, step]));
    this.#read(view, host.live ?? null);
    this.#pipes = new Map(this.pipes.map((pipe) => [pipe.id, pipe]));
    this.#pipesAt = new Map([...this.nodes.keys()].map((id) => [id, []]));
    for (const end of ["receiver", "sender"])
      for (const pipe of this.pipes) this.#pipesAt.get(pipe[end]).push(pipe);
    for (const id of this.nodes.keys())
      for (const key of this.sourcesOf(id).map(lineKey))
        this.#makers.set(key, [...this.nodesOfLine(key), id]);
  }

  /** Take in a later view of the same live run. What was drawn from a node or a pipe sees its new figures. */
  reload(view, live) {
    for (const node of view.recording.nodes) Object.assign(this.nodes.get(node.id), node);
    for (const pipe of view.recording.pipes) Object.assign(this.pipe(pipe.id), pipe);
    this.#read(view, live);
  }

  #read(view, live) {
    const recording = unpackRecording(view.recording);
    Object.assign(this, { view, live, recording, phases: recording.phases, waits: unpackWaits(view.waits) });
    this.runningSets = this.phases.map((phase) => new Set(phase.running));
    this.carried = new Map();
  }

  /** Whether the phase is the one that a live run is in, or is choosing. */
  isPresent(index) {
    return this.live !== null && index === this.phases.length - 1;
  }

  isBeingChosen(index) {
    return this.isPresent(index) && this.live.between_phases;
  }

  get failed() {
    return ["error", "cancelled", "killed"].includes(this.recording.outcome.status);
  }

  /** The format for this run's totals, which marks them if they are lower bounds. */
  total(format) {
    return bounded(format, hasLowerBounds(this));
  }

  /** The node that the run ended in, if it ended badly. */
  get culprit() {
    const { node, updating, last_seen } = this.recording.outcome;
    return node ?? updating ?? last_seen;
  }

  /** Where the evidence on memory fits two nodes, both are marked. */
  isCulprit(id) {
    return id === this.culprit || this.recording.outcome.suspects.some(({ node }) => node === id);
  }

  get culpritLabel() {
    const { status, node, updating, inferred } = this.recording.outcome;
    if (inferred) return "suspect";
    if ((node ?? updating) === null) return "last seen";
    return status === "cancelled" ? "stopped" : "failed";
  }

  /** The run's end or, if that is unknown, the latest time that the recording speaks of. */
  get endTime() {
    const { wall_ns, memory } = this.recording;
    const last = this.phases.at(-1);
    return wall_ns ?? Math.max(memory.at(-1)?.t_ns ?? 0, last?.end_ns ?? last?.start_ns ?? 0);
  }

  pipe(id) {
    return this.#pipes.get(id);
  }

  /** A node's inputs, and then its outputs. */
  pipesAt(node) {
    return this.#pipesAt.get(node) ?? [];
  }

  /** Such as "the join on o_orderkey". */
  name(node) {
    return own(this.view.names, node);
  }

  findingsOf(node) {
    return this.view.findings.filter((finding) => finding.node === node);
  }

  /** The nodes that would hide this one if they were folded, the nearest first. */
  foldsOver(node) {
    const above = [];
    while ((node = own(this.view.folding.parents, node)) !== null) above.push(node);
    return above;
  }

  hasSubtree(node) {
    return this.alike.nodesAt(node).length === 1 && Object.values(this.view.folding.parents).includes(node);
  }

  /** `update` is the index of a call in the phase's fixpoint, or null for the phase itself. */
  moment(phase, update) {
    return update === null ? phaseMoment(this, phase) : updateMoment(this, phase, update);
  }

  /** A finished run has one more entry than this, in which nothing runs. */
  get phaseCount() {
    return this.phases.length - (this.isEnd(this.phases.length - 1) ? 1 : 0);
  }

  isEnd(index) {
    return !this.live && index === this.phases.length - 1 && this.phases[index]?.running.length === 0;
  }

  phaseName(index) {
    return this.isEnd(index) ? "End" : `Phase ${index + 1}`;
  }

  isRunning(index, node) {
    return this.runningSets[index]?.has(node) ?? false;
  }

  isBlocker(index, node) {
    return this.phases[index]?.blockers?.includes(node) ?? false;
  }

  state(index, node) {
    return own(this.phases[index]?.states, node);
  }

  /** Whether the node has rows to send, and sits the phase out. Its state, "emitting", would then mislead. */
  isWaitingToSend(index, node) {
    return this.state(index, node) === "emitting" && this.phases[index].running.length > 0 && !this.isRunning(index, node);
  }

  ports(index, pipe) {
    return own(this.phases[index]?.ports, pipe.id);
  }

  /** Whether morsels may cross the pipe in this phase. */
  isFlowing(index, pipe) {
    if (!this.isRunning(index, pipe.sender) || !this.isRunning(index, pipe.receiver)) return false;
    const ports = this.ports(index, pipe);
    return ports?.send === "ready" && ports?.recv === "ready";
  }

  /** What the phase added to one of the node's metrics. */
  added(index, node, key) {
    return own(this.phases[index]?.metrics, node)?.[key] ?? null;
  }

  /** What the pipe carried in the phase: `{link, rows, morsels}`. */
  flow(index, pipe) {
    const figure = this.isFlowing(index, pipe) ? null : 0;
    return own(this.phases[index].flows, pipe.id) ?? { link: null, rows: figure, morsels: figure };
  }

  /** The rows that the pipe had carried when the phase ended. */
  rowsSoFar(index, pipe) {
    if (index < 0) return 0;
    if (index === this.phases.length - 1) return pipe.rows;
    if (!this.carried.has(pipe.id)) this.carried.set(pipe.id, this.#runningTotals(pipe));
    return this.carried.get(pipe.id)[index] ?? null;
  }

  box(node) {
    return this.view.layout.nodes[this.alike.placeOf(node)];
  }

  stepsOf(node) {
    return stepsWithIds(this.#steps, this.nodes.get(node).steps);
  }

  /** The line that made the node, the others whose expressions it evaluates, and those of its steps. */
  sourcesOf(node) {
    const { source, other_sources } = this.nodes.get(node);
    return onePerLine([source, ...other_sources, ...this.stepsOf(node).map((step) => step.source)]);
  }

  nodesOfLine(key) {
    return this.#makers.get(key) ?? [];
  }

  /** For each file, the text of its lines by number: all of them if the host has it, and null if unknown. */
  sourceFiles() {
    const files = new Map();
    const put = ({ file, line, text = null }) =>
      files.set(file, (files.get(file) ?? new Map()).set(line, text));
    [...this.nodes.keys()].flatMap((id) => this.sourcesOf(id)).forEach(put);
    this.recording.code.forEach(put);
    for (const [file, whole] of Object.entries(this.view.files))
      whole
        .trimEnd()
        .split("\n")
        .forEach((text, index) => put({ file, line: index + 1, text }));
    return files;
  }

  #runningTotals(pipe) {
    let soFar = 0;
    return this.phases.map((_, index) => {
      const { rows } = this.flow(index, pipe);
      soFar = soFar === null || rows === null ? null : soFar + rows;
      return soFar;
    });
  }
}
