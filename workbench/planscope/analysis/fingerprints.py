"""What a query is, apart from where it stands: what it reads, what it does and what it gives."""

import re
from collections.abc import Hashable, Iterable, Iterator, Set
from dataclasses import dataclass

from planscope.analysis.changes import total
from planscope.analysis.columns import temporary_columns
from planscope.analysis.operators import computed_by, is_scan
from planscope.recording.expressions import Call, Expression, Literal, PythonCall, columns_in, walk
from planscope.recording.model import Node, Recording
from planscope.recording.operators import (
    Aggregate,
    Filter,
    Function,
    Join,
    Other,
    Scan,
    Sink,
    Sort,
    Window,
    expressions_of,
)

_PICKS_A_ROW = ("first", "last", "max_by", "min_by")
"""Such an aggregate only carries its column, as `unique` does for each column outside its subset."""
_LEAST_LIKENESS = 0.6
_LEAST_ON_OTHER_INPUTS = 0.8
_MUCH_THE_SAME_WORK = 0.6
_PIECE = re.compile(r"\.?pieces?-\w+")
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Fingerprint:
    """A query's features. It is small, so one can be kept for each of thousands of recordings."""

    tables: frozenset[str]
    table_marks: frozenset[Hashable]
    """What may outlast a change of its files' names: the words in them, their sizes, the scans' code."""
    inputs: frozenset[str]
    outputs: frozenset[str]
    """These two are names of columns."""
    work: frozenset[Hashable]
    """Its keys, conditions and calls, each with the columns that it is on."""
    literals: frozenset[str]
    code: frozenset[str]
    """The text of its lines, by which a query that has no plan can still be known."""
    has_plan: bool
    result_rows: int | None
    call_site: tuple[str, int] | None
    """Only for finding the loops within one run."""
    ending: str = ""
    """The code of the call that ran it, such as `sink_csv(path)`."""

    @property
    def reads_pieces(self) -> bool:
        """Whether it reads files that a fix had an earlier query write, which now does part of its work."""
        return any(_PIECE.fullmatch(table) for table in self.tables)

    @property
    def shape(self) -> Hashable:
        """Equal for the rounds of a loop, whose literals and files may differ."""
        return (self.inputs, self.outputs, self.work, bool(self.tables)) if self.has_plan else self.code

    @property
    def identity(self) -> Hashable:
        """Equal for runs of the very same query."""
        return self.shape, self.tables, self.literals


def fingerprint_of(recording: Recording) -> Fingerprint:
    """The same query gives much the same fingerprint on every engine."""
    temporaries = temporary_columns(recording).keys()
    senders = {pipe.sender for pipe in recording.pipes}
    receivers = {pipe.receiver for pipe in recording.pipes}
    sources = [node for node in recording.nodes if node.id not in receivers]
    ends = {node.id for node in recording.nodes if node.id not in senders}
    ends |= {pipe.sender for pipe in recording.pipes if pipe.receiver in ends}
    files = [node for node in sources if is_scan(node)]
    parts = walk(each for node in recording.nodes for each in expressions_of(node.op))
    return Fingerprint(
        tables=frozenset(node.op.table or "" for node in files if isinstance(node.op, Scan)),
        table_marks=frozenset(_table_marks(files, recording)),
        inputs=frozenset(name for node in sources for name in _columns_read(node)),
        outputs=frozenset(name for node in recording.nodes if node.id in ends for name in node.columns or ()),
        work=frozenset(each for node in recording.nodes for each in _work(node, temporaries)),
        literals=frozenset(repr(part.value) for part in parts if isinstance(part, Literal)),
        code=frozenset(line.text.strip() for line in recording.code),
        has_plan=bool(recording.nodes),
        result_rows=result_rows(recording),
        call_site=(recording.source.file, recording.source.line) if recording.source else None,
        ending=_ending(recording),
    )


def _ending(recording: Recording) -> str:
    """A fix may turn `collect().write_csv(path)` into a sink, and that is still the same output."""
    text = {(line.file, line.line): line.text for line in recording.code}
    for step in recording.steps[-1:]:
        line = text.get((step.source.file, step.source.line), "") if step.source else ""
        return re.sub("^write_", "sink_", step.method + line.rpartition(step.method)[2])
    return ""


def result_rows(recording: Recording) -> int | None:
    """The rows that its sinks received, if it finished."""
    if recording.outcome.status != "ok":
        return None
    return total(node.metrics.rows_in for node in recording.nodes if isinstance(node.op, Sink))


def why_split(prints: Iterable[Fingerprint]) -> str | None:
    """A sentence, if these are runs of one query of which only some had a fix split it into pieces."""
    if len({each.reads_pieces for each in prints}) > 1:
        return "In one run, other queries do a part of its work in pieces. Compare the whole job."
    return None


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    """About 1 for the same query, less for an edited one, and 0 for one that is unrelated.

    A mend changes how a query works. It seldom changes what the query reads, which columns it works on,
    or what it gives.
    """
    if not (one.has_plan and other.has_plan):
        shared = _overlap(one.code, other.code) if one.code and other.code else 0
        return shared if shared >= _LEAST_LIKENESS else 0
    if one.tables and other.tables and one.table_marks.isdisjoint(other.table_marks):
        return 0
    inputs, outputs = _overlap(one.inputs, other.inputs), _overlap(one.outputs, other.outputs)
    work = _overlap(one.work, other.work)
    if not (one.work and other.work):  # One of them only copies, as a query does once its sort is gone.
        if bool(one.tables) != bool(other.tables) or min(inputs, outputs) < _MUCH_THE_SAME_WORK:
            return 0
        work = max(work, 0.3)
    gives_other_rows = (
        None not in (one.result_rows, other.result_rows) and one.result_rows != other.result_rows
    )
    if work == 0 or (work < _MUCH_THE_SAME_WORK and gives_other_rows):
        return 0
    score = 0.5 * work + 0.35 * outputs + 0.15 * inputs
    # An edit may read more columns, or fewer. If each reads some that the other does not, more must agree.
    is_within = one.inputs <= other.inputs or other.inputs <= one.inputs
    if score < (_LEAST_LIKENESS if is_within else _LEAST_ON_OTHER_INPUTS):
        return 0
    ties = _overlap(one.tables, other.tables) + _overlap(one.literals, other.literals)
    return score + 0.02 * ties + 0.01 * _overlap(one.code, other.code)


def _overlap(one: Set[Hashable], other: Set[Hashable]) -> float:
    """From 0 to 1. A set that lies within the other gets at least a half."""
    shared = len(one & other)
    if not shared:
        return float(one == other)
    return (shared / len(one | other) + shared / min(len(one), len(other))) / 2


def _columns_read(source: Node) -> list[str]:
    """A scan need not send the columns that it filters on."""
    return [*(source.columns or ()), *columns_in(expressions_of(source.op))]


def _table_marks(scans: list[Node], recording: Recording) -> Iterator[Hashable]:
    text = {(line.file, line.line): line.text.strip() for line in recording.code}
    for node in scans:
        assert isinstance(node.op, Scan)
        yield from _WORD.findall((node.op.table or "").lower()) or [""]
        if node.traits.table and node.traits.table.rows:
            yield node.traits.table.rows, node.traits.table.columns, tuple(node.columns or ())
    for step in recording.steps:
        if step.method.startswith("scan_") and step.source:
            yield from filter(None, [text.get((step.source.file, step.source.line))])


def _work(node: Node, temporaries: Set[str]) -> Iterator[Hashable]:
    for action, columns in _actions(node):
        for name in columns:
            if name not in temporaries:
                yield action, name
                yield "works on", name
    yield from (("makes", name) for name, _ in _computed(node) if name not in temporaries)


def _actions(node: Node) -> Iterator[tuple[str, list[str]]]:
    """Each thing that the node does, and the columns that it does it to."""
    op = node.op
    match op:
        case Scan() | Filter():
            if not (isinstance(op, Filter) and op.is_internal):
                yield "filter", columns_in(expressions_of(op))
        case Join():
            yield "join", columns_in(side for key in op.keys for side in (key.left, key.right))
            yield "filter", columns_in(op.filters)
        case Aggregate():
            yield "group", columns_in(op.keys.values())
            for value in op.aggregates.values():
                if isinstance(value, Call) and value.function in _PICKS_A_ROW:
                    yield "sort", columns_in(value.args[1:])
        case Window():
            yield "group", columns_in(op.partition_by)
        case Function():
            yield "group", columns_in(op.keys)
        case Sort():
            yield "sort", columns_in(expressions_of(op))
        case Other(operation=str(operation)):
            yield "group" if operation == "unique" else operation, op.columns
    for part in walk(value for _, value in _computed(node)):
        if isinstance(part, Call | PythonCall):
            yield part.function if isinstance(part, Call) else "python", columns_in([part])


def _computed(node: Node) -> Iterator[tuple[str, Expression]]:
    for name, value in computed_by(node.op).items():
        if not (isinstance(value, Call) and value.function in _PICKS_A_ROW):
            yield name, value
