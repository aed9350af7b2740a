"""Taking the literals out of a node's description.

A description is prose and not a syntax, and a literal may hold quotes of its own. So nothing is searched
for and removed: every word is replaced, unless it is a column's name or one of the engine's own words.
"""

import re
from collections.abc import Collection

import morselflow

_MASK = "?"
_TOKEN = re.compile(
    r"""
    "[^"]*"? | b?'[^']*'?       # a string, which may have been cut short
    | \d[\w.:+-]*               # a number, a date or a time
    | \w+ | .
""",
    re.VERBOSE | re.DOTALL,
)
_PUNCTUATION = frozenset(" ()[]{},.:=<>!&|~+-*/%^…")

_LABELS = """
    anti asof backward build_side by columns consumers cross descending every filter force_left force_right
    forward full group how index inner k keep key keys left left_right length maintain_order map name nearest
    none nulls nulls_equal nulls_last of offset on order_by period prefer_left prefer_right project reverse
    right right_left rows semi slice strategy subset table validate
"""
_EXPRESSION = morselflow.col("")
_API = (morselflow, morselflow.LazyFrame, morselflow.Expr, _EXPRESSION.str, _EXPRESSION.dt, _EXPRESSION.list)
_OWN_WORDS = frozenset(_LABELS.split()).union(
    name for part in _API for name in dir(part) if not name.startswith("_")
) | {"when", "then", "otherwise"}
# Figures about the plan itself, which are no one's data.
_OWN_LINES = re.compile(r"project: \d+ of \d+ columns|[\d,]+ (rows|consumers)|\w+: true|validate: [m1]:[m1]")


def masked(line: str, columns: Collection[str]) -> str:
    """`filter: (col("price") > 9.5)` becomes `filter: (col("price") > ?)`."""
    if _OWN_LINES.fullmatch(line):
        return line

    def kept(found: re.Match[str]) -> str:
        token = found[0]
        if token.startswith('"'):
            is_column = line.endswith("col(", 0, found.start()) and token[1:-1] in columns
            return token if is_column else _MASK
        return token if token in _PUNCTUATION or token in _OWN_WORDS or token in columns else _MASK

    return _TOKEN.sub(kept, line)
