"""Writes docs/operations.md: `uv run python -m tests.docs.operations_page`.

Each operation's example is the shortest of the differential tests' queries that uses it, so an operation
that no test compares with Polars cannot be listed.
"""

import ast
import re
from pathlib import Path

import polars
import pygraphviz

import morselflow
from morselflow.api import namespaces
from morselflow.dot import FILLS
from morselflow.style import Style
from tests.engine.api import test_expressions as expressions, test_frames as frames
from tests.support.differential import cases, evaluated

PAGE = Path(__file__).parents[2] / "docs" / "operations.md"

EXPRESSIONS = cases(expressions.ACCEPTED)
FRAMES = cases(frames.ORDERED + frames.UNORDERED)
SINKS = [f'lf.select(k).sink_{name}("out", lazy=True)' for name in ("parquet", "ipc", "csv", "ndjson")] + [
    "lf.sink_batches(print, lazy=True)"
]
IN_GROUPS = [f"lf.group_by(by=g).agg({case})" for case in cases(expressions.REDUCTIONS)]
VARIANTS = cases("""
lf.join(other, on="k", how="semi") ; lf.join(other, how="cross") ; lf.join(other, on="k", validate="1:m")
lf.join_asof(other, on="k", by="g") ; lf.join_where(other, k == pl.col("k_right"))
lf.join_where(other, x < pl.col("y"), k < pl.col("k_right")) ; lf.sort("k").head(2) ; lf.filter(b).head(2)
lf.unique("g", keep="first", maintain_order=True) ; lf.unique("g", keep="last", maintain_order=True)
lf.group_by("g").agg(k) ; lf.group_by("g").agg(k.sort_by(x).first()) ; lf.group_by("g").head(2)
lf.set_sorted("k").group_by("k").agg(x.median())
lf.group_by_dynamic("k", every="2i", group_by="g").agg(i.sum())
lf.map_batches(lambda df: df, streamable=True) ; pl.concat([lf.select(i), other], how="horizontal_extend")
i.cum_sum(reverse=True) ; i.cum_sum().over("g") ; x.median().over("g") ; i.is_in(k.implode())
k.map_batches(abs, pl.Int64, is_elementwise=True) ; i.fill_null(strategy="mean")
""")

# These make no node of their own.
NOT_OPERATIONS = {
    "collect",
    "collect_all",
    "collect_batches",
    "collect_schema",
    "describe",
    "explain",
    "show_graph",
    "lazy",
    "pipe",
    "columns",
    "schema",
    "from_arrow",
    "from_dict",
    "from_dicts",
    "selectors",
    "clone",
    "dtypes",
    "width",
    *(f"{verb}_{format}" for verb in ("read", "scan") for format in ("parquet", "csv", "ipc", "ndjson")),
    "sql",
    "exceptions",
    "str",
    "dt",
    "list",
    "struct",
    "name",
}
_PLUMBING = {
    "in-memory-source",
    "in-memory-sink",
    "multiplexer",
    "select",
    "with-columns",
    "input-independent-select",
}
_COLOURS = {FILLS[Style.FALLBACK]: "red", FILLS[Style.MEMORY_INTENSIVE]: "yellow"}

INTRODUCTION = f"""\
# Operations

Every operation of the lazy API, with the nodes that it lowers to and the strongest colour among them,
beside those of Polars {polars.__version__}. Red is an in-memory fallback, yellow is memory-intensive, and
plain streams. Sources, sinks, multiplexers, zips and the selects around another node are left out. A slice
that lies straight over a source is pushed into it, and leaves no node.

In the examples `lf` and `other` are LazyFrames, the short names are columns of `lf`, and `of(...)` is a
literal Series. An expression stands for `lf.select(expression)`. All operators (`+`, `<`, `&`) are plain.

This page is generated: `uv run python -m tests.docs.operations_page`.
"""


def nodes_and_colour(text, module):
    dot = evaluated(text, module).show_graph(engine="streaming", plan_stage="physical", raw_output=True)
    graph = pygraphviz.AGraph(string=dot)
    nodes = [
        (re.split(r"\\n|\[", node.attr["label"])[0], _COLOURS.get(node.attr["fillcolor"]))
        for node in graph.nodes()
    ]
    shown = [
        (kind, colour)
        for kind, colour in nodes
        if kind not in _PLUMBING and not (kind.startswith("zip") and "concat" not in text)
    ]
    colour = next((each for each in _COLOURS.values() if each in dict(shown).values()), "plain")
    return ", ".join(sorted(dict(shown))) or "select", colour


def _public(thing):
    return [name for name in dir(thing) if not name.startswith("_") and name not in NOT_OPERATIONS]


def _example(pattern, candidates):
    using = [case for case in candidates if re.search(pattern, case)]
    assert using, f"no differential test uses {pattern}"
    return min(using, key=lambda case: (case.count("("), len(case)))


def _frame_example(name):
    """A query whose last step is this method. For those that group, that is the call before the last."""

    def last_step(case):
        call = ast.parse(case, mode="eval").body.func
        before = getattr(getattr(call.value, "func", None), "attr", "")
        return before if before.startswith(("group_by", "rolling")) else call.attr

    return _example("^lf", [case for case in FRAMES + SINKS if last_step(case) == name])


def _sections():
    yield "Frames", [(name, _frame_example(name)) for name in _public(morselflow.LazyFrame)]
    functions = [name for name in morselflow.__all__ if name.islower() and name in _public(morselflow)]
    yield (
        "Functions",
        [(f"pl.{name}", _example(rf"(\bpl\.|^){name}\(", EXPRESSIONS + FRAMES)) for name in functions],
    )
    yield (
        "Expressions",
        [
            (name, _example(rf"(?<!\bpl)(?<!\.str)(?<!\.dt)(?<!\.list)\.{name}\(", EXPRESSIONS))
            for name in _public(morselflow.Expr)
        ],
    )
    spaces = {"str": "String", "dt": "DateTime", "list": "List", "struct": "Struct", "name": "Name"}
    yield (
        "Namespaces",
        [
            (f"{space}.{name}", _example(rf"\.{space}\.{name}\(", EXPRESSIONS))
            for space, title in spaces.items()
            for name in _public(getattr(namespaces, f"{title}Namespace"))
        ],
    )
    aggregates = [
        "sum",
        "mean",
        "min",
        "max",
        "first",
        "last",
        "count",
        "n_unique",
        "std",
        "any",
        "max_by",
        "arg_max",
        "product",
        "median",
        "quantile",
        "implode",
        "filter",
    ]
    yield (
        "Aggregates in a group-by",
        [(name, _example(rf"(?<!\bpl)\.{name}\(", IN_GROUPS)) for name in aggregates],
    )
    yield "Options that change the node", [(None, case) for case in VARIANTS]


def page():
    lines = [INTRODUCTION]
    for title, rows in _sections():
        named = rows[0][0] is not None
        head = ["Operation"] * named + ["Example", "Nodes", "Colour", "Polars' nodes", "Polars' colour"]
        lines += [f"## {title}", "", f"| {' | '.join(head)} |", "|---" * len(head) + "|"]
        for name, text in rows:
            example = text.replace("|", "\\|")
            cells = [f"`{name}`"] * named + [
                f"`{example}`",
                *nodes_and_colour(text, morselflow),
                *nodes_and_colour(text, polars),
            ]
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
