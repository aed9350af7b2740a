"""What the passes share: what is known of the whole query, and of each node."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from planscope.capture.polars.graph import PhysicalNode
from planscope.capture.polars.properties import Properties
from planscope.recording.expressions import Assignments, Expression
from planscope.recording.operators import Aggregate, Operator, Other, Project, Window
from planscope.recording.parsing import Assignment, ColumnNames

FunctionCall = tuple[str, str | None, list[str | bool]]
"""A function's name, the column that it is called on if that is a bare one, and its options."""
ListLength = tuple[str | None, int]
"""The column that a list of values is an argument for, if that is a bare one, and the list's length."""


@dataclass
class Context:
    """What is known of the query apart from its physical plan. For a bare DOT file, that is nothing."""

    logical: Mapping[int, Properties] = field(default_factory=dict)
    """The logical plan's nodes, by their keys."""
    calls: Sequence[FunctionCall] = ()
    lists: Sequence[ListLength] = ()
    types: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The types that a column of each name has anywhere in the logical plan."""
    files: Collection[str] | None = None
    """The user's files in which the query was built or run, if it was seen to run."""
    can_spill: bool | None = None
    """Whether this version of Polars spills at all."""
    name_functions: Callable[[Sequence["Description"]], None] = lambda _: None
    """Writes the names of the Python functions into the nodes' operators."""
    names: ColumnNames = field(default_factory=ColumnNames)
    """Those of the columns that have been seen so far."""

    @cached_property
    def columns_by_file(self) -> dict[str | None, int]:
        """How many columns each scan's files have, by the first of them."""
        scans = reversed(self.logical_nodes("Scan"))
        return {scan.first_source: len(scan.file_columns) for scan in scans if scan.file_columns}

    def logical_nodes(self, *types: str) -> list[Properties]:
        """The logical plan's nodes that have one of these types."""
        return [node for node in self.logical.values() if node.type in types]


@dataclass
class Fields:
    """A node's expressions, parsed and sorted by their roles, and its other properties."""

    properties: Properties
    made: list[Assignment] = field(default_factory=list)
    """The columns that it selects, computes or aggregates."""
    keys: list[Assignment] = field(default_factory=list)
    """Of a group-by, a sort, a window, or the left input of a join."""
    right_keys: list[Assignment] = field(default_factory=list)
    aggregate_inputs: list[Assignment] = field(default_factory=list)
    """Temporary columns that a group-by computes for its aggregates."""
    conditions: list[Expression] = field(default_factory=list)


@dataclass(eq=False)
class Description:
    """What has been worked out about a node. What is not known is None."""

    node: PhysicalNode
    inputs: list["Description"]
    op: Operator = field(default_factory=Other)
    columns: list[str] | None = None
    """Those that it sends."""
    remarks: list[str] = field(default_factory=list)
    """Lines for people that the operator has no field for, such as the name of a file."""

    @property
    def made(self) -> Assignments:
        """The expression behind each column that it assigns."""
        match self.op:
            case Project(columns=columns) | Window(columns=columns):
                return columns
            case Aggregate(keys=keys, aggregates=aggregates):
                return keys | aggregates
        return {}

    @property
    def input_columns(self) -> list[str] | None:
        """Those of its first input."""
        return self.inputs[0].columns if self.inputs else None

    @property
    def lone_column(self) -> str | None:
        """The name of the column that it sends, if it sends only one."""
        return self.columns[0] if self.columns and len(self.columns) == 1 else None
