"""Putting a trace together as a Recording. Each part that fails its check is dropped, with a note."""

from collections import Counter
from contextlib import suppress

from planscope.capture.comments import ignores_in
from planscope.capture.morselflow.steps import file_digests
from planscope.capture.polars.blame.growth import add_growth, note_growth
from planscope.capture.polars.blame.weighing import suspects_of
from planscope.capture.polars.blame.widths import add_widths
from planscope.capture.polars.dot import labelled, read_dot
from planscope.capture.polars.functions import Functions, Measurement
from planscope.capture.polars.graph import ParseError, PhysicalNode, Wiring, wire
from planscope.capture.polars.log import rounds_of
from planscope.capture.polars.metrics import add_file_sizes, add_shares, add_totals
from planscope.capture.polars.nodes import nodes_of
from planscope.capture.polars.operators.context import Context
from planscope.capture.polars.operators.values import generated_names
from planscope.capture.polars.payloads import (
    LogicalNode,
    NodeMetrics,
    read_logical_plan,
    read_metrics,
    read_physical_plan,
)
from planscope.capture.polars.phases import phases_of
from planscope.capture.polars.quantities import add_quantities, write_facts
from planscope.capture.polars.replay import Replay, replay
from planscope.capture.polars.steps.calls import WrittenCalls
from planscope.capture.polars.steps.errors import place_error
from planscope.capture.polars.steps.placing import place_nodes
from planscope.capture.polars.trace import Trace
from planscope.recording.model import Engine, Outcome, Recording, Thinning
from planscope.recording.operators import Other, Scan
from planscope.recording.shortage import shortage_of
from plantext import printable

_MIXED = (
    "The phases are not attributable: another query ran at the same time, and the lines of Polars' log do "
    "not say whose they are."
)
_NOT_LOGGED = (
    "The phases are left out: for a concat of so many inputs, Polars' log would cost far more than the "
    "query. Set POLARS_VERBOSE=1 to record them anyway."
)
_SHARED_MEMORY = "Memory is that of the whole process, in which another query was running."
_NO_SHORTAGE = (
    "The process was far below any known limit on memory when the signal came, so no node is blamed."
)
_BUDGET_SHARE = 1 / 3
"""Of the memory that a job may use. Polars passes its budget by far."""


def recording_of(trace: Trace) -> Recording:
    """All that can be read from the trace. It raises nothing for output that does not fit."""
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
        self._logical: dict[int, LogicalNode] = {}
        with suppress(ParseError):  # It only adds to what the nodes say.
            self._logical = read_logical_plan(trace.logical or b"")
        if wiring := self._plan():
            measured = self._measured(wiring) if recording.outcome.status != "not-run" else {}
            rows_in = {id: reported.rows_received for id, reported in measured.items() if wiring.inputs[id]}
            self._functions = Functions([Measurement(**each) for each in trace.functions], rows_in)
            context = self._context()
            context.name_functions = self._functions.name_in
            recording.nodes, recording.pipes = nodes_of(wiring.nodes, context), wiring.pipes
            recording.generated_names = generated_names(recording.nodes, context)
            self._nodes = {node.id: node for node in recording.nodes}
            for id, node in self._nodes.items():
                node.source = None if wiring.outputs[id] else recording.source
            if recording.outcome.status != "not-run":
                self._add_run(wiring, measured)
                write_facts(recording.nodes)
        elif not (trace.has_overlapped or trace.log):
            recording.outcome.suspects = suspects_of(recording)
        if trace.steps:
            self._add_steps(wiring)
        recording.ignores = ignores_in(recording)
        if recording.phases:
            recording.engine.reports.append("phases")
        if recording.memory:
            recording.engine.reports.append("process-memory")
        if trace.has_overlapped:
            self._notes.append(_SHARED_MEMORY)

    def _add_steps(self, wiring: Wiring | None) -> None:
        recording, written = self.recording, WrittenCalls(self._trace.steps)
        recording.steps = written.steps
        options = (call.get("options", {}) for call in self._trace.steps)
        in_tables = (name for each in options for name in each.get("generated", ()))
        recording.generated_names = list(dict.fromkeys([*recording.generated_names, *in_tables]))
        recording.file_digests = file_digests(written.steps)
        recording.code = written.code(recording.code)
        recording.engine.reports.append("steps")
        if wiring and self._logical:
            place_nodes(recording, wiring, self._logical, written)
        if recording.outcome.status == "error":
            place_error(recording, written)

    def _plan(self) -> Wiring | None:
        nodes = self._observed_nodes() or self._drawn_nodes()
        try:
            return wire(nodes) if nodes else None
        except ParseError as error:
            self._notes.append(f"Polars' plan could not be read: {error}.")
            return None

    def _observed_nodes(self) -> list[PhysicalNode]:
        trace = self._trace
        try:
            nodes = read_physical_plan(trace.physical) if trace.physical else []
        except ParseError as error:
            self._notes.append(f"The plan's properties, such as file names, are left out: {error}.")
            return []
        if nodes and trace.dot:
            try:
                return labelled(nodes, trace.dot.decode(errors="replace"))
            except ParseError as error:
                self._notes.append(f"Polars' DOT file could not be read: {error}.")
        if nodes:
            self._notes.append("The nodes have no labels, and their kinds and colours are inferred.")
        return nodes

    def _drawn_nodes(self) -> list[PhysicalNode]:
        try:
            return read_dot(self._trace.dot.decode(errors="replace")) if self._trace.dot else []
        except ParseError as error:
            self._notes.append(f"Polars' DOT file could not be read: {error}.")
            return []

    def _context(self) -> Context:
        trace = self._trace
        context = Context(calls=trace.calls, lists=trace.lists, types=trace.types)
        if trace.physical:
            places = (step.get("place") for step in trace.steps)
            context.files = {place["file"] for place in places if place}
            context.files |= {trace.call.file} if trace.call else set()
        context.can_spill = not is_before_2(trace.version) if trace.version else None
        context.logical = {key: node.properties for key, node in self._logical.items() if node.properties}
        return context

    def _add_run(self, wiring: Wiring, measured: dict[str, NodeMetrics]) -> None:
        recording, outcome = self.recording, self.recording.outcome
        add_totals(self._nodes, wiring, measured)
        add_file_sizes(self._nodes, wiring, self._trace.written)
        self._functions.add_to(self._nodes, has_overlapped=self._trace.has_overlapped)
        if measured and outcome.status == "ok" and not self._trace.has_overlapped:
            self._notes += self._functions.notes()
        if measured:
            recording.engine.reports += ["rows", "pipe-rows", "busy-time"]
        played = self._replayed(wiring, measured)
        is_done = played.has_finished or (measured and all(reported.done for reported in measured.values()))
        if outcome.status == "ok" and not is_done and (played.fixpoints or measured):
            outcome.status, outcome.message = (
                "cancelled",
                "The query was interrupted, as by Ctrl-C or a panic.",
            )
        add_quantities(self._nodes, wiring, played, recording.phases)
        if measured and outcome.status == "ok":
            add_shares(self._nodes, wiring, recording.phases)
            self._count_tables()
        elif measured and outcome.status in ("killed", "incomplete"):
            self._notes.append(
                "The nodes' figures are lower bounds: the last that Polars reported before the end."
            )
        outcome.updating = played.updating.id if played.updating else None
        if recording.memory and not self._trace.has_overlapped:
            self._add_blame(wiring, played)
        _place_the_end(outcome)

    def _add_blame(self, wiring: Wiring, played: Replay) -> None:
        recording = self.recording
        if not shortage_of(recording):
            add_growth(recording)
            if recording.outcome.status == "killed":
                self._notes.append(_NO_SHORTAGE)
            return
        properties = {node.id: node.properties for node in wiring.nodes if node.properties}
        add_widths(recording, properties, self._trace.size_of)
        last_update_ns = played.fixpoints[-1].round.calls[-1].start_ns if played.updating else None
        recording.outcome.suspects = suspects_of(recording, last_update_ns)
        for suspect in recording.outcome.suspects:
            if suspect.node and self._nodes[suspect.node].quantities.memory_growth_bytes is None:
                note_growth(self._nodes[suspect.node], suspect.held_bytes)

    def _measured(self, wiring: Wiring) -> dict[str, NodeMetrics]:
        trace = self._trace
        if trace.metrics is None:
            if trace.physical is None and trace.version is not None:
                self._notes.append(f"There are no metrics: Polars {trace.version} has no observer to ask.")
            return {}
        try:
            snapshot = read_metrics(trace.metrics)
        except ParseError as error:
            self._notes.append(f"Polars' metrics are left out: {error}.")
            return {}
        self.recording.engine.threads = snapshot.query.num_threads or None
        by_key = {reported.phys_node_key: reported for reported in snapshot.nodes}
        return {node.id: by_key[node.key] for node in wiring.nodes if node.key in by_key}

    def _replayed(self, wiring: Wiring, measured: dict[str, NodeMetrics]) -> Replay:
        trace = self._trace
        if not trace.is_logged:
            self._notes.append(_NOT_LOGGED)
            return Replay()
        try:
            played = replay(wiring, rounds_of(trace.log))
            counts = Counter(each.node.id for fixpoint in played.fixpoints for each in fixpoint.calls)
            agrees = all(counts[id] == reported.total_state_updates for id, reported in measured.items())
            is_complete = trace.outcome is None and all(reported.done for reported in measured.values())
            if (measured and is_complete and not agrees) or (trace.outcome is None and not played.fixpoints):
                raise ParseError("it does not have the state updates that Polars counted")
            if trace.has_overlapped and not (measured and agrees and played.has_finished):
                raise ParseError("its lines may be another query's")
            self.recording.phases = phases_of(wiring, played)
        except ParseError as error:
            mismatch = f"The phases are left out, because Polars' log does not fit its plan: {error}."
            self._notes.append(_MIXED if trace.has_overlapped else mismatch)
            return Replay()
        return played

    def _count_tables(self) -> None:
        """A scan has sent all the rows of its files, unless something dropped some or stopped it early."""
        nodes = self.recording.nodes
        if any(isinstance(node.op, Other) and node.op.operation == "slice" for node in nodes):
            return
        for node in nodes:
            reads_all = isinstance(node.op, Scan) and not node.op.filters and node.op.slice is None
            if node.traits.table and node.traits.table.files and reads_all:
                node.traits.table.rows = node.metrics.rows_out


def _engine(trace: Trace) -> Engine:
    engine = Engine(name="polars", version=trace.version)
    if is_before_2(trace.version):
        engine.falls_back_on = ["reverse", "over", "max_by"]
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
    """Whether this version of Polars is known to be older than 2.0."""
    return (version or "").startswith(("0.", "1."))


def _place_the_end(outcome: Outcome) -> None:
    filling = outcome.suspects[0].node if outcome.suspects else None
    outcome.inferred = filling is not None
    if outcome.status == "incomplete":
        outcome.last_seen, outcome.updating = filling, None
    elif outcome.status == "killed":
        outcome.node = filling
    elif outcome.status == "error":
        outcome.node = outcome.updating
