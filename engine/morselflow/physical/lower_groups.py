"""Lowering group-by and unique."""

from collections.abc import Mapping

from morselflow.expressions import aggregation
from morselflow.expressions.ops.comparison import Compare
from morselflow.expressions.ops.distinct import IsFirstDistinct
from morselflow.expressions.ops.literal import literal
from morselflow.expressions.ops.ordering import Keys
from morselflow.expressions.ops.reductions import First, Last, Len
from morselflow.expressions.tree import Elementwise, Expression, column, replace
from morselflow.in_memory import executor
from morselflow.logical import plan
from morselflow.logical.node import assignments, types_of
from morselflow.logical.ordered import DynamicGroupBy, is_grouped_by
from morselflow.nodes.dynamic_group_by import DynamicGroupByNode
from morselflow.nodes.filter import FilterNode
from morselflow.nodes.group_by import GroupByNode
from morselflow.nodes.sorted_group_by import SortedGroupByNode
from morselflow.physical.builder import Builder, columns_of
from morselflow.physical.causes import whole_group_cause
from morselflow.physical.lower_plan import Streams, beside_input, fall_back, lower
from morselflow.physical.plan import PhysicalNode
from morselflow.physical.traits import evaluating, running_whole


@lower.register
def _(node: plan.GroupBy, inputs: Streams, builder: Builder) -> PhysicalNode:
    """A compound aggregate such as `a.sum() / b.sum()` is split into simple ones and a select after."""
    bare_keys = [key.column_name for key in node.keys.values() if key.column_name is not None]
    if bare_keys and len(bare_keys) == len(node.keys) and is_grouped_by(node.input, set(bare_keys)):
        compute = SortedGroupByNode(bare_keys, lambda frame: executor.compute(node, [frame]))
        traits = evaluating(node.expressions())
        return builder.add(compute, inputs, node.schema, node.describe(), ", ".join(node.keys), traits)

    names = {value: name for name, value in reversed(list(node.aggregates.items()))}
    reductions: dict[Expression, str] = {}

    def as_column(part: Expression) -> Expression | None:
        if isinstance(part.op, Elementwise):
            return None
        if part not in reductions:
            reductions[part] = names[part] if part in names else builder.temporary_name(part)
        return column(reductions[part], part.dtype)

    remainders = replace(list(node.aggregates.values()), as_column)
    if causes := [whole_group_cause(part) for part in reductions if not aggregation.streams(part)]:
        return fall_back(node, inputs, builder, causes)
    stream, keys = beside_input(builder, inputs[0], list(node.keys.values()))
    by_name = {name: part for part, name in reductions.items()}
    grouped = _group_by(
        builder, stream, dict(zip(node.keys, keys, strict=True)), by_name, node.maintain_order
    )
    return builder.select(
        grouped, columns_of(grouped, node.keys) | dict(zip(node.aggregates, remainders, strict=True))
    )


def _group_by(
    builder: Builder,
    stream: PhysicalNode,
    keys: Mapping[str, Expression],
    reductions: Mapping[str, Expression],
    maintain_order: bool,
) -> PhysicalNode:
    if not keys:
        return builder.reduce(stream, reductions)
    both = aggregation.Aggregation(keys, reductions)
    compute = GroupByNode(both, builder.settings.morsel_rows, maintain_order=maintain_order)
    detail = [f"keys: {', '.join(assignments(keys))}", *assignments(reductions)]
    detail += ["maintain_order: true"] * maintain_order
    traits = evaluating([*keys.values(), *reductions.values()])
    return builder.add(compute, [stream], types_of({**keys, **reductions}), detail, ", ".join(keys), traits)


@lower.register
def _(node: plan.Distinct, inputs: Streams, builder: Builder) -> PhysicalNode:
    """Where order need not be kept, a group-by on the subset that keeps one end of each other column."""
    if node.keep == "last" and node.maintain_order:
        cause = 'unique(keep="last", maintain_order=True) orders rows by where each key is last seen'
        return fall_back(node, inputs, builder, [cause])
    columns = columns_of(inputs[0], node.schema)
    if node.keep in ("first", "any") and node.maintain_order:
        subset = [columns[name] for name in node.subset]
        is_first = IsFirstDistinct().bind(subset if len(subset) == 1 else [Keys().bind(subset)])
        return lower(plan.Filter(node.inputs, frozenset(), is_first, source=node.source), inputs, builder)
    end = Last() if node.keep == "last" else First()
    reductions = {name: end.bind([value]) for name, value in columns.items() if name not in node.subset}
    count = Len().bind([])
    count_name = builder.temporary_name(count)
    if node.keep == "none":
        reductions[count_name] = count
    keys = {name: value for name, value in columns.items() if name in node.subset}
    stream = _group_by(builder, inputs[0], keys, reductions, node.maintain_order)
    if node.keep != "none":
        return builder.select(stream, columns)
    once = Compare("==").bind([column(count_name, count.dtype), literal(1)])
    return builder.add(FilterNode(once, node.schema), [stream], node.schema, [repr(once)])


@lower.register
def _(node: DynamicGroupBy, inputs: Streams, builder: Builder) -> PhysicalNode:
    if node.keys:
        return fall_back(node, inputs, builder, ["with group_by= the rows are sorted only within each group"])
    compute = DynamicGroupByNode(node)
    return builder.add(compute, inputs, node.schema, node.describe(), node.index, running_whole(node))
