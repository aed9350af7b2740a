// Questions about a recording. A phase is given by its index, and a missing figure is null.

// Ids are anyone's text, "constructor" included.
const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : null);

export class Run {
  constructor(view) {
    this.view = view;
    this.recording = view.recording;
    this.phases = view.recording.phases;
    this.pipes = view.recording.pipes;
    this.nodes = new Map(view.recording.nodes.map((node) => [node.id, node]));
    this.runningSets = this.phases.map((phase) => new Set(phase.running));
    this.carried = new Map(this.pipes.map((pipe) => [pipe.id, this.#runningTotals(pipe)]));
  }

  get failed() {
    return ["error", "cancelled", "killed"].includes(this.recording.outcome.status);
  }

  /** The node that the run ended in, if it ended badly. */
  get culprit() {
    return this.recording.outcome.node ?? this.recording.outcome.updating;
  }

  /** A finished run has one more entry than this, in which nothing runs. */
  get phaseCount() {
    return this.phases.length - (this.isEnd(this.phases.length - 1) ? 1 : 0);
  }

  isEnd(index) {
    return index === this.phases.length - 1 && this.phases[index]?.running.length === 0;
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
    return own(this.phases[index]?.states ?? {}, node);
  }

  ports(index, pipe) {
    return own(this.phases[index]?.ports ?? {}, pipe.id);
  }

  /** Whether morsels may cross the pipe in this phase. */
  isFlowing(index, pipe) {
    const ports = this.ports(index, pipe);
    const ready = ports?.send === "ready" && ports?.recv === "ready";
    return ready && this.isRunning(index, pipe.sender) && this.isRunning(index, pipe.receiver);
  }

  /** What the phase added to one of the node's metrics. */
  added(index, node, key) {
    return own(this.phases[index]?.metrics ?? {}, node)?.[key] ?? null;
  }

  /** What the pipe carried in the phase: `{link, rows, morsels}`. */
  flow(index, pipe) {
    const figure = this.isFlowing(index, pipe) ? null : 0;
    return own(this.phases[index].flows, pipe.id) ?? { link: null, rows: figure, morsels: figure };
  }

  /** The rows that the pipe had carried when the phase ended. */
  rowsSoFar(index, pipe) {
    return index === this.phases.length - 1 ? pipe.rows : (this.carried.get(pipe.id)[index] ?? null);
  }

  box(node) {
    return this.view.layout.nodes[node];
  }

  /** The text of the user's line that made the node. */
  line(node) {
    return own(this.view.lines, node);
  }

  #runningTotals(pipe) {
    let total = 0;
    return this.phases.map((_, index) => {
      const { rows } = this.flow(index, pipe);
      total = total === null || rows === null ? null : total + rows;
      return total;
    });
  }
}
