"""A node's step as Python, written from the plan, for when the user's own code cannot be edited.

The fixers then work on this code as they would on the user's. In it, `lf` is the step's input.
"""

import re
from collections.abc import Iterable

from planscope.analysis.findings.plan import Plan
from planscope.analysis.operators import computed_by
from planscope.fixes.expression_code import expression_code
from planscope.fixes.lineage import is_input_column, name_in_query, precedes_other_rows
from planscope.fixes.python.properties import is_pattern
from planscope.recording.expressions import (
    Call,
    Column,
    Expression,
    Literal,
    Over,
    column_name,
    columns_in,
    walk,
)
from planscope.recording.model import Node
from planscope.recording.operators import Aggregate, Function, Join, Other, Project, Scan, Sink, Sort, Window
from planscope.recording.spelling import quoted

_REDUCTIONS = ("median", "quantile", "product")


class _NotShownError(Exception):
    """The plan lacks a part of the step."""


def step_code(plan: Plan, node: Node) -> str | None:
    """Such as `group_by("g").agg(...)`. None unless the recording has all that the step computes."""
    try:
        return _Writer(plan, node).step()
    except _NotShownError:
        return None


class _Writer:
    def __init__(self, plan: Plan, node: Node) -> None:
        self._plan, self._node = plan, node

    def step(self) -> str | None:
        match op := self._node.op:
            case Project() | Window():
                return self._columns(op)
            case Aggregate():
                return self._group_by(op)
            case Join():
                return self._join(op)
            case Sort(slice=None) if op.keys and not precedes_other_rows(self._plan, self._node):
                flags = {
                    name: [getattr(key, name) for key in op.keys] for name in ("descending", "nulls_last")
                }
                if any(None in each for each in flags.values()):
                    return None
                options = [f"{name}={each}" for name, each in flags.items() if any(each)]
                return f"sort({', '.join([self._keys(key.expression for key in op.keys), *options])})"
            case Other(operation="unique", keep=str(keep)) if op.columns:
                subset = self._keys(Column(name=name) for name in op.columns)
                return f'unique({subset}, keep="{keep}", maintain_order={bool(op.maintain_order)})'
            case Function(method="map_batches", name=str(name)) if name.isidentifier():
                return f"map_batches({name})"
            case Sink(format="parquet"):
                return "sink_parquet(path)"
            case Scan():
                return "collect()"
        return None

    def _expression(self, expression: Expression, port: int = 0) -> str:
        code = expression_code(expression)
        names = columns_in([expression])
        if code is None or self._may_hide_a_type(expression):
            raise _NotShownError
        if any(is_pattern(name) or not is_input_column(self._plan, self._node, name, port) for name in names):
            raise _NotShownError
        return code

    def _may_hide_a_type(self, expression: Expression) -> bool:
        """A literal's type and a window's `mapping_strategy` are not recorded, but the columns show them."""
        nodes = (self._node, *self._plan.inputs(self._node))
        types = [dtype or "" for node in nodes for dtype in (node.columns or {}).values()]
        return any(dtype.startswith(_types_hidden_by(part)) for part in walk([expression]) for dtype in types)

    def _keys(self, keys: Iterable[Expression], port: int = 0) -> str:
        parts = [(column_name(key), self._expression(key, port)) for key in keys]
        return f"[{', '.join(code if name is None else quoted(name) for name, code in parts)}]"

    def _columns(self, op: Project | Window) -> str | None:
        computed = computed_by(op)
        if not computed:
            return None
        arguments = []
        for temporary, value in computed.items():
            value = _as_written(value)
            name = name_in_query(self._plan, self._node, temporary) or re.sub(r"^_|_\d+$", "", temporary)
            while (
                name != name_in_query(self._plan, self._node, temporary) and name in self._plan.column_names
            ):
                name += "_"
            arguments.append(f"{self._expression(value)}.alias({quoted(name)})")
        is_one_row = all(
            isinstance(each, Call) and each.function in _REDUCTIONS for each in computed.values()
        )
        return f"{'select' if is_one_row else 'with_columns'}({', '.join(arguments)})"

    def _group_by(self, op: Aggregate) -> str | None:
        if (
            not op.keys
            or not self._is_a_group_by(op)
            or any(column_name(key) != name for name, key in op.keys.items())
        ):
            return None
        keys = self._keys(op.keys.values())
        values = (f"{self._expression(value)}.alias({quoted(name)})" for name, value in op.aggregates.items())
        if not self._plan.temporaries.isdisjoint(op.aggregates):
            return None
        if windows := op.time_windows:
            if not (windows.is_plain and windows.index and windows.every and windows.every == windows.period):
                return None
            start = (
                f"group_by_dynamic({quoted(windows.index)}, every={quoted(windows.every)}, group_by={keys})"
            )
        else:
            start = f"group_by({keys}{', maintain_order=True' if op.maintain_order else ''})"
        return f"{start}.agg({', '.join(values)})"

    def _is_a_group_by(self, op: Aggregate) -> bool:
        """An engine also makes one for a call in an expression, such as `n_unique()` in a select."""
        plan, node = self._plan, self._node
        if node.steps:
            methods = {step.method for step in plan.recording.steps if step.id in node.steps}
            has_lost_windows = op.time_windows is None and methods & {"group_by_dynamic", "rolling"}
            return not (methods <= {"select", "with_columns", "filter"} or has_lost_windows)
        # Such a group-by has one key. Its values are then reduced, or their counts compared, as for `mode()`.
        if len(op.keys) > 1:
            return True
        following = plan.next_operation(node)
        if not op.aggregates and following and following.kind == "reduce":
            return False
        only_counts = all(
            isinstance(each, Call) and each.function == "len" for each in op.aggregates.values()
        )
        return not (only_counts and precedes_other_rows(plan, node))

    def _join(self, op: Join) -> str | None:
        equal = [key for key in op.keys if key.comparison == "=="]
        nearest = [key for key in op.keys if key.comparison == "nearest"]
        if not equal or op.how is None or len(equal) + len(nearest) < len(op.keys) or op.maintain_order:
            return None
        if op.validation or op.has_other_options is not False:
            return None
        left, right = self._keys(key.left for key in equal), self._keys((key.right for key in equal), 1)
        if nearest:
            on = self._expression(nearest[0].left), self._expression(nearest[0].right, 1)
            return f"join_asof(other, left_on={on[0]}, right_on={on[1]}, by_left={left}, by_right={right})"
        keys = f"on={left}" if left == right else f"left_on={left}, right_on={right}"
        return f'join(other, {keys}, how="{op.how}")'


def _types_hidden_by(part: Expression) -> tuple[str, ...]:
    match part:
        case Over():
            return ("List",)
        case Literal(value=float()):
            return "Decimal", "Float32"
        case Literal(is_text=True):
            return ("Binary",)
    return ()


def _as_written(value: Expression) -> Expression:
    match value:
        # An engine may count with a test for null that it adds of its own accord.
        case Call(function="cum_count", args=[Call(function="is_not_null", args=[column])]):
            return value.model_copy(update={"args": [column]})
    return value
