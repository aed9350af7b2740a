"""Ways to write an operation so that it does not fall back to memory.

Each reads the red node's detail, and offers nothing unless it understands all that it needs.
In a rewrite, `lf` is the frame that the operation is applied to.
"""

import json
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from morselflow.text import printable
from planscope.recording.model import Node

Columns = Mapping[str, str]

_CALL = re.compile(r"\w+ = (?P<operand>.+)\.(?P<method>\w+)\((?P<arguments>[^()]*)\)")
_SAME = "The result is the same."
_ONE_ROW = "It gives the same value as a frame of one row, so join that back if the other columns are needed."


class Rewrite(NamedTuple):
    idea: str
    code: str | None
    difference: str
    """How the result differs, or that it does not."""


class _Call(NamedTuple):
    """A method called on one column. `x` is the code for that column."""

    x: str
    method: str
    arguments: str
    dtype: str
    """That of the result."""
    node: Node


def rewrite_of(node: Node, inputs: list[Columns]) -> Rewrite | None:
    """`inputs` has the columns of each of the node's inputs."""
    if node.kind == "columnar-function":
        return _of_expression(node, inputs[0]) if len(inputs) == 1 and node.detail else None
    step, *lines = node.detail or [""]
    if step not in _STEPS or not inputs:
        return None
    options = {name: value for name, _, value in (line.partition(": ") for line in lines)}
    return _STEPS[step](node, options, inputs[0])


def _chain(start: str, *calls: str) -> str:
    """Calls on `lf`, one a line."""
    return "\n".join(["(", f"    lf.{start}", *(f"    .{call}" for call in calls), ")"])


def _of_expression(node: Node, columns: Columns) -> Rewrite | None:
    found = _CALL.fullmatch(node.detail[0])
    if not found or found["method"] not in _METHODS or len(columns) != 1:
        return None
    # cum_count is shown with the test for null that it makes of its own accord.
    operand = found["operand"].removesuffix(".is_not_null()" if found["method"] == "cum_count" else "")
    name = operand.removeprefix('col("').removesuffix('")')
    is_bare = operand == f'col("{name}")' and (name in columns or not set(name) & set('"\\…'))
    x = f"pl.col({_quoted(name)})" if is_bare else "x"
    dtype = next(iter((node.columns or {}).values()), "")
    rewrite = _METHODS[found["method"]](_Call(x, found["method"], found["arguments"], dtype, node))
    if rewrite is None or is_bare:
        return rewrite
    return rewrite._replace(idea=f"{rewrite.idea} Here x is {printable(operand, 120)}.")


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if name.isprintable() else repr(name)


def _listed(text: str, columns: Columns) -> str | None:
    """Such as `"a", "b"`, if the text lists columns and nothing else."""
    listed = text.split(", ")
    is_plain = columns.keys() >= set(listed) and not any(", " in name for name in columns)
    return ", ".join(map(_quoted, listed)) if is_plain else None


def _function(node: Node) -> str:
    name = next(iter(node.traits.python or []), "").removeprefix("map_batches(").removesuffix(")")
    return name if name.isidentifier() else "function"


def _is_unique(call: _Call) -> Rewrite:
    test = "== 1" if call.method == "is_unique" else "> 1"
    return Rewrite("Count each value in a window.", f"{call.x}.len().over({call.x}) {test}", _SAME)


def _is_last_distinct(call: _Call) -> Rewrite:
    code = f"{call.x}.reverse().is_first_distinct().reverse()"
    return Rewrite("Look for the first of each value in the reversed column.", code, _SAME)


def _backwards(call: _Call) -> Rewrite | None:
    code = f"{call.x}.reverse().{call.method}().reverse()"
    idea = "Reverse the column, accumulate, and reverse it again."
    return Rewrite(idea, code, _SAME) if call.arguments == "reverse=True" else None


def _rank(call: _Call) -> Rewrite | None:
    x, place = call.x, 'pl.col("_place")'
    ranks = {
        "": f"{place}.mean().over({x})",
        "method='min'": f"{place}.min().over({x})",
        "method='max'": f"{place}.max().over({x})",
        "method='ordinal'": place,
        "method='dense'": f"{x}.rle_id() + 1",
    }
    method = call.arguments.removesuffix("descending=True").removesuffix(", ")
    if method not in ranks or x == "x":  # Sorting could change an operand that looks at other rows.
        return None
    descending = "" if method == call.arguments else "descending=True, "
    return Rewrite(
        "If only the best few rows are wanted, top_k() holds no more than those. Otherwise sort and number.",
        _chain(
            f"sort({x}, {descending}nulls_last=True, maintain_order=True)",
            'with_row_index("_place", offset=1)',
            f"with_columns(\n        rank=pl.when({x}.is_not_null())\n        .then({ranks[method]})\n    )",
            'drop("_place")',
        ),
        "The ranks are the same, but the rows come out sorted by rank.",
    )


def _quantile(call: _Call) -> Rewrite | None:
    place = "pl.int_range(pl.len())"
    if call.method == "median":
        wanted = f"(2 * {place} + 1 - pl.len()).abs() <= 1"
    elif found := re.fullmatch(r"quantile=([\d.]+), interpolation='(lower|higher)'", call.arguments):
        wanted = f"{place} == ((pl.len() - 1) * {found[1]}).{'floor' if found[2] == 'lower' else 'ceil'}()"
    else:
        return None
    if call.dtype != "Float64":
        return None
    return Rewrite(
        "Sort the column and pick by position.",
        _chain(
            f"select(value={call.x})",
            "drop_nulls()",
            'sort("value")',
            f"filter({wanted})",
            'select(pl.col("value").mean())',
        ),
        _ONE_ROW,
    )


def _map_column(call: _Call) -> Rewrite:
    returns = f"pl.{call.dtype}" if call.dtype.isidentifier() else "dtype"
    return Rewrite(
        "If each value that the function returns depends on one row alone, say so.",
        f"{call.x}.map_batches({_function(call.node)}, return_dtype={returns}, is_elementwise=True)",
        "It is then called on each morsel, so one that looks at other rows gives wrong answers.",
    )


def _map_frame(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite:
    schema = "" if node.columns == columns else "schema=schema, "
    return Rewrite(
        "If each row that the function returns depends on one row alone, say so.",
        f"lf.map_batches({_function(node)}, {schema}streamable=True)",
        "It is then called on each morsel, so one that looks at other rows gives wrong answers.",
    )


def _group_by(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    if not (keys := _listed(options.get("keys", ""), columns)):
        return None
    return Rewrite(
        "Sort by the keys first, and keep the aggregation as it is: the groups then pass one after another.",
        _chain(f"sort({keys}, maintain_order=True)", f"group_by({keys}, maintain_order=True)"),
        "The values are the same, but the groups come out in the order of their keys.",
    )


def _unique(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    if not (subset := _listed(options.get("subset", ""), columns)):
        return None
    return Rewrite(
        "If the order of the rows does not matter, leave out maintain_order. "
        "If it does, number the rows and sort those that are kept.",
        _chain('with_row_index("_row")', f'unique([{subset}], keep="last")', 'sort("_row")', 'drop("_row")'),
        _SAME,
    )


def _join(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    rewrite = Rewrite(
        "Leave out validate=, and check the keys in a query of their own.",
        None,
        "Without the check, a repeated key multiplies rows where it would have raised an error.",
    )
    return rewrite if "validate" in options else None


def _dynamic_group_by(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    found = re.fullmatch(r"(.+), every: (\d+[a-z]+), period: \2", options.get("index", ""))
    keys = _listed(options.get("keys", ""), columns)
    if not (found and keys and columns.get(found[1], "").startswith("Date")):
        return None
    return Rewrite(
        "The windows do not overlap, so group by the start of each, and keep the aggregation as it is.",
        f'lf.group_by({keys}, pl.col({_quoted(found[1])}).dt.truncate("{found[2]}"))',
        "The groups come out in any order, and are the same only if offset, closed, label, start_by and "
        "include_boundaries were left at their defaults.",
    )


_METHODS: dict[str, Callable[[_Call], Rewrite | None]] = {
    **dict.fromkeys(("is_unique", "is_duplicated"), _is_unique),
    **dict.fromkeys(("cum_sum", "cum_min", "cum_max", "cum_prod", "cum_count"), _backwards),
    **dict.fromkeys(("median", "quantile"), _quantile),
    "is_last_distinct": _is_last_distinct,
    "rank": _rank,
    "map_batches": _map_column,
}
_STEPS: dict[str, Callable[[Node, Mapping[str, str], Columns], Rewrite | None]] = {
    "map": _map_frame,
    "group-by": _group_by,
    "unique": _unique,
    "join": _join,
    "dynamic-group-by": _dynamic_group_by,
}
