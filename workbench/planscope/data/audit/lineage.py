"""What a query's shape tells: where a column goes, which columns count, and which rows have an order."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from planscope.data.written import operations as ops
from planscope.data.written.operations import Frame, Operation, WrittenQuery
from planscope.data.written.terms import Term

_GIVE_A_TRUTH = ("==", "!=", "<", "<=", ">", ">=", "&", "|", "~", "is_", "eq_missing", "ne_missing")


@dataclass(frozen=True)
class Reach:
    """A place that the rows of one side of a join get to, and the columns that they have there."""

    operation: Operation | None
    """The one that takes them, or None for the query's result."""
    port: int
    before: Reach | None
    """None if they come straight from the join."""
    own: frozenset[str]
    """The columns that are made of that side alone."""
    amounts: frozenset[str]
    """Those of them that hold its values, and not just whether it meets a condition."""
    unchanged: frozenset[str]
    """Those that are still its columns of the same name."""
    other: frozenset[str]
    """The columns that depend on the join's other side."""

    @property
    def is_an_end(self) -> bool:
        """Whether the rows cannot be told apart after this."""
        return self.operation is None or not _passes_rows_on(self.operation, self.port)

    def path(self) -> list[Reach]:
        """The places between the join and this one."""
        path, reach = [], self.before
        while reach:
            path.append(reach)
            reach = reach.before
        return path[::-1]

    def carry(self, joined: Frame) -> Frame:
        """What arrives here if the join gives this frame, which may have extra columns."""
        for reach in self.path():
            assert reach.operation
            frames = [each.frame for each in reach.operation.inputs]
            frames[reach.port] = joined
            joined = reach.operation.apply(frames)
        return joined


class Lineage:
    """Of one query."""

    def __init__(self, query: WrittenQuery) -> None:
        self._query = query
        self.consumers: dict[Operation, list[tuple[Operation | None, int]]] = {
            each: [] for each in query.operations
        }
        """Each with the port at which it takes the rows. None is the query's result."""
        for operation in query.operations:
            for port, each in enumerate(operation.inputs):
                self.consumers[each].append((operation, port))
        for output in query.outputs:
            self.consumers[output].append((None, 0))

    def follow(self, join: ops.Join, side: int) -> Iterator[Reach]:
        """Each place that the rows of that side get to, by the first way that is found."""
        given = dict(join.columns[side])
        if not {key.column for key in join.keys[1 - side]} & set(join.columns[1 - side].values()):
            keys = {key.column for key in join.keys[side]}  # Each such column is the key of both sides.
        else:
            keys = set()
        own = frozenset(given)
        amounts = frozenset(
            name for name in own if given[name] not in keys and join.schema[name] != "Boolean"
        )
        columns = (
            own,
            amounts,
            frozenset(n for n in own if given[n] == n),
            frozenset(join.columns[1 - side]),
        )
        waiting = [Reach(each, port, None, *columns) for each, port in self.consumers[join]]
        seen = set()
        while waiting:
            reach = waiting.pop()
            yield reach
            if reach.operation and not reach.is_an_end and reach.operation not in seen:
                seen.add(reach.operation)
                columns = _columns_after(reach, reach.operation)
                waiting += [
                    Reach(each, port, reach, *columns) for each, port in self.consumers[reach.operation]
                ]

    @cached_property
    def needed(self) -> Mapping[Operation, set[str]]:
        """The columns of each operation's output on which a result depends."""
        needed: dict[Operation, set[str]] = {each: set() for each in self._query.operations}
        for output in self._query.outputs:
            needed[output].update(output.schema)
        for operation in reversed(self._query.operations):
            for port, each in enumerate(operation.inputs):
                needed[each] |= _needs(operation, port, needed[operation]) & each.schema.keys()
        return needed


def holds_an_amount(term: Term, amounts: frozenset[str]) -> bool:
    """Whether its values come from these columns. `when(x > 1).then(1)` only counts rows."""
    waiting = [term]
    while waiting:
        part = waiting.pop()
        if part.column in amounts:
            return True
        if part.function == "when":
            waiting += part.args[:2]
        elif part.function == "filter":
            waiting += part.args[:1]
        elif not part.function.startswith((*_GIVE_A_TRUTH, "str.contains", "str.starts", "str.ends", "like")):
            waiting += part.args
    return False


def ancestors(operation: Operation) -> Iterator[Operation]:
    """The operation, and those before it that decide which rows it has."""
    waiting, seen = [operation], {operation}
    while waiting:
        operation = waiting.pop()
        yield operation
        inputs = operation.inputs
        if isinstance(operation, ops.Join) and operation.how in ("left", "asof", "right"):
            inputs = [inputs[operation.how == "right"]]
        waiting += [each for each in inputs if each not in seen]
        seen.update(inputs)


def has_an_order(operation: Operation, keys: Collection[str]) -> bool:
    """Whether the query orders the rows of each key: by a sort, or by the order of a union's inputs."""
    while not isinstance(operation, ops.Union | ops.Opaque):
        if isinstance(operation, ops.Sort) and any(key.column not in keys for key in operation.keys):
            return True
        if not operation.inputs:
            return False
        if isinstance(operation, ops.Aggregate) and operation.has_windows:
            return True
        operation = operation.inputs[isinstance(operation, ops.Join) and operation.how == "right"]
    return True


def sorted_by(operation: Operation) -> list[str]:
    """The columns of a sort that alone orders these rows and leaves ties open, if they are still here."""
    passed = []
    while isinstance(operation, ops.Filter) or (isinstance(operation, ops.Project) and operation.keeps_rows):
        passed.append(operation)
        operation = operation.inputs[0]
    if not isinstance(operation, ops.Sort) or operation.keeps_ties or has_an_order(operation.inputs[0], ()):
        return []
    names = [key.column for key in operation.keys if key.column]
    projects = (each.columns for each in passed if isinstance(each, ops.Project))
    are_here = all(name in columns and columns[name].column == name for columns in projects for name in names)
    return names if are_here and len(names) == len(operation.keys) else []


def keeps_rows(operation: Operation) -> bool:
    """Whether it gives just as many rows as it takes."""
    return isinstance(operation, ops.Sort) or (isinstance(operation, ops.Project) and operation.keeps_rows)


def origin_of_rows(operation: Operation) -> Operation:
    """The last operation, up to this one, that may change the number of rows."""
    while keeps_rows(operation):
        operation = operation.inputs[0]
    return operation


def _passes_rows_on(operation: Operation, port: int) -> bool:
    if isinstance(operation, ops.Join):
        return port == 0 or operation.how not in ("semi", "anti")
    if isinstance(operation, ops.Project):
        return operation.keeps_rows
    return not isinstance(operation, ops.Aggregate | ops.Opaque)


def _columns_after(
    reach: Reach, operation: Operation
) -> tuple[frozenset[str], frozenset[str], frozenset[str], frozenset[str]]:
    if isinstance(operation, ops.Project):
        terms = operation.columns
        own = frozenset(
            name
            for name, term in terms.items()
            if term.columns and term.columns <= reach.own and term.is_elementwise
        )
        return (
            own,
            frozenset(name for name in own if holds_an_amount(terms[name], reach.amounts)),
            frozenset(name for name in own & reach.unchanged if terms[name].column == name),
            frozenset(name for name, term in terms.items() if term.columns & reach.other),
        )
    origins = (
        operation.columns[reach.port] if isinstance(operation, ops.Join) else {n: n for n in operation.schema}
    )
    exploded = operation.columns if isinstance(operation, ops.Explode) else ()

    def renamed(names: frozenset[str]) -> frozenset[str]:
        return frozenset(new for new, old in origins.items() if old in names)

    unchanged = (renamed(reach.unchanged) & reach.unchanged).difference(exploded)
    return renamed(reach.own), renamed(reach.amounts), unchanged, renamed(reach.other)


def _needs(operation: Operation, port: int, wanted: set[str]) -> set[str]:
    def read_by(terms: Sequence[Term]) -> set[str]:
        return set[str]().union(*(term.columns for term in terms))

    match operation:
        case ops.Project():
            return read_by([operation.columns[name] for name in wanted])
        case ops.Filter():
            return wanted | read_by(operation.conditions)
        case ops.Sort():
            return wanted | read_by(operation.keys)
        case ops.Join():
            outputs = wanted | read_by(operation.conditions)
            given = {old for new, old in operation.columns[port].items() if new in outputs}
            return given | read_by(operation.keys[port])
        case ops.Aggregate(has_windows=False):
            aggregates = [term for name, term in operation.aggregates.items() if name in wanted]
            return read_by([*operation.keys.values(), *aggregates])
        case ops.Unique():
            return wanted | set(operation.subset)
        case ops.Explode():
            return wanted | set(operation.columns)
        case ops.Unpivot():
            return wanted | set(operation.on)
        case ops.Slice() | ops.Union():
            return wanted
    return set(operation.inputs[port].schema)
