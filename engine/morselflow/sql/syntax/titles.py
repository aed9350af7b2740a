"""The name of a column that has no alias. DuckDB writes its expression out again, in a form of its own."""

import re
from collections.abc import Iterable
from functools import singledispatch

from sqlglot import ErrorLevel, exp

from morselflow.sql.syntax.tree import Node, bare, window_clauses, written

SYMBOLS: dict[type[Node], str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.IntDiv: "//",
    exp.Mod: "%",
    exp.DPipe: "||",
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
    exp.BitwiseAnd: "&",
    exp.BitwiseOr: "|",
}

_KEYWORDS = re.compile(
    "year|quarter|month|week|day|hour|minute|second|millisecond|microsecond|decade|century|millennium|"
    "if|range|nullif|replace|left|right|substring|trim|position|first|last|mode|"
    "name|value|key|type|text|data|level|time|timestamp|language|location|source|label|action|comment"
)
"""Names that DuckDB puts in quotes."""
_CALLS = {"ifnull": "COALESCE", "coalesce": "COALESCE", "grouping": "GROUPING", "grouping_id": "GROUPING"}
_TYPES = {"INT": "INTEGER", "NUMERIC": "DECIMAL", "REAL": "FLOAT"} | {
    name: name
    for name in (
        "INTEGER",
        "BIGINT",
        "SMALLINT",
        "DECIMAL",
        "FLOAT",
        "VARCHAR",
        "BOOLEAN",
        "TIME",
        "TIMESTAMP",
    )
}


@singledispatch
def title(node: Node) -> str:
    """What has no rule below keeps the text that it was written with."""
    if type(node) in SYMBOLS:
        return f"({title(node.this)} {SYMBOLS[type(node)]} {title(node.expression)})"
    return written(node)


def _titles(nodes: Iterable[Node | None]) -> str:
    return ", ".join(title(node) for node in nodes if node is not None)


def _quoted(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and not _KEYWORDS.fullmatch(name.lower())
    return name if is_plain else '"' + name.replace('"', '""') + '"'


@title.register
def _(node: exp.Column) -> str:
    return ".".join(_quoted(part.name) for part in node.parts)


@title.register
def _(node: exp.Paren) -> str:
    return title(node.this)


@title.register
def _(node: exp.Null) -> str:
    return "NULL"


@title.register
def _(node: exp.Boolean) -> str:
    return str(node.this).lower()


@title.register
def _(node: exp.Neg) -> str:
    return f"-{title(node.this)}" if isinstance(node.this, exp.Literal) else f"(-({title(node.this)}))"


@title.register
def _(node: exp.Pow) -> str:
    return f"({title(node.this)} {'**' if '**' in written(node) else '^'} {title(node.expression)})"


@title.register
def _(node: exp.And | exp.Or) -> str:
    return "(" + f" {node.key.upper()} ".join(map(title, node.flatten())) + ")"


@title.register
def _(node: exp.Not) -> str:
    if isinstance(node.this, exp.Is) and isinstance(node.this.expression, exp.Null):
        return f"({title(node.this.this)} IS NOT NULL)"
    return f"(NOT {title(node.this)})"


@title.register
def _(node: exp.Is) -> str:
    if isinstance(node.expression, exp.Null):
        return f"({title(node.this)} IS NULL)"
    return f"(CAST({title(node.this)} AS BOOLEAN) IS NOT DISTINCT FROM {title(node.expression)})"


@title.register
def _(node: exp.Between) -> str:
    return f"({title(node.this)} BETWEEN {title(node.args['low'])} AND {title(node.args['high'])})"


@title.register
def _(node: exp.In) -> str:
    if whole := node.args.get("field"):
        return f"contains({_titles([whole, node.this])})"
    return f"({title(node.this)} IN ({_titles(node.expressions)}))" if node.expressions else written(node)


@title.register
def _(node: exp.Like | exp.ILike) -> str:
    symbol = "!" * bool(node.args.get("negate")) + "~~" + "*" * isinstance(node, exp.ILike)
    return f"({title(node.this)} {symbol} {title(node.expression)})"


@title.register
def _(node: exp.Case) -> str:
    def test(value: Node) -> str:
        return f"({title(node.this)} = {title(value)})" if node.this else title(value)

    branches = (f" WHEN ({test(each.this)}) THEN ({title(each.args['true'])})" for each in node.args["ifs"])
    return f"CASE {''.join(branches)} ELSE {title(node.args.get('default') or exp.Null())} END"


@title.register
def _(node: exp.Cast) -> str:
    name, bracket, rest = node.to.meta.get("written", "").partition("(")
    name = name.strip() or node.to.sql()
    target = _TYPES.get(name.upper(), name) + bracket + re.sub(r"\s*,\s*", ", ", rest)
    return f"{'TRY_' * isinstance(node, exp.TryCast)}CAST({title(node.this)} AS {target})"


@title.register
def _(node: exp.Anonymous) -> str:
    name = node.name.lower()
    if isinstance(node.parent, exp.Window) and node.arg_key == "this" and name in ("first", "last"):
        name += "_value"
    if name == "count" and all(isinstance(arg, exp.Star) for arg in node.expressions):
        return "count()" if isinstance(node.parent, exp.Window) and node.arg_key == "this" else "count_star()"
    return f"{_CALLS.get(name) or _quoted(name)}({_titles(node.expressions)})"


@title.register
def _(node: exp.Subquery | exp.Exists) -> str:
    select, start = node.this, "EXISTS(" if isinstance(node, exp.Exists) else "("
    clauses = {key: value for key, value in select.args.items() if value}
    if not isinstance(select, exp.Select) or clauses.keys() - {"expressions", "from_", "where"}:
        return written(node)
    tables = f" {clauses['from_'].sql(unsupported_level=ErrorLevel.IGNORE)}" if "from_" in clauses else ""
    where = f" WHERE {title(clauses['where'].this)}" if "where" in clauses else ""
    return f"{start}SELECT {_titles(select.expressions)}{tables}{where})"


@title.register
def _(node: exp.Array) -> str:
    return f"list_value({_titles(node.expressions)})"


@title.register
def _(node: exp.Extract) -> str:
    part = node.name.upper() if _KEYWORDS.fullmatch(node.name.lower()) else node.name.lower()
    return f"date_part('{part}', {title(node.expression)})"


@title.register
def _(node: exp.Substring) -> str:
    return f'"substring"({_titles(map(node.args.get, ("this", "start", "length")))})'


@title.register
def _(node: exp.Trim) -> str:
    name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.args.get("position") or "", '"trim"')
    return f"{name}({_titles([node.this, node.expression])})"


@title.register
def _(node: exp.Distinct) -> str:
    return f"DISTINCT {_titles(node.expressions)}"


@title.register
def _(node: exp.Order) -> str:
    return f"{title(node.this) + ' ' if node.this else ''}ORDER BY {_titles(node.expressions)}"


@title.register
def _(node: exp.Ordered) -> str:
    direction = {True: " DESC", False: " ASC", None: ""}[node.args.get("desc")]
    return title(bare(node.this)) + direction + " NULLS FIRST" * bool(node.args.get("nulls_first"))


@title.register
def _(node: exp.Filter) -> str:
    return f"{title(node.this)} FILTER (WHERE {title(node.expression.this)})"


@title.register
def _(node: exp.Window) -> str:
    partition, order, frame = window_clauses(node)
    parts = [f"PARTITION BY {_titles(partition)}"] if partition else []
    parts += [_titles([order]), frame.sql("duckdb").upper() if frame else ""]
    return f"{title(node.this)} OVER ({' '.join(filter(None, parts))})"


@title.register
def _(node: exp.StrPosition) -> str:
    return f'"position"({_titles([node.this, node.args["substr"]])})'


@title.register
def _(node: exp.WithinGroup) -> str:
    name = node.this.name.lower().replace("percentile", "quantile")
    return f"{_quoted(name)}({_titles(node.this.expressions)} {title(node.expression)})"


@title.register
def _(node: exp.Struct) -> str:
    fields = (f"{_quoted(each.name)} := {title(each.expression)}" for each in node.expressions)
    return f"struct_pack({', '.join(fields)})"
