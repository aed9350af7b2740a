"""Seeded programs that each have a fault with a fix, written in the many ways that people write them."""

import random
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

import planscope
from planscope.fixes import findings_with_fixes
from planscope.fixes.choosing import edited_texts
from planscope.queries.evaluation import evaluate
from planscope.queries.query_file import QueryFile
from planscope.recording.model import Outcome, Suspect

FILE = "program.py"
ROWS = 10_500
NAN = float("nan")
HEAD = """\
import {engine} as pl
from tests.support.fix_programs import table
c = pl.col
rows, few, spans = (pl.DataFrame(table(name)).lazy() for name in ("rows", "few", "spans"))
"""


@cache
def table(name):
    """`rows` has nulls, NaN, both zeros and many ties. `id` and `t` rise, and `id` is unique."""
    pick = random.Random(name).choice
    if name == "few":
        keys = [None, *range(-3, 30)]
        return pa.table({"key": pa.array(keys, pa.int32()), "label": [f"l{key}" for key in keys]})
    if name == "spans":
        spans = [
            (k, 40 * n, pick([None, 40 * n - 1, *range(40 * n, 40 * n + 60)]))
            for n in range(25)
            for k in range(-3, 40)
        ]
        return pa.table(dict(zip(("k", "start", "end"), zip(*spans, strict=True), strict=True)))
    choices = {
        "k": [None, *range(-3, 40)],
        "g": [None, "a", "b", "é", "d d"],
        "x": [None, NAN, 0.0, -0.0, *(n / 4 for n in range(-20, 20))],
        "n": [None, *range(-5, 6)],
    }
    columns = {column: [pick(values) for _ in range(ROWS)] for column, values in choices.items()}
    days = [date(2024, 1, 1) + timedelta(n // 200) for n in range(ROWS)]
    return pa.table({"id": range(ROWS), **columns, "t": [n // 10 for n in range(ROWS)], "day": days})


def file(name):
    """The table as a file in the working directory."""
    path = Path(f"{name}.parquet").absolute()
    if not path.exists():
        pq.write_table(table(name), path)
    return path


class Case(NamedTuple):
    rule: str
    steps: list[str]
    """`P` is the engine's module. The text between `<<` and `>>` may be held in a variable."""
    engines: tuple[str, ...] = ("polars", "morselflow")
    killed_in: str | None = None
    """A part of the kind of the node that is to have filled memory."""
    leads: bool = False
    """Whether it keeps the table's rows, columns and order, so that any case can follow it."""
    stays_in_place: bool = False
    """Whether its fix rests on what the recording shows, and so is withheld from code that has other uses."""


def _fallback(*steps, **more):
    return Case("in-memory-fallback", list(steps), **more)


def _killed(kind, *steps, **more):
    return Case("out-of-memory", list(steps), killed_in=kind, **more)


POLARS, MORSELFLOW = {"engines": ("polars",)}, {"engines": ("morselflow",)}
ONCE, LEADS = {"stays_in_place": True}, {"leads": True}
STABLE = "maintain_order=True"

CASES = {
    "is_unique": _fallback('with_columns(once=<<(P.col("id") // 2 * P.col("n")).is_unique()>>)', **LEADS),
    "is_duplicated": _fallback('filter(~<<P.col("x").is_duplicated()>> | (P.col("n") > 0))'),
    "is_last_distinct": _fallback('with_columns(<<P.col("x").is_last_distinct().alias("last")>>)', **LEADS),
    "cum_sum": _fallback('with_columns(left=<<P.col("n").cum_sum(reverse=True)>>)', **LEADS),
    "cum_count": _fallback('with_columns(P.col("x", "g").cum_count(reverse=True))'),
    "median_over": _fallback('with_columns(mid=<<P.col("x").median().over("g", "n")>>)', **POLARS, **LEADS),
    "pct_change": _fallback('with_columns(<<P.col("n").pct_change(2)>>)', **POLARS, **ONCE),
    "fill_null": _fallback('with_columns(<<P.col("x").fill_null(strategy="mean")>>)', **POLARS, **ONCE),
    "product": _fallback('select(<<P.col("n").product()>>)', **POLARS, **ONCE),
    **{
        f"rank_{method}": _fallback(
            f'with_columns({before}<<P.col("x").rank("{method}", descending={down})>>{after})'
        )
        for method, down, before, after in (
            ("average", False, "", ""),
            ("min", True, "place=", ""),
            ("max", False, "", '.alias("place, at once")'),
            ("dense", True, "_place=", ""),
            ("ordinal", False, 'twice=P.col("n") * 2, place=', ""),
        )
    },
    "best_ranks": _fallback(
        'with_columns(place=<<P.col("x").rank("ordinal", descending=True)>>)',
        'filter(P.col("place") < 9)',
        'sort("place")',
    ),
    "median": _fallback('select(middle=<<P.col("x").median()>>)', **ONCE),
    "quantile": _fallback('select(<<P.col("n").quantile(0.3, "higher")>>)', **ONCE),
    "whole_groups": _fallback('group_by(<<"g">>, "x").agg(P.col("n").median(), "id")'),
    "windows_by_key": _fallback(
        'group_by_dynamic("day", every="1w", group_by="g").agg(P.col("n").sum())', **ONCE
    ),
    "unique_last": _fallback(f'unique(<<["x", "g"]>>, keep="last", {STABLE})'),
    "asof_by": _fallback('join_asof(spans, left_on="t", right_on="start", by="k")', **POLARS),
    "lost_sort": Case(
        "full-sort",
        [
            'sort("x")',
            'with_columns(n=P.col("n") * 2)',
            'group_by(P.col("id") % 4).agg(<<P.col("n").sum()>>)',
        ],
        **MORSELFLOW,
    ),
    "late_head": Case("full-sort", [f'sort("x", {STABLE})', 'with_row_index("place")', "head(<<7>>)"]),
    "tail": Case(
        "full-sort", [f'sort(["g", "x"], descending=[True, False], {STABLE})', "tail(<<70>>)"], **MORSELFLOW
    ),
    **{
        f"best_{keep}_{down}_{last}": Case(
            "full-sort",
            [
                f'sort("x", <<"g">>, descending={down}, nulls_last={last}, {STABLE})',
                f'unique(["k", "n"], keep="{keep}"{order})',
            ],
        )
        for keep, order in (("first", f", {STABLE}"), ("last", ""))
        for down in (False, True)
        for last in (False, True)
    },
    "late_filter": Case(
        "filter-not-pushed",
        ['with_columns(run=<<P.col("n").cum_sum().over("g", "k")>>)', 'filter(<<P.col("k") < 3>>, g="a")'],
        **MORSELFLOW,
    ),
    "padded_rows": Case(
        "filter-not-pushed",
        ['join(few, left_on="k", right_on="key", how="left")', 'filter(<<P.col("label") == "l7">>)'],
        **MORSELFLOW,
        **ONCE,
    ),
    "range": Case(
        "join-explosion", ['join(spans, on="k")', 'filter(<<P.col("t").is_between("start", "end")>>)'], **ONCE
    ),
    "open_range": Case(
        "join-explosion",
        ['join(spans, on=["k"])', 'filter((P.col("start") < P.col("t")) & (P.col("end") > P.col("t")))'],
        **ONCE,
    ),
    "build_side": Case(
        "large-build-side", ['join(few, left_on="k", right_on="key", build_side="force_left")']
    ),
    "groups": _killed(
        "group-by", 'group_by("k", <<P.col("id") % 4>>).agg(P.col("n").sum(), P.col("x").last())'
    ),
    "computed_key": _killed("group-by", 'group_by(<<P.col("id") % 4>>, "x").agg(P.len())', **POLARS),
    "ordered_groups": _killed("group-by", f'group_by("k", "g", {STABLE}).agg(P.col("x").first())'),
    "rolling": _killed(
        "in-memory",
        'rolling("day", period="3d", closed="left", group_by=<<["k", "g"]>>).agg(P.col("n").sum(), P.len())',
        **POLARS,
    ),
    "time_windows": _killed(
        "in-memory", 'group_by_dynamic("day", every="2d", period="1w", group_by="k").agg(P.col("x").last())'
    ),
    "unique": _killed("group-by", 'unique(<<["k", "x"]>>, keep="last")'),
    "sort_and_unique": _killed("sort", f'sort("x", {STABLE})', 'unique("k", keep="first")'),
    "sort": _killed(
        "sort", f'sort("g", <<P.col("x") * 2>>, descending=[True, False], nulls_last=[False, True], {STABLE})'
    ),
    "sort_by_rank": _killed("sort", f'sort([P.col("n").cum_sum() % 7, "x"], descending=True, {STABLE})'),
    "windows": _killed(
        "window",
        'with_columns(<<P.col("n").cum_sum().over("k")>>, before=P.col("x").shift().over("g", "k"))',
        **LEADS,
    ),
    "group_values": _killed(
        "window",
        'with_columns(P.col("n") - P.col("n").max().over("g"), '
        'rows=P.len().over("x"), share=P.col("t") / P.col("t").sum())',
        **LEADS,
    ),
    "values_in_a_struct": _killed("window", 'with_columns(both=P.struct(P.col("n").max().over("g"), "t"))'),
    "above_the_mean": _killed("multiplexer", 'filter(P.col("t") > P.col("t").mean())', **MORSELFLOW),
    "above_the_mean_on_polars": _killed("reduce", 'filter(P.col("t") > P.col("t").mean())', **POLARS),
    "apart": _killed("columnar-function", 'with_columns(place=<<P.col("x").rank("dense") + 1>>)', **LEADS),
    "join": _killed("equi-join", 'join(few, left_on=<<"k">>, right_on="key", how="full", nulls_equal=True)'),
    "ordered_join": _killed(
        "equi-join",
        'join(few, left_on=P.col("id") % 50, right_on="key", how="left", maintain_order="left")',
        **POLARS,
    ),
    "asof_slices": _killed("in-memory", 'join_asof(spans, left_on="t", right_on="start", by="k")'),
    "asof_pieces": _killed(
        "in-memory",
        'join_asof(rows.select("k", "t", other="id").unique(["k", "t"], '
        'keep="first", maintain_order=True), on="t", by="k")',
    ),
}
LAYOUTS = ("one line", "chain", "same name", "new names", "function", "two callers", "loop")
SHARED_LAYOUTS = ("two callers", "loop")


def program(steps, engine, layout, seed):
    """The text of a query's file that takes these steps, and leaves a list of frames as `query`."""
    chance = random.Random(seed)
    alias = chance.choice(["pl", "pl", "frames", engine])
    variables = []

    def spelt(step):
        before, mark, rest = step.replace("P.", f"{alias}.").partition("<<")
        held, _, after = rest.partition(">>")
        if mark and chance.random() < 0.5:
            variables.append(f"größe_{len(variables)} = {held}  # held")
            held = f"größe_{len(variables) - 1}"
        return before + held + after

    calls = [spelt(step) for step in steps]
    chain = ["(", "    lf", *(f"    .{call}  # step {n}" for n, call in enumerate(calls)), ")"]
    function = ["def étapes(lf):", f"    return {chain[0]}", *(f"    {line}" for line in chain[1:]), ""]
    in_turn = [f"lf = lf.{call}" for call in calls]
    body = {
        "one line": [f'note = "naïve ✓"; query = [rows.{".".join(calls)}]'],
        "chain": ["lf = rows", f"result = {chain[0]}", *chain[1:], "query = [result]"],
        "same name": ["lf = rows", *in_turn, "query = [lf]"],
        "new names": [
            "step0 = rows",
            *(f"step{n + 1} = step{n}.{call}" for n, call in enumerate(calls)),
            f"query = [step{len(calls)}]",
        ],
        "function": [*function, "query = [rows.pipe(étapes)]"],
        "two callers": [*function, "query = [rows.pipe(étapes)]", "unseen = lambda: étapes(rows.head(900))"],
        "loop": [
            "query = []",
            "for frame in [rows]:",
            "    lf = frame",
            *(f"    {line}" for line in in_turn),
            "    query.append(lf)",
        ],
    }[layout]
    source = chance.choice([f"{alias}.DataFrame(table(name)).lazy()", f"{alias}.scan_parquet(file(name))"])
    head = [
        f"import {engine}" + ("" if alias == engine else f" as {alias}"),
        "from tests.support.fix_programs import file, table",
        "",
        f"rows, few, spans = ({source} for name in ('rows', 'few', 'spans'))",
    ]
    return "\n".join([*head, *variables, *body, ""])


def recording_of(text):
    return planscope.record(evaluate(QueryFile(name=FILE, file=FILE, text=text)))


def as_killed(recording, kind, cause="rows"):
    """The same recording, as if the last node of this kind had filled memory."""
    *_, node = (
        each for each in recording.nodes if kind in each.kind and not each.kind.endswith(("sink", "source"))
    )
    suspect = Suspect(cause=cause, node=node.id, held_bytes=10**9)
    return recording.model_copy(update={"outcome": Outcome(status="killed", suspects=[suspect])})


def fix_in(text, recording, rule):
    """The first fix of this rule that has edits, if there is one."""
    fixes = (each.fix for each in findings_with_fixes(recording, {FILE: text}) if each.rule == rule)
    return next((fix for fix in fixes if fix and fix.edits), None)


def with_fixes(text, *fixes):
    return edited_texts({FILE: text}, [edit for fix in fixes for edit in fix.edits])[FILE]
