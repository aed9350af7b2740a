"""A morselflow query as it was written, from its logical plan before any rule."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

import morselflow
from morselflow import types
from morselflow.api.lazyframe import recipes_of
from morselflow.api.recipe import Recipe, recipe_of, resolve_to_sinks, written_plans
from morselflow.expressions.ops.nested import Implode
from morselflow.expressions.tree import Expression, column
from morselflow.logical import building, framewise, plan
from morselflow.logical.join import Join
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.logical.ordered import AsOfJoin, DynamicGroupBy, SetSorted
from morselflow.query import Query
from morselflow.traversal import post_order
from morselflow.types import Schema
from planscope.capture.morselflow import steps
from planscope.data.written import operations
from planscope.data.written.morselflow_terms import BoundTerm
from planscope.data.written.operations import Frame, Operation, WrittenQuery
from planscope.data.written.terms import Term, conjuncts

Common = dict[str, Any]
"""The fields that every operation has."""

_HAS_PAIR_CONDITIONS = ("join_where", "JOIN")


def read_morselflow(recipes: Sequence[Recipe], cancelled: threading.Event | None = None) -> WrittenQuery:
    """Its steps have the ids that a recording of these frames gives them. `cancelled` stops `collect`."""
    plans = written_plans(recipes)
    ends = [plans[recipe] for recipe in recipes]
    roots = [node.input if isinstance(node, plan.Sink) else node for node in ends]
    pairs = zip(ends, recipes, strict=True)
    written = steps.WrittenQuery([plan.Sink((node,), source=recipe.source) for node, recipe in pairs])
    reader = _Reader(written)
    for node in post_order(roots, inputs_of):
        reader.read(node)
    outputs = [reader.operations[node] for node in roots]
    ordered = list(post_order(outputs, lambda operation: operation.inputs))
    _name_the_written_joins(ordered, reader.methods)

    def operation_of(frame: Frame) -> Operation | None:
        [recipe] = recipes_of([frame])
        if recipe not in plans:
            return None
        # SQL works on copies of a table's nodes, which keep their steps.
        copies = (
            each
            for each in reversed(ordered)
            if each.native.source and recipe.step in each.native.source.steps
        )
        return reader.operations.get(plans[recipe]) or next(copies, None)

    def collect(frames: Sequence[Frame]) -> list[morselflow.DataFrame]:
        tables = Query(resolve_to_sinks(recipes_of(frames))).run((), cancelled)
        return [morselflow.DataFrame(table) for table in tables]

    return WrittenQuery(
        engine=morselflow,
        operations=ordered,
        outputs=outputs,
        operation_of=operation_of,
        collect=collect,
        methods=reader.methods,
        sources={step.id: step.source for step in written.steps if step.source},
    )


def read_sinks(sinks: Sequence[LogicalNode]) -> WrittenQuery:
    """The frames that these plans were made from. Raises KeyError if they were made in another way."""
    return read_morselflow([recipe_of(sink) for sink in sinks])


class _Reader:
    def __init__(self, written: steps.WrittenQuery) -> None:
        self._written = written
        self._order = {step.id: number for number, step in enumerate(written.steps)}
        self.methods = {step.id: step.method for step in written.steps}
        self.operations: dict[LogicalNode, Operation] = {}

    def read(self, node: LogicalNode) -> None:
        inputs = [self.operations[each] for each in node.inputs]
        common: Common = {
            "step": self._step_of(node, inputs),
            "inputs": inputs,
            "make_frame": lambda: _frame_of(lambda _: node, []),
            "schema": {name: types.type_name(dtype, categories=False) for name, dtype in node.schema.items()},
            "native": node,
            "apply": lambda frames: _frame_of(lambda others: _applied(node, others), frames),
        }
        operation = _operation(node, common)
        if isinstance(operation, operations.Filter):
            operation = self._as_part_of_a_join(operation) or operation
        self.operations[node] = operation

    def _step_of(self, node: LogicalNode, inputs: Sequence[Operation]) -> str | None:
        """SQL names the result's columns last of all. That then counts as a part of its last clause.

        The last node of a frame that SQL uses as a table has that clause's step too, but stays the frame's.
        """
        steps = node.source.steps if node.source else []
        own = [
            self._written.id_of(step) for step in [s for s in steps if not s.place.is_sql][:1] or steps[:1]
        ]
        ids = [*own, *(each.step for each in inputs if each.step)]
        return max(ids, key=self._order.__getitem__, default=None)

    def _as_part_of_a_join(self, pairs: operations.Filter) -> Operation | None:
        """`join_where`, and an ON that has more than keys, are planned as a join and a filter."""
        [join] = pairs.inputs
        if not isinstance(join, operations.Join) or join.how not in ("inner", "cross"):
            return None
        if join.step != pairs.step or self.methods.get(join.step or "") not in _HAS_PAIR_CONDITIONS:
            return None
        return replace(
            join,
            how="inner",
            conditions=[*join.conditions, *pairs.conditions],
            make_frame=pairs.make_frame,
            apply=lambda frames: pairs.apply([join.apply(frames)]),
        )


def _name_the_written_joins(ordered: Sequence[Operation], methods: Mapping[str, str]) -> None:
    joins: dict[str | None, list[operations.Join]] = {}
    for join in (each for each in ordered if isinstance(each, operations.Join)):
        joins.setdefault(join.step, []).append(join)
    united = {each.step for each in ordered if isinstance(each, operations.Union)}
    for step, own in joins.items():
        method = methods.get(step or "", "")
        for join in own:
            join.written_as = join.how if not method.isupper() or _is_written_in_sql(join, method) else None
        # With any condition but keys, the matches are found first, and then the rows that are not among them.
        for matches in own if method == "JOIN" else ():
            others = [each for each in own if each.how in ("semi", "anti") and each.inputs[1] is matches]
            if others:
                outer = "left" if len(others) == 1 else "full"
                matches.written_as = outer if step in united else others[0].how
            for other in others:
                other.written_as = None


def _is_written_in_sql(join: operations.Join, method: str) -> bool:
    """A subquery's value is joined in as a group-by or as distinct rows, which the same clause makes."""
    for side in join.inputs:
        while isinstance(side, operations.Project) and side.step == join.step:
            side = side.inputs[0]
        if isinstance(side, operations.Aggregate | operations.Unique) and side.step == join.step:
            return False
    return method in ("FROM", "JOIN", "WHERE")


def _frame_of(build: Callable[[list[LogicalNode]], LogicalNode], inputs: Sequence[Frame]) -> Frame:
    return morselflow.LazyFrame._of(Recipe(lambda nodes, _: build(nodes), *recipes_of(inputs)))


def _terms(expressions: Sequence[Expression]) -> list[Term]:
    return [BoundTerm(each) for each in expressions]


def _named(columns: Mapping[str, Expression]) -> dict[str, Term]:
    return {name: BoundTerm(value) for name, value in columns.items()}


def _columns_of(schema: Schema) -> dict[str, Expression]:
    return {name: column(name, dtype) for name, dtype in schema.items()}


@singledispatch
def _operation(node: LogicalNode, common: Common) -> Operation:
    name = "map_batches" if isinstance(node, framewise.MapFrame) else node.title
    return operations.Opaque(name=name, **common)


@_operation.register
def _(node: plan.Scan, common: Common) -> Operation:
    return operations.Scan(name=node.dataset.files[0].path.name, table=node.dataset, **common)


@_operation.register
def _(node: plan.TableScan, common: Common) -> Operation:
    return operations.Scan(name=None, table=node.table, **common)


@_operation.register
def _(node: plan.Select, common: Common) -> Operation:
    return operations.Project(columns=_named(node.columns), keeps_rows=node.keeps_height, **common)


@_operation.register
def _(node: plan.WithColumns, common: Common) -> Operation:
    columns = {**_columns_of(node.input.schema), **node.columns}
    return operations.Project(columns=_named(columns), keeps_rows=True, **common)


@_operation.register
def _(node: SetSorted, common: Common) -> Operation:
    keys = _terms([column(name, node.schema[name]) for name in node.columns])
    return operations.Sort(keys=keys, keeps_ties=True, **common)


@_operation.register
def _(node: plan.Filter, common: Common) -> Operation:
    return operations.Filter(conditions=conjuncts(BoundTerm(node.predicate)), **common)


@_operation.register
def _(node: Join, common: Common) -> Operation:
    return operations.Join(
        how="asof" if isinstance(node, AsOfJoin) else node.options.how,
        keys=(_terms(node.left_keys), _terms(node.right_keys)),
        columns=(node.left_columns, node.right_columns),
        nulls_equal=node.options.nulls_equal,
        ordered_side=0 if isinstance(node, AsOfJoin) else node.options.ordered_side,
        validation=None if node.options.validate == "m:m" else node.options.validate,
        **common,
    )


@_operation.register
def _(node: plan.GroupBy | DynamicGroupBy, common: Common) -> Operation:
    def listing(rows: LogicalNode, names: Sequence[str]) -> LogicalNode:
        lists = {name: Implode().bind([column(name, rows.schema[name])]) for name in names}
        return replace(node, inputs=(rows,), aggregates={**node.aggregates, **lists})

    return operations.Aggregate(
        keys=_named(node.keys),
        aggregates=_named(node.aggregates),
        has_windows=isinstance(node, DynamicGroupBy),
        keeps_order=isinstance(node, DynamicGroupBy) or node.maintain_order,
        listing=lambda frame, names: _frame_of(lambda rows: listing(rows[0], names), [frame]),
        **common,
    )


@_operation.register
def _(node: plan.Distinct, common: Common) -> Operation:
    return operations.Unique(subset=node.subset, keep=node.keep, keeps_order=node.maintain_order, **common)


@_operation.register
def _(node: plan.Sort, common: Common) -> Operation:
    return operations.Sort(keys=_terms(node.keys), **common)


@_operation.register
def _(node: plan.Slice, common: Common) -> Operation:
    return operations.Slice(offset=node.offset, length=node.length, **common)


@_operation.register
def _(node: plan.Union, common: Common) -> Operation:
    return operations.Union(**common)


@_operation.register
def _(node: framewise.Explode, common: Common) -> Operation:
    def numbering(frame: Frame, name: str) -> Frame:
        numbers = BoundTerm(column(node.columns[0], node.input.schema[node.columns[0]])).expr
        numbers = numbers.list.eval(morselflow.element().is_null().cum_count())
        return _frame_of(
            lambda rows: replace(node, inputs=(rows[0],), columns=(*node.columns, name)),
            [frame.with_columns(numbers.alias(name))],
        )

    return operations.Explode(columns=node.columns, numbering=numbering, **common)


@_operation.register
def _(node: framewise.Unpivot, common: Common) -> Operation:
    return operations.Unpivot(index=node.index, on=node.on, **common)


def _applied(node: LogicalNode, inputs: Sequence[LogicalNode]) -> LogicalNode:
    """The node over other inputs. It carries their extra columns, if its rows can."""
    extras = [
        {name: dtype for name, dtype in new.schema.items() if name not in old.schema}
        for new, old in zip(inputs, node.inputs, strict=True)
    ]
    match node:
        case plan.Select(keeps_height=True):
            return replace(node, inputs=tuple(inputs), columns={**node.columns, **_columns_of(extras[0])})
        case Join():
            left, right = ({name: name for name in side} for side in extras)
            right = {} if node.options.how in ("semi", "anti") else right
            return replace(
                node,
                inputs=tuple(inputs),
                left_columns={**node.left_columns, **left},
                right_columns={**node.right_columns, **right},
            )
        case plan.Union():
            return building.union(
                inputs, diagonal=True, relaxed=False, ordered=node.maintain_order, source=node.source
            )
        case framewise.Unpivot():
            return replace(node, inputs=tuple(inputs), index=(*node.index, *extras[0]))
        case plan.Filter() | plan.WithColumns() | plan.Sort() | plan.Distinct() | plan.Slice():
            return node.with_inputs(inputs)
        case framewise.Explode() | SetSorted():
            return node.with_inputs(inputs)
    pairs = zip(inputs, node.inputs, strict=True)
    return node.with_inputs([plan.project(new, list(old.schema)) for new, old in pairs])
