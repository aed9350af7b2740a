"""The translation of the steps that pair the rows of two frames."""

from morselflow.api.arguments import as_interval
from morselflow.compute.joins.asof import AsOf, Strategy
from morselflow.expressions.tree import Expression
from morselflow.logical import building, ordered
from morselflow.logical.join import BuildSide, How, JoinOptions, Order, Validation, join
from morselflow.logical.node import LogicalNode
from planscope.adapter.asking import Columns
from planscope.adapter.columns import is_carried
from planscope.adapter.differences import has_summer_time
from planscope.adapter.expressions import Translator, as_argument
from planscope.adapter.operands import chosen, require
from planscope.adapter.steps import Step, translates
from planscope.adapter.trees import column_tree, variant
from planscope.capture.written import Tree

_HOW: dict[str, How] = {
    "Inner": "inner",
    "Left": "left",
    "Right": "right",
    "Full": "full",
    "Semi": "semi",
    "Anti": "anti",
    "Cross": "cross",
}
_ORDERS: dict[str, Order] = {
    "None": "none",
    "Left": "left",
    "Right": "right",
    "LeftRight": "left_right",
    "RightLeft": "right_left",
}
_BUILD_SIDES: dict[str | None, BuildSide] = {
    None: "auto",
    "PreferLeft": "prefer_left",
    "PreferRight": "prefer_right",
    "ForceLeft": "force_left",
    "ForceRight": "force_right",
}
_VALIDATIONS: dict[str, Validation] = {
    "ManyToMany": "m:m",
    "ManyToOne": "m:1",
    "OneToMany": "1:m",
    "OneToOne": "1:1",
}
_COALESCE = {"JoinSpecific": None, "CoalesceColumns": True, "KeepColumns": False}
_STRATEGIES: dict[str, Strategy] = {"Backward": "backward", "Forward": "forward", "Nearest": "nearest"}


@translates("Join")
def _(step: Step, *, condition: Tree, options: Tree) -> LogicalNode:
    require(options.keys() == {"allow_parallel", "force_parallel", "args"})
    return _join(step, condition, **options["args"])


def _join(
    step: Step,
    condition: Tree,
    *,
    how: Tree,
    validation: Tree,
    suffix: str | None,
    slice: None,
    nulls_equal: bool,
    coalesce: Tree,
    maintain_order: Tree,
    build_side: Tree,
) -> LogicalNode:
    require(slice is None)
    suffix = "_right" if suffix is None else suffix
    (kind, on), merges = variant(condition), chosen(coalesce, _COALESCE)
    if isinstance(how, dict):
        require(kind == "Equi" and "AsOf" in how)
        return _as_of(step, on, suffix, merges is not False, **how["AsOf"])
    order, side = chosen(maintain_order, _ORDERS), chosen(build_side, _BUILD_SIDES)
    if kind == "NonEqui":
        require(how == "Inner" and order == "none")
        pairs = join(step.inputs, ([], []), JoinOptions("cross"), suffix, None, step.source)
        tests = Translator(step.written.schema, step.source).keys(on["predicates"])
        return building.filter_rows(pairs, [*map(as_argument, tests)], step.source)
    require(kind == "Equi")
    options = JoinOptions(chosen(how, _HOW), nulls_equal, order, side, chosen(validation, _VALIDATIONS))
    return join(step.inputs, _keys(step, **on), options, suffix, merges, step.source)


def _keys(
    step: Step, *, left_on: list[Tree], right_on: list[Tree]
) -> tuple[list[Expression], list[Expression]]:
    left = step.translator.keys(left_on)
    right = Translator(step.written.inputs[1].schema, step.source).keys(right_on)
    # Polars merges only keys that are bare columns, and does not take an alias of one for that.
    require(all(key._node.column_name is None or "Column" in key.tree for key in (*left, *right)))
    return [*map(as_argument, left)], [*map(as_argument, right)]


def _as_of(
    step: Step,
    on: Tree,
    suffix: str,
    merges: bool,
    *,
    strategy: Tree,
    tolerance: Tree,
    tolerance_str: str | None,
    left_by: list[str] | None,
    right_by: list[str] | None,
    allow_eq: bool,
    check_sortedness: bool,
) -> LogicalNode:
    left_on = [*on["left_on"], *map(column_tree, left_by or [])]
    right_on = [*on["right_on"], *map(column_tree, right_by or [])]
    within = tolerance and variant(tolerance)[1]
    require(isinstance(within, int | float | None))
    if tolerance_str is not None:
        require(not has_summer_time(Columns(step.given).output(left_on[0])[1]))
        within = as_interval(tolerance_str)
    matching = AsOf(chosen(strategy, _STRATEGIES), within, allow_eq)
    keys = _keys(step, left_on=left_on, right_on=right_on)
    return ordered.asof_join(step.inputs, keys, matching, suffix, merges, step.source)


@translates("MergeSorted")
def _(step: Step, *, key: list[str], maintain_order: bool) -> LogicalNode:
    [name] = key
    require(not is_carried(step.given[name]))
    return ordered.MergeSorted(tuple(step.inputs), name, source=step.source)
