"""A Polars query as it was written, from the nodes that `capture.written` reads."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import polars as pl

from planscope.capture.tap.hooks import unwatched
from planscope.capture.tap.steps import step_ids
from planscope.capture.tap.tracing import tracer
from planscope.capture.written import Tree, Written, nodes_of, read_frames, tree_of
from planscope.data.written import operations
from planscope.data.written.operations import Frame, Operation, WrittenQuery
from planscope.data.written.polars_columns import Columns
from planscope.data.written.polars_terms import PolarsTerm, by_name, variant
from planscope.data.written.terms import Term, conjuncts

Common = dict[str, Any]
"""The fields that every operation has, but for `apply`."""
Apply = Callable[[Sequence[Frame]], Frame]

_SINKS = ("Sink", "SinkMultiple")
_VALIDATIONS = {"ManyToOne": "m:1", "OneToMany": "1:m", "OneToOne": "1:1"}
_ALL_ROWS = 2**32 - 1
"""The length of a slice that has none, in Polars 1."""


def read_polars(frames: Sequence[pl.LazyFrame]) -> WrittenQuery:
    """Raises Polars' error if the query is faulty, and `UnreadableError` if its plan cannot be read."""
    ids = step_ids([tracer().call_of(frame) for frame in frames])
    roots = [end for root in read_frames(frames) for end in _without_sinks(root)]
    made: dict[Written, Operation] = {}
    for node in nodes_of(roots):
        common: Common = {
            "step": ids.get(node.call) if node.call else None,
            "inputs": [made[each] for each in node.inputs],
            "make_frame": node.frame,
            "schema": {name: _type_name(dtype) for name, dtype in node.schema.items()},
            "native": node,
        }
        made[node] = _READERS.get(_kind_of(node), _other)(node, common)

    def operation_of(frame: pl.LazyFrame) -> Operation | None:
        """Equal nodes are the same only within one reading, so the query is read again beside the frame."""
        *again, wanted = read_frames([*frames, frame])
        twins = nodes_of([end for root in again for end in _without_sinks(root)])
        return dict(zip(twins, made.values(), strict=True)).get(wanted)

    return WrittenQuery(
        engine=pl,
        operations=list(made.values()),
        outputs=[made[root] for root in roots],
        operation_of=operation_of,
        collect=_collect,
        methods={id: call.method for call, id in ids.items()},
    )


def _collect(frames: Sequence[pl.LazyFrame]) -> list[pl.DataFrame]:
    with unwatched():
        return pl.collect_all(frames, engine="streaming")


def _without_sinks(node: Written) -> list[Written]:
    return [end for each in node.inputs for end in _without_sinks(each)] if node.kind in _SINKS else [node]


def _kind_of(node: Written) -> str:
    return variant(node.fields["function"])[0] if node.kind == "MapFunction" else node.kind


def _arguments(node: Written) -> Any:
    """Of a `MapFunction`."""
    return variant(node.fields["function"])[1]


def _type_name(dtype: pl.DataType) -> str:
    """As morselflow spells it. An Enum's categories may come from data, so they are left out."""
    text = re.sub(r"(?s)Enum\(categories=\[.*\]\)", "Enum", str(dtype))
    return re.sub(r", time_zone=None|\b(time_unit|time_zone|precision|scale)=", "", text)


def _columns(node: Written, input: int = 0) -> Columns:
    return Columns(node.inputs[input].schema)


def _passed_on(names: Sequence[str]) -> dict[str, Term]:
    return {name: PolarsTerm({"Column": name}) for name in names}


def _extras(node: Written, frame: Frame) -> list[str]:
    return [name for name in frame.collect_schema() if name not in node.inputs[0].schema]


def _with_fields(node: Written, **changed: Tree) -> Apply:
    return lambda frames: node.on(*frames, **changed)


def _without_extras(node: Written) -> Apply:
    def apply(frames: Sequence[Frame]) -> Frame:
        names = ({"Selector": by_name(list(each.schema))} for each in node.inputs)
        return node.on(*(f.select(PolarsTerm(own).expr) for f, own in zip(frames, names, strict=True)))

    return apply


def _other(node: Written, common: Common) -> Operation:
    if node.inputs:
        name = {"OpaquePython": "map_batches", "HConcat": "concat"}.get(
            _kind_of(node), _kind_of(node).lower()
        )
        return operations.Opaque(name=name, apply=_without_extras(node), **common)
    sources = node.fields.get("sources")
    paths = sources.get("Paths") if isinstance(sources, dict) else None
    first = paths and (paths[0] if isinstance(paths[0], str) else variant(paths[0])[1])
    return operations.Scan(name=PurePath(first).name if first else None, apply=_with_fields(node), **common)


def _filter(node: Written, common: Common) -> Operation:
    predicate = _columns(node).pinned(node.fields["predicate"])
    conditions = [part for _, term in _columns(node).terms([predicate]) for part in conjuncts(term)]
    return operations.Filter(conditions=conditions, apply=_with_fields(node, predicate=predicate), **common)


def _select(node: Written, common: Common) -> Operation:
    trees = _columns(node).pinned(node.fields["expr"])
    terms = dict(_columns(node).terms(trees))
    keeps_rows = any(term.spans_the_rows for term in terms.values())

    def apply(frames: Sequence[Frame]) -> Frame:
        carried = [{"Column": name} for name in _extras(node, frames[0])] if keeps_rows else []
        return node.on(*frames, expr=[*trees, *carried])

    return operations.Project(columns=terms, keeps_rows=keeps_rows, apply=apply, **common)


def _with_columns(node: Written, common: Common) -> Operation:
    trees = _columns(node).pinned(node.fields["exprs"])
    return _project(node, dict(_columns(node).terms(trees)), _with_fields(node, exprs=trees), common)


def _project(node: Written, computed: Mapping[str, Term], apply: Apply, common: Common) -> Operation:
    columns = {**_passed_on(node.schema.names()), **computed}
    return operations.Project(columns=columns, keeps_rows=True, apply=apply, **common)


def _rename(node: Written, common: Common) -> Operation:
    pairs = zip(node.schema, node.inputs[0].schema, strict=True)
    return _project(
        node, {new: PolarsTerm({"Column": old}) for new, old in pairs}, _with_fields(node), common
    )


def _row_index(node: Written, common: Common) -> Operation:
    arguments = _arguments(node)
    number = pl.int_range(pl.len(), dtype=pl.get_index_type()) + (arguments["offset"] or 0)
    return _project(node, {arguments["name"]: PolarsTerm(tree_of(number))}, _with_fields(node), common)


def _unnest(node: Written, common: Common) -> Operation:
    arguments = _arguments(node)
    structs, separator = _columns(node).names(arguments["columns"]), arguments.get("separator")
    fields: dict[str, Term] = {}
    for struct in structs:
        dtype: Any = node.inputs[0].schema[struct]
        for field in dtype.fields:
            name = field.name if separator is None else f"{struct}{separator}{field.name}"
            value = PolarsTerm({"Column": struct}).expr.struct.field(field.name)
            fields[name] = PolarsTerm(tree_of(value))
    apply = _with_fields(node, function={"Unnest": {**arguments, "columns": by_name(structs)}})
    return _project(node, fields, apply, common)


def _same_rows(node: Written, common: Common) -> Operation:
    """A cache, or a fill of NaN. The latter's columns count as passed on."""
    return _project(node, {}, _with_fields(node), common)


def _statistics(node: Written, common: Common) -> Operation:
    """`lf.sum()` and its kin."""
    method = variant(_arguments(node))[0].lower()
    if method not in ("sum", "mean", "min", "max", "median"):
        return _other(node, common)
    values = {name: getattr(term.expr, method)() for name, term in _passed_on(node.schema.names()).items()}
    terms = {name: PolarsTerm(tree_of(value)) for name, value in values.items()}
    return operations.Project(columns=terms, keeps_rows=False, apply=_without_extras(node), **common)


def _join(node: Written, common: Common) -> Operation:
    arguments = node.fields["options"]["args"]
    how, matching = variant(arguments["how"])
    kind, condition = variant(node.fields["condition"])
    on = condition.get("on") or zip(condition.get("left_on", ()), condition.get("right_on", ()), strict=True)
    pairs = list(on) if kind == "Equi" else []
    keys: list[list[Term]] = []
    for side, by in enumerate(("left_by", "right_by")):
        columns = _columns(node, side)
        trees = columns.pinned([pair[side] for pair in pairs])
        trees += [{"Column": name} for name in (how == "AsOf" and matching[by]) or ()]
        keys.append([term for _, term in columns.terms(trees)])
    pair = Columns(node.schema)
    return operations.Join(
        how=how.lower(),
        written_as=how.lower(),
        keys=(keys[0], keys[1]),
        columns=_joined_columns(node, keys[0], how == "Right" and arguments["coalesce"] != "KeepColumns"),
        nulls_equal=arguments["nulls_equal"],
        ordered_side=0 if how == "AsOf" else {"L": 0, "R": 1}.get(arguments["maintain_order"][0]),
        conditions=[PolarsTerm(tree) for tree in pair.pinned(condition.get("predicates", []))],
        validation=_VALIDATIONS.get(arguments["validation"]),
        apply=_with_fields(node),
        **common,
    )


def _joined_columns(
    node: Written, left_keys: Sequence[Term], drops_left_keys: bool
) -> tuple[dict[str, str], dict[str, str]]:
    suffix = node.fields["options"]["args"]["suffix"] or "_right"
    dropped = {key.column for key in left_keys} if drops_left_keys else set()
    left = {name: name for name in node.inputs[0].schema if name in node.schema and name not in dropped}
    others = [name for name in node.schema if name not in left]
    return left, {n: n if n in node.inputs[1].schema else n.removesuffix(suffix) for n in others}


def _group_by(node: Written, common: Common) -> Operation:
    if node.fields["apply"] is not None:
        return operations.Opaque(name="map_groups", apply=_without_extras(node), **common)
    keys = dict(_columns(node).terms(_columns(node).pinned(node.fields["keys"])))
    windows = node.fields["options"]["dynamic"] or node.fields["options"]["rolling"]
    others = Columns(node.inputs[0].schema, hidden=[*keys, *([windows["index_column"]] if windows else [])])
    return operations.Aggregate(
        keys=keys,
        aggregates=dict(others.terms(others.pinned(node.fields["aggs"]))),
        has_windows=windows is not None,
        keeps_order=windows is not None or node.fields["maintain_order"],
        listing=lambda frame, names: node.on(
            frame,
            keys=_columns(node).pinned(node.fields["keys"]),
            aggs=[*others.pinned(node.fields["aggs"]), *({"Column": name} for name in names)],
        ),
        apply=_without_extras(node),
        **common,
    )


def _distinct(node: Written, common: Common) -> Operation:
    options = node.fields["options"]
    trees = _columns(node).pinned(options["subset"] or [{"Selector": "Wildcard"}])
    apply = _with_fields(node, options={**options, "subset": trees})
    subset = [term.column for _, term in _columns(node).terms(trees)]
    if None in subset:
        return operations.Opaque(name="unique", apply=apply, **common)
    return operations.Unique(
        subset=[name for name in subset if name is not None],
        keep=options["keep_strategy"].lower(),
        keeps_order=options["maintain_order"],
        apply=apply,
        **common,
    )


def _sort(node: Written, common: Common) -> Operation:
    trees = _columns(node).pinned(node.fields["by_column"])
    keys = [term for _, term in _columns(node).terms(trees)]
    keeps_ties = node.fields["sort_options"]["maintain_order"]
    apply = _with_fields(node, by_column=trees)
    return operations.Sort(keys=keys, keeps_ties=keeps_ties, apply=apply, **common)


def _hint(node: Written, common: Common) -> Operation:
    """`set_sorted`."""
    keys = _passed_on([each["column"] for each in variant(_arguments(node))[1]])
    return operations.Sort(keys=list(keys.values()), keeps_ties=True, apply=_with_fields(node), **common)


def _slice(node: Written, common: Common) -> Operation:
    bounds = variant(node.fields["slice"])[1] if "slice" in node.fields else node.fields
    offset = bounds["offset"] if "offset" in bounds else -bounds["offset_from_end"]
    length = None if bounds.get("len") == _ALL_ROWS else bounds.get("len")
    return operations.Slice(offset=offset, length=length, apply=_with_fields(node), **common)


def _union(node: Written, common: Common) -> Operation:
    return operations.Union(
        apply=_with_fields(node, args={**node.fields["args"], "diagonal": True}), **common
    )


def _explode(node: Written, common: Common) -> Operation:
    names = _columns(node).names(_arguments(node)["columns"])

    def exploding(columns: Sequence[str]) -> Apply:
        return _with_fields(node, function={"Explode": {**_arguments(node), "columns": by_name(columns)}})

    def numbering(frame: Frame, name: str) -> Frame:
        lists = PolarsTerm({"Column": names[0]}).expr
        lengths = lists.arr.len() if node.inputs[0].schema[names[0]] == pl.Array else lists.list.len()
        return exploding([*names, name])([frame.with_columns(pl.int_ranges(lengths).alias(name))])

    return operations.Explode(columns=names, numbering=numbering, apply=exploding(names), **common)


def _unpivot(node: Written, common: Common) -> Operation:
    arguments = _arguments(node)["args"]
    index = _columns(node).names(arguments["index"])
    others = [name for name in node.inputs[0].schema if name not in index]
    on = others if arguments["on"] is None else _columns(node).names(arguments["on"])

    def apply(frames: Sequence[Frame]) -> Frame:
        pinned = {**arguments, "on": by_name(on), "index": by_name([*index, *_extras(node, frames[0])])}
        return node.on(*frames, function={"Unpivot": {"args": pinned}})

    return operations.Unpivot(index=index, on=on, apply=apply, **common)


_READERS: dict[str, Callable[[Written, Common], Operation]] = {
    "Cache": _same_rows,
    "Distinct": _distinct,
    "Explode": _explode,
    "FillNan": _same_rows,
    "Filter": _filter,
    "GroupBy": _group_by,
    "HStack": _with_columns,
    "Hint": _hint,
    "Join": _join,
    "Rename": _rename,
    "RowIndex": _row_index,
    "Select": _select,
    "Slice": _slice,
    "Sort": _sort,
    "Stats": _statistics,
    "Union": _union,
    "Unnest": _unnest,
    "Unpivot": _unpivot,
}
