"""Putting a trace together as a Recording. Each part that fails its check is dropped, with a note."""

from collections import Counter
from contextlib import suppress

from morselflow.text import printable
from planscope.capture.polars.dot import read_dot
from planscope.capture.polars.facts import add_facts
from planscope.capture.polars.figures import add_shares, add_totals
from planscope.capture.polars.growth import add_growth
from planscope.capture.polars.log import rounds_of
from planscope.capture.polars.nodes import nodes_of
from planscope.capture.polars.payloads import NodeMetrics, enrich, read_metrics, read_plan, undrawn_steps
from planscope.capture.polars.phases import phases_of
from planscope.capture.polars.reading import Context
from planscope.capture.polars.replay import Replay, replay
from planscope.capture.polars.steps import MisfitError, Step, Wiring, wire
from planscope.capture.polars.trace import Trace
from planscope.recording.model import Engine, Outcome, Recording, Thinning

_MIXED = (
    "The phases are not attributable: another query ran at the same time, and the lines of Polars' log do "
    "not say whose they are."
)
_SHARED_MEMORY = "Memory is that of the whole process, in which another query was running."
_BUDGET_SHARE = 1 / 3
"""Of the memory that a job may use. Polars passes its budget by far."""


def recording_of(trace: Trace) -> Recording:
    return _Assembly(trace).recording


class _Assembly:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        call = trace.call
        self.recording = recording = Recording(
            engine=_engine(trace),
            outcome=trace.outcome.model_copy() if trace.outcome else Outcome(status="ok"),
            source=call and call.place,
            code=[call] if call and call.text else [],
            wall_ns=trace.wall_ns,
            memory=trace.memory,
            thinned=Thinning(memory_ns=trace.thinned_to_ns),
            nodes=[],
            pipes=[],
        )
        self._notes = recording.notes
        if wiring := self._plan():
            recording.nodes, recording.pipes = nodes_of(wiring.steps, self._context()), wiring.pipes
            self._nodes = {node.id: node for node in recording.nodes}
            for id, node in self._nodes.items():
                node.source = None if wiring.outputs[id] else recording.source
            if recording.outcome.status != "not-run":
                self._add_run(wiring)
        if trace.has_overlapped:
            self._notes.append(_SHARED_MEMORY)

    def _plan(self) -> Wiring | None:
        trace, steps = self._trace, list[Step]()
        try:
            steps = read_dot(trace.dot.decode(errors="replace")) if trace.dot else []
        except MisfitError as error:
            self._notes.append(f"Polars' DOT file could not be read: {error}.")
        if trace.physical:
            try:
                physical = read_plan(trace.physical)
                if steps:
                    enrich(steps, physical)
                else:
                    steps = undrawn_steps(physical)
                    self._notes.append("The nodes have no labels, and their kinds and colours are inferred.")
            except MisfitError as error:
                self._notes.append(f"The plan's properties, such as file names, are left out: {error}.")
        try:
            return wire(steps) if steps else None
        except MisfitError as error:
            self._notes.append(f"Polars' plan could not be read: {error}.")
            return None

    def _context(self) -> Context:
        context = Context(calls=self._trace.calls, types=self._trace.types)
        with suppress(MisfitError):  # It only adds to what the nodes say.
            context.logical = [node.properties for node in read_plan(self._trace.logical or b"")]
        return context

    def _add_run(self, wiring: Wiring) -> None:
        recording, outcome = self.recording, self.recording.outcome
        measured = self._measured(wiring)
        add_totals(self._nodes, wiring, measured)
        played = self._replayed(wiring, measured)
        is_done = played.has_finished or (measured and all(told.done for told in measured.values()))
        if outcome.status == "ok" and not is_done and (played.fixpoints or measured):
            outcome.status, outcome.message = (
                "cancelled",
                "The query was interrupted, as by Ctrl-C or a panic.",
            )
        add_facts(self._nodes, wiring, played, recording.phases)
        if measured and outcome.status == "ok":
            add_shares(self._nodes, wiring, recording.phases)
            self._count_tables()
        elif measured and outcome.status in ("killed", "incomplete"):
            self._notes.append("The nodes' figures are the last that Polars reported before the end.")
        filling = None
        if not self._trace.has_overlapped:
            filling = add_growth(self._nodes, wiring, played, recording.phases, recording.memory)
        _place_the_end(outcome, played.updating, filling)

    def _measured(self, wiring: Wiring) -> dict[str, NodeMetrics]:
        trace = self._trace
        if trace.metrics is None:
            if trace.physical is None and trace.version is not None:
                self._notes.append(f"There are no metrics: Polars {trace.version} has no observer to ask.")
            return {}
        try:
            snapshot = read_metrics(trace.metrics)
        except MisfitError as error:
            self._notes.append(f"Polars' metrics are left out: {error}.")
            return {}
        self.recording.engine.threads = snapshot.query.num_threads or None
        by_key = {told.phys_node_key: told for told in snapshot.nodes}
        return {step.id: by_key[step.key] for step in wiring.steps if step.key in by_key}

    def _replayed(self, wiring: Wiring, measured: dict[str, NodeMetrics]) -> Replay:
        trace = self._trace
        try:
            played = replay(wiring, rounds_of(trace.log))
            counts = Counter(each.step.id for fixpoint in played.fixpoints for each in fixpoint.calls)
            agrees = all(counts[id] == told.total_state_updates for id, told in measured.items())
            is_complete = trace.outcome is None and all(told.done for told in measured.values())
            if (measured and is_complete and not agrees) or (trace.outcome is None and not played.fixpoints):
                raise MisfitError("it does not have the state updates that Polars counted")
            if trace.has_overlapped and not (measured and agrees and played.has_finished):
                raise MisfitError("its lines may be another query's")
            self.recording.phases = phases_of(wiring, played)
        except MisfitError as error:
            misfit = f"The phases are left out, because Polars' log does not fit its plan: {error}."
            self._notes.append(_MIXED if trace.has_overlapped else misfit)
            return Replay()
        return played

    def _count_tables(self) -> None:
        """A scan has sent all the rows of its files, unless something dropped some or stopped it early."""
        nodes = self.recording.nodes
        if all(node.kind != "slice" for node in nodes):
            for node in nodes:
                reads_all = not any(line.startswith(("filter: ", "slice: ")) for line in node.detail)
                if node.traits.table and node.traits.table.files and reads_all:
                    node.traits.table.rows = node.metrics.rows_out


def _engine(trace: Trace) -> Engine:
    engine = Engine(name="polars", version=trace.version)
    if is_before_2(trace.version):
        engine.falls_back_on = ["reverse"]
    elif trace.version:
        engine.how_to_spill = _how_to_spill(trace)
    return engine


def _how_to_spill(trace: Trace) -> str:
    if trace.budget:
        budget = printable(trace.budget, 20)
        return f"POLARS_OOC_MEMORY_BUDGET_MB was {budget}. A lower one may help, but Polars can pass any."
    peak = max((sample.rss or 0 for sample in trace.memory), default=0)
    megabytes = max(100, int(round(_BUDGET_SHARE * peak / 10**6, -2)))
    return (
        f"With POLARS_OOC_MEMORY_BUDGET_MB={megabytes} in its environment, Polars spills from sorts, joins, "
        "group-bys and windows to disk. That needs no new code, but is slower and not always enough."
    )


def is_before_2(version: str | None) -> bool:
    return (version or "").startswith(("0.", "1."))


def _place_the_end(outcome: Outcome, updating: Step | None, filling: str | None) -> None:
    if outcome.status == "incomplete":
        outcome.last_seen, outcome.inferred = filling, filling is not None
    elif outcome.status == "killed":
        outcome.node, outcome.inferred = filling, filling is not None
    if updating and outcome.status != "incomplete":
        outcome.updating = updating.id
        if outcome.status == "error":
            outcome.node = updating.id
