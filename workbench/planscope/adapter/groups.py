"""The translation of group-bys, by keys or by windows of time."""

from typing import Any

from morselflow.api.arguments import as_interval
from morselflow.api.expr.sequences import over_time
from morselflow.compute.time.time_windows import WindowGrid
from morselflow.expressions.tree import Expression, column
from morselflow.logical import building, ordered, plan
from morselflow.logical.node import LogicalNode
from morselflow.types import unused_name
from planscope.adapter.differences import has_summer_time
from planscope.adapter.expressions import as_argument
from planscope.adapter.operands import chosen, require
from planscope.adapter.options import closed_of, interval_of
from planscope.adapter.steps import Step, translates
from planscope.capture.written import Tree
from planscope.capture.written.node import without_rows

_LABELS: dict[str, ordered.Label] = {"Left": "left", "Right": "right", "DataPoint": "datapoint"}
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_STARTS = {"WindowBound": "window", "DataPoint": "datapoint", **{day: day.lower() for day in _DAYS}}
_MARK = "\0"


@translates("GroupBy")
def _(
    step: Step,
    *,
    keys: list[Tree],
    aggs: list[Tree],
    predicates: list[Tree],
    maintain_order: bool,
    options: Tree,
    apply: None,
) -> LogicalNode:
    require(apply is None and options.keys() == {"dynamic", "rolling", "slice"} and options["slice"] is None)
    trees = step.translator.expand(aggs, lambda selector: _selected(step, selector))
    names = list(step.written.schema)
    key_names, output_names = names[: len(names) - len(trees)], names[len(names) - len(trees) :]
    aggregates = [_aggregate(step, tree, name) for tree, name in zip(trees, output_names, strict=True)]
    if options["dynamic"] or options["rolling"]:
        require(not keys and not predicates)  # With keys, Polars gives the rows key by key.
        if options["dynamic"]:
            return _by_windows(step, aggregates, **options["dynamic"])
        return _rolling(step, aggregates, **options["rolling"])
    by = [as_argument(*named) for named in zip(step.translator.keys(keys), key_names, strict=True)]
    require(by)
    tests = {unused_name(f"_having_{number}", names): tree for number, tree in enumerate(predicates, 1)}
    aggregates += [_aggregate(step, tree, name) for name, tree in tests.items()]
    groups = building.group_by(step.input, by, aggregates, maintain_order, step.source)
    return plan.project(building.filter_rows(groups, [*map(column, tests)], step.source), names)


def _aggregate(step: Step, tree: Tree, name: str) -> Expression:
    [single] = step.translator.expand([tree], lambda selector: _selected(step, selector))
    return as_argument(step.translator.translate(single, grouped=True), name)


def _selected(step: Step, selector: Tree) -> list[str]:
    """Among the aggregates, most selectors leave out the keys. So Polars is asked in that very place."""
    marked = {"RenameAlias": {"function": {"Prefix": _MARK}, "expr": {"Selector": selector}}}
    probe = step.written.on(without_rows(step.given), aggs=[marked], predicates=[])
    return [name.removeprefix(_MARK) for name in probe.collect_schema() if name.startswith(_MARK)]


def _by_windows(
    step: Step,
    aggregates: list[Expression],
    *,
    index_column: str,
    every: Tree,
    period: Tree,
    offset: Tree,
    label: Tree,
    include_boundaries: bool,
    closed_window: Tree,
    start_by: Tree,
) -> LogicalNode:
    require(not has_summer_time(step.given[index_column]))
    lengths = [as_interval(interval_of(each)) for each in (every, period, offset)]
    require(lengths[0].is_positive and lengths[1].is_positive)
    start: Any = chosen(start_by, _STARTS)
    grid = WindowGrid(lengths[0], lengths[1], lengths[2], closed_of(closed_window), start)
    bound = building.bind_aggregates(step.input, aggregates, hidden=[])
    return ordered.DynamicGroupBy(
        (step.input,),
        index_column,
        grid,
        chosen(label, _LABELS),
        include_boundaries,
        {},
        bound,
        source=step.source,
    )


def _rolling(
    step: Step,
    aggregates: list[Expression],
    *,
    index_column: str,
    period: Tree,
    offset: Tree,
    closed_window: Tree,
) -> LogicalNode:
    require(not has_summer_time(step.given[index_column]))
    window = over_time(interval_of(period), interval_of(offset), closed_of(closed_window))
    return building.rolling(step.input, window, [column(index_column)], [], aggregates, step.source)
