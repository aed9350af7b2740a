"""From each kind of step of Polars' to morselflow's logical nodes: one small function a kind.

A function gets the step, and its fields by name. As in the translation table, it declines with `require`, and
a field that it does not take leaves the step to Polars.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from morselflow.api.functions import col, row_index
from morselflow.compute.frame import frames_to_table
from morselflow.compute.order.sorting import directions_for
from morselflow.expressions.tree import Expression, column
from morselflow.logical import building, framewise, ordered, plan
from morselflow.logical.node import LogicalNode
from morselflow.source import Source
from planscope.adapter.columns import PolarsSchema, engine_schema, is_carried, to_frame
from planscope.adapter.expressions import Bound, Translator, as_argument
from planscope.adapter.operands import Unsupported, chosen, require
from planscope.adapter.options import order_of
from planscope.adapter.trees import api_name, column_tree, variant
from planscope.capture.written import Tree, Written, expression_of, tree_of

_KEEP: dict[str, plan.Keep] = {"First": "first", "Last": "last", "Any": "any", "None": "none"}


@dataclass
class Step:
    """A node of Polars' plan whose inputs have been translated."""

    written: Written
    inputs: list[LogicalNode]
    source: Source | None

    @property
    def input(self) -> LogicalNode:
        """Its only input."""
        [only] = self.inputs
        return only

    @property
    def given(self) -> PolarsSchema:
        """The columns of its first input."""
        return self.written.inputs[0].schema

    @cached_property
    def translator(self) -> Translator:
        """For the expressions on its first input."""
        return Translator(self.given, self.source)

    @property
    def kind_and_fields(self) -> tuple[str, dict[str, Tree]]:
        """Polars keeps several kinds under `MapFunction`. Here each counts as its own."""
        if self.written.kind != "MapFunction":
            return self.written.kind, dict(self.written.fields)
        kind, contents = variant(self.written.fields["function"])
        is_named = isinstance(contents, dict) and all(name.islower() for name in contents)
        return kind, dict(contents) if is_named else {"option": contents}

    def assignments(self, trees: list[Tree]) -> list[Expression]:
        """The expressions of a `select` or a `with_columns`, under the names that Polars gives them."""
        outputs, singles = self.translator.columns.outputs(trees), self.translator.expand(trees)
        operands = [self.translator.translate(tree) for tree in singles]
        if [each.dtype for each in operands] != list(outputs.values()):
            self.translator.columns.require_as_planned(trees)
            raise Unsupported
        return [as_argument(operand, name) for operand, name in zip(operands, outputs, strict=True)]


Translation = Callable[..., LogicalNode]
TRANSLATIONS: dict[str, Translation] = {}


def translates(kind: str) -> Callable[[Translation], Translation]:
    """A decorator that registers the function for one kind of step."""
    return lambda translation: TRANSLATIONS.setdefault(kind, translation)


@translates("DataFrameScan")
def _(step: Step, *, df: pl.DataFrame, schema: Tree) -> LogicalNode:
    table = frames_to_table([to_frame(df)], engine_schema(df.schema))
    return plan.TableScan((), table, tuple(df.columns), source=step.source)


@translates("Cache")
def _(step: Step, *, id: Tree) -> LogicalNode:
    return step.input  # A node with several consumers is computed once in any case.


@translates("Select")
def _(step: Step, *, expr: list[Tree], options: Tree) -> LogicalNode:
    columns = step.assignments(expr)
    if _keeps_height(**options):
        require(all(isinstance(each.op, Bound) and each.op.expression.column_name for each in columns))
        if not columns:
            return building.drop(step.input, list(step.given), step.source)
    return building.select(step.input, columns, step.source)


@translates("HStack")
def _(step: Step, *, exprs: list[Tree], options: Tree) -> LogicalNode:
    require(step.given and not _keeps_height(**options))
    return building.with_columns(step.input, step.assignments(exprs), step.source)


def _keeps_height(
    *, run_parallel: bool, duplicate_check: bool, should_broadcast: bool, maintain_dataframe_height: bool
) -> bool:
    require(should_broadcast)
    return maintain_dataframe_height


@translates("Filter")
def _(step: Step, *, predicate: Tree) -> LogicalNode:
    [condition] = step.translator.keys([predicate])
    return building.filter_rows(step.input, [as_argument(condition)], step.source)


@translates("Sort")
def _(step: Step, *, by_column: list[Tree], slice: None, sort_options: Tree) -> LogicalNode:
    require(slice is None)
    keys, order = [*map(as_argument, step.translator.keys(by_column))], order_of(**sort_options)
    return building.sort(step.input, keys, order["descending"], order["nulls_last"], step.source)


@translates("Slice")
def _(step: Step, *, slice: Tree) -> LogicalNode:
    return sliced(step.input, slice, step.source)


def sliced(node: LogicalNode, slice: Tree, source: Source | None) -> LogicalNode:
    """The rows of a node that one of Polars' slices keeps."""
    match slice:
        case {"Positive": {"offset": offset, "len": length}}:
            return plan.Slice((node,), offset, length, source=source)
        case {"PositiveUnbounded": {"offset": offset}}:
            return plan.Slice((node,), offset, None, source=source)
        case {"Negative": {"offset_from_end": offset, "len": length}}:
            return plan.Slice((node,), -offset, length if offset else 0, source=source)
    raise Unsupported


@translates("Distinct")
def _(step: Step, *, options: Tree) -> LogicalNode:
    require(options.keys() == {"subset", "maintain_order", "keep_strategy"})
    subset = [*map(column_tree, step.given)] if options["subset"] is None else options["subset"]
    names = [key._node.column_name for key in step.translator.keys(subset)]
    require(names and None not in names)
    keep, columns = chosen(options["keep_strategy"], _KEEP), [column(str(name)) for name in names]
    return building.distinct(step.input, columns, keep, options["maintain_order"], step.source)


@translates("Union")
def _(step: Step, *, args: Tree) -> LogicalNode:
    known = {"parallel", "rechunk", "to_supertypes", "diagonal", "strict", "from_partitioned_ds"}
    require(args.keys() == {*known, "maintain_order"})
    wanted = step.written.schema
    changed = [
        each
        for node in step.written.inputs
        for name, dtype in node.schema.items()
        if dtype not in (wanted[name], pl.Null)
        for each in (dtype, wanted[name])
    ]
    require(all(map(_converts_alike, changed)))
    return building.union(
        step.inputs,
        diagonal=args["diagonal"],
        relaxed=args["to_supertypes"],
        ordered=args["maintain_order"],
        source=step.source,
    )


def _converts_alike(dtype: pl.DataType) -> bool:
    """Whether both engines are known to convert it to a common type in the same way."""
    return not is_carried(dtype) and not isinstance(dtype, pl.Datetime)


@translates("HConcat")
def _(step: Step, *, options: Tree) -> LogicalNode:
    require(options.keys() == {"parallel", "strict", "broadcast_unit_length"})
    require(not options["broadcast_unit_length"] and all(node.schema for node in step.inputs))
    return framewise.SideBySide(tuple(step.inputs), null_extend=not options["strict"], source=step.source)


@translates("Rename")
def _(step: Step, *, existing: list[str], new: list[str], strict: bool) -> LogicalNode:
    return building.rename(step.input, dict(zip(step.given, step.written.schema, strict=True)), step.source)


@translates("RowIndex")
def _(step: Step, *, name: str, offset: int | None) -> LogicalNode:
    index = row_index(name) + offset if offset else row_index(name)
    columns = [_without_lines(index._node), _without_lines(col("*")._node)]
    return building.select(step.input, columns, step.source)


def _without_lines(expression: Expression) -> Expression:
    """The API notes the line that calls it, which here is no line of the user's."""
    return expression.with_args([*map(_without_lines, expression.args)]).with_source(None)


@translates("Explode")
def _(step: Step, *, columns: Tree, options: dict[str, bool], allow_empty: bool) -> LogicalNode:
    names = step.translator.columns.selected(columns)
    require(all(isinstance(step.given[name], pl.List) for name in names))
    return framewise.explode(step.input, names, **options, source=step.source)


@translates("Unnest")
def _(step: Step, *, columns: Tree, separator: str | None) -> LogicalNode:
    return framewise.unnest(step.input, step.translator.columns.selected(columns), separator, step.source)


@translates("Unpivot")
def _(step: Step, *, args: Tree) -> LogicalNode:
    require(args.keys() == {"on", "index", "variable_name", "value_name"})
    index = step.translator.columns.selected(args["index"])
    others = [name for name in step.given if name not in index]
    on = others if args["on"] is None else step.translator.columns.selected(args["on"])
    dtypes = {step.given[name] for name in on}
    require(len(dtypes) == 1 or (on and all(map(_converts_alike, dtypes))))
    *_, variable, value = step.written.schema
    return framewise.unpivot(step.input, on, index, (variable, value), step.source)


@translates("FillNan")
def _(step: Step, *, option: Tree) -> LogicalNode:
    floats = [expression_of(column_tree(name)) for name, dtype in step.given.items() if dtype.is_float()]
    trees = [tree_of(each.fill_nan(expression_of(option))) for each in floats]
    return building.with_columns(step.input, step.assignments(trees), step.source)


@translates("Stats")
def _(step: Step, *, option: Tree) -> LogicalNode:
    kind, options = variant(option)
    if kind == "Quantile":
        options = {"quantile": expression_of(options["quantile"]), "interpolation": options["method"].lower()}
    # Polars gives null for a column whose type has no such statistic.
    others = [dtype for dtype in step.given.values() if not dtype.is_numeric()]
    are_ordered = all(dtype == pl.String or dtype.is_temporal() for dtype in others)
    require(step.given and (not others or (kind in ("Min", "Max") and are_ordered)))
    reductions = [getattr(expression_of(column_tree(name)), api_name(kind)) for name in step.given]
    trees = [tree_of(reduction(**options or {})) for reduction in reductions]
    return building.select(step.input, step.assignments(trees), step.source)


@translates("Hint")
def _(step: Step, *, option: Tree) -> LogicalNode:
    kind, keys = variant(option)
    require(kind == "Sorted" and all(each.keys() == {"column", "descending", "nulls_last"} for each in keys))
    names, descending, nulls_last = ([each[field] for each in keys] for field in keys[0])
    require(
        None not in (*descending, *nulls_last) and not any(is_carried(step.given[name]) for name in names)
    )
    directions = directions_for(len(names), descending, nulls_last)
    return ordered.SetSorted((step.input,), tuple(names), directions, source=step.source)
