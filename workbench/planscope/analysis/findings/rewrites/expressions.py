"""Rewrites of one call in an expression, such as `rank`."""

import re
from collections.abc import Callable
from keyword import iskeyword
from typing import NamedTuple

from morselflow.text import printable
from planscope.analysis.findings.rewrites.writing import (
    SAME,
    Columns,
    Rewrite,
    chain,
    function_name,
    quoted,
)
from planscope.recording.model import Node

_CALL = re.compile(r"[^=]+ = (?P<operand>.+)\.(?P<method>\w+)\((?P<arguments>[^()]*)\)")
_MEDIAN_OVER = re.compile(
    r'[^=]+ = col\("([^"]+)"\)\.median\(\)\.over\(\[(col\("[^"]+"\)(?:, col\("[^"]+"\))*)\]\)'
)
_UNKNOWN = "..."
"""In place of arguments that the engine does not show."""
_ONE_ROW = "It gives the same value as a frame of one row, so join that back if the other columns are needed."


class _Call(NamedTuple):
    """A method called on one column. `x` is the code for that column."""

    x: str
    method: str
    arguments: str
    name: str
    dtype: str
    """The result's name and type."""
    node: Node


def of_expression(node: Node, line: str, columns: Columns) -> Rewrite | None:
    found = _CALL.fullmatch(line)
    if not found or found["method"] not in _METHODS:
        return None
    # cum_count is shown with the test for null that it makes of its own accord.
    operand = found["operand"].removesuffix(".is_not_null()" if found["method"] == "cum_count" else "")
    name = operand.removeprefix('col("').removesuffix('")')
    is_bare = operand == f'col("{name}")' and (name in columns or not set(name) & set('"\\…'))
    x = f"pl.col({quoted(name)})" if is_bare else "x"
    result = line.partition(" = ")[0]
    dtype = (node.columns or {}).get(result, "unknown")
    rewrite = _METHODS[found["method"]](_Call(x, found["method"], found["arguments"], result, dtype, node))
    if rewrite is None or is_bare:
        return rewrite
    return rewrite._replace(idea=f"{rewrite.idea} Here x is {printable(operand, 120)}.")


def _is_unique(call: _Call) -> Rewrite:
    test = "== 1" if call.method == "is_unique" else "> 1"
    return Rewrite("Count each value in a window.", f"{call.x}.len().over({call.x}) {test}", SAME)


def _is_last_distinct(call: _Call) -> Rewrite:
    code = f"{call.x}.reverse().is_first_distinct().reverse()"
    return Rewrite("Look for the first of each value in the reversed column.", code, SAME)


def _backwards(call: _Call) -> Rewrite | None:
    code = f"{call.x}.reverse().{call.method}().reverse()"
    idea = "Reverse the column, accumulate, and reverse it again."
    return Rewrite(idea, code, SAME) if call.arguments == "reverse=True" else None


def _rank(call: _Call) -> Rewrite | None:
    x, place = call.x, 'pl.col("_place")'
    ranks = {
        "": f"{place}.mean().over({x})",
        "method='min'": f"{place}.min().over({x})",
        "method='max'": f"{place}.max().over({x})",
        "method='ordinal'": place,
        "method='dense'": f"{x}.rle_id() + 1",
    }
    arguments = call.arguments.removeprefix(_UNKNOWN)
    method = arguments.removesuffix("descending=True").removesuffix(", ")
    if method not in ranks or x == "x":  # Sorting could change an operand that looks at other rows.
        return None
    descending = "" if method == arguments else "descending=True, "
    is_the_users = call.name.isidentifier() and not (call.name.startswith("_") or iskeyword(call.name))
    name = call.name if is_the_users and x != f"pl.col({quoted(call.name)})" else "rank"
    return Rewrite(
        "If only the best few rows are wanted, top_k() holds no more than those. Otherwise sort and number.",
        chain(
            f"sort({x}, {descending}nulls_last=True, maintain_order=True)",
            'with_row_index("_place", offset=1)',
            f"with_columns(\n        {name}=pl.when({x}.is_not_null())\n"
            f"        .then({ranks[method]})\n    )",
            'drop("_place")',
        ),
        "The ranks are the same, but the rows come out sorted by rank."
        + " The plan does not show rank's arguments, so this is for its defaults."
        * (arguments != call.arguments),
    )


def _quantile(call: _Call) -> Rewrite | None:
    place = "pl.int_range(pl.len())"
    if call.method == "median":
        wanted = f"(2 * {place} + 1 - pl.len()).abs() <= 1"
    elif found := re.fullmatch(r"quantile=([\d.]+), interpolation='(lower|higher)'", call.arguments):
        wanted = f"{place} == ((pl.len() - 1) * {found[1]}).{'floor' if found[2] == 'lower' else 'ceil'}()"
    else:
        return None
    if "Float64" not in call.dtype.split(" or "):
        return None
    return Rewrite(
        "Sort the column and pick by position.",
        chain(
            f"select(value={call.x})",
            "drop_nulls()",
            'sort("value")',
            f"filter({wanted})",
            'select(pl.col("value").mean())',
        ),
        _ONE_ROW,
    )


def median_over(line: str) -> Rewrite | None:
    if not (found := _MEDIAN_OVER.fullmatch(line)):
        return None
    x, keys = quoted(found[1]), ", ".join(map(quoted, re.findall(r'col\("([^"]+)"\)', found[2])))
    idea = "Give the window an order, which makes it a window node that works on each partition by itself."
    return Rewrite(idea, f"pl.col({x}).median().over({keys}, order_by={x})", SAME)


def _pct_change(call: _Call) -> Rewrite | None:
    n = call.arguments
    code = f"{call.x}.diff({n}) / {call.x}.shift({n})"
    return Rewrite("Divide the difference by the earlier value.", code, SAME) if n.isdigit() else None


def _fill_null(call: _Call) -> Rewrite | None:
    rewrite = Rewrite(
        "Fill with the mean as an expression.",
        f"{call.x}.fill_null({call.x}.mean())",
        "A column of integers becomes one of floats, where the mean was cut to a whole number before.",
    )
    return rewrite if call.arguments == "strategy='mean'" else None


def _product(call: _Call) -> Rewrite:
    code = f"{call.x}.drop_nulls().cum_prod().last().fill_null(1)"
    return Rewrite("Take the last of the running products.", code, SAME)


def _map_column(call: _Call) -> Rewrite:
    returns = f"pl.{call.dtype}" if call.dtype[:1].isupper() and call.dtype.isidentifier() else "dtype"
    return Rewrite(
        "If each value that the function returns depends on one row alone, say so.",
        f"{call.x}.map_batches({function_name(call.node)}, return_dtype={returns}, is_elementwise=True)",
        "It is then called on each morsel, so one that looks at other rows gives wrong answers.",
    )


_METHODS: dict[str, Callable[[_Call], Rewrite | None]] = {
    **dict.fromkeys(("is_unique", "is_duplicated"), _is_unique),
    **dict.fromkeys(("cum_sum", "cum_min", "cum_max", "cum_prod", "cum_count"), _backwards),
    **dict.fromkeys(("median", "quantile"), _quantile),
    "is_last_distinct": _is_last_distinct,
    "rank": _rank,
    "pct_change": _pct_change,
    "fill_null": _fill_null,
    "product": _product,
    "map_batches": _map_column,
}
