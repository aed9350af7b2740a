"""Every count of an audit against DuckDB's own, on seeded random plans.

A plan is written twice: as lines of the lazy API, and as one SQL query a line. Every frame has the columns
k, t and n. DuckDB counts a row's partners with a subquery for each row, which the audit never does.
"""

import random
from typing import NamedTuple

import duckdb
import polars
import pyarrow as pa
import pytest

import morselflow
import planscope

SEEDS = range(12)
TABLES = 3
CONDITIONS = [
    ("pl.col('n') > 1", "n > 1"),
    ("pl.col('k') != 2", "k <> 2"),
    ("~pl.col('t').is_in(['a', '7'])", "t not in ('a', '7')"),
    ("pl.col('n').is_not_null()", "n is not null"),
]
KEYS = [["k"], ["t"], ["k", "t"]]


class Line(NamedTuple):
    python: str
    sql: str
    expected: dict
    """A DuckDB query for each count that the line's steps are to have, beside its rows."""


def table(draw):
    height = draw.choice([0, 1, 6, 12, 25])
    values = {
        "k": [1, 2, 3, 4, 5, None],
        "t": ["a", "A", "b", " b", "7", "007", None],
        "n": [0, 1, 2, 3, None],
    }
    types = {"k": pa.int64(), "t": pa.string(), "n": pa.int64()}
    return pa.table(
        {name: pa.array(draw.choices(own, k=height), types[name]) for name, own in values.items()}
    )


def join_line(draw, a, b):
    how, keys = draw.choice(["inner", "left", "right", "full", "semi", "anti", "where"]), draw.choice(KEYS)
    nulls_equal = how != "where" and draw.random() < 0.25
    on = " and ".join(f"l.{key} {'is not distinct from' if nulls_equal else '='} r.{key}" for key in keys)
    python = f"{a}.join({b}, on={keys}, how='{how}', nulls_equal={nulls_equal}, coalesce=False)"
    if how == "where":
        how, keys, on = "inner", [], "l.k <= r.k and l.n > r.n"
        python = f"{a}.join_where({b}, pl.col('k') <= pl.col('k_right'), pl.col('n') > pl.col('n_right'))"
    expected = {}
    for side, (own, other) in {"left": (f"{a} l", f"{b} r"), "right": (f"{b} r", f"{a} l")}.items():
        count, partners = f"select count(*) from {own}", f"(select count(*) from {other} where {on})"
        has_null = " or ".join(f"{key} is null" for key in keys) or "false"
        expected |= {
            f"{side}.rows": count,
            f"{side}.null_keys": f"{count} where {has_null}",
            f"{side}.unmatched": f"{count} where {partners} = 0",
            f"{side}.repeated": f"{count} where {partners} > 1",
        }
        if keys == ["t"]:
            for kind, clean in (
                ("case", "lower({})"),
                ("spaces", "trim({})"),
                ("leading-zeros", "ltrim({}, '0')"),
            ):
                near = f"exists (from {other} where {clean.format('l.t')} = {clean.format('r.t')})"
                expected[f"{side}.{kind}"] = f"{count} where {partners} = 0 and {near}"
    n = "n" if how in ("semi", "anti") else "n_right"
    sql = f"select l.k, l.t, {'l' if n == 'n' else 'r'}.n from {a} l {how} join {b} r on {on}"
    return Line(f"{python}.select('k', 't', n='{n}')", sql, expected)


def other_line(draw, a, b):
    python, condition = draw.choice(CONDITIONS)
    drops = {"null_drops": f"select count(*) from {a} where ({condition}) is null"}
    failed = f"select count(*) from {a} where t is not null and try_cast(t as bigint) is null"
    return draw.choice(
        [
            Line(
                f"{a}.filter({python})",
                f"select * from {a} where {condition}",
                drops if "<>" in condition or "not in" in condition else {},
            ),
            Line(
                f"{a}.with_columns(n=pl.col('t').cast(pl.Int64, strict=False))",
                f"select k, t, try_cast(t as bigint) as n from {a}",
                {"failed": failed, "nulls_made": failed},
            ),
            Line(
                f"{a}.group_by('k', 't').agg(pl.col('n').max())",
                f"select k, t, max(n) as n from {a} group by k, t",
                {},
            ),
            Line(f"{a}.unique()", f"select distinct * from {a}", {}),
            Line(f"pl.concat([{a}, {b}])", f"select * from {a} union all select * from {b}", {}),
            Line(
                f"{a}.sort('k', 't', 'n', nulls_last=True).slice(2, 9)",
                f"select * from {a} order by k, t, n limit 9 offset 2",
                {},
            ),
        ]
    )


class Plan:
    def __init__(self, seed):
        draw = random.Random(seed)
        self.tables = {f"q{n}": table(draw) for n in range(TABLES)}
        self.lines = {}
        for number in range(TABLES, TABLES + draw.randint(2, 5)):
            a, b = draw.sample([f"q{number - 1}", f"q{draw.randrange(number)}"], 2)
            a, b = (a, b) if (is_a_join := draw.random() < 0.55) else (f"q{number - 1}", b)
            self.lines[f"q{number}"] = (join_line if is_a_join else other_line)(draw, a, b)
        self.duckdb = duckdb.connect(config={"threads": 1})
        for name, rows in self.tables.items():
            self.duckdb.register(name, rows)
        for name, line in self.lines.items():
            self.duckdb.execute(f"create table {name} as {line.sql}")

    def count(self, sql):
        return self.duckdb.sql(sql).fetchall()[0][0]

    def in_the_api(self, pl):
        scope = {"pl": pl, **{name: pl.from_arrow(rows).lazy() for name, rows in self.tables.items()}}
        text = "\n".join(f"{name} = {line.python}" for name, line in self.lines.items())
        exec(compile(text, "<plan>", "exec"), scope)
        return scope[[*self.lines][-1]]

    def in_sql(self):
        text = ",\n".join(f"{name} as ({line.sql})" for name, line in self.lines.items())
        return morselflow.sql(f"with {text}\nselect * from {[*self.lines][-1]}", self.tables)


def counts_of(steps):
    counts = {
        "failed": sum(each.failed for step in steps for each in step.conversions),
        "nulls_made": sum(sum(step.nulls_made.values()) for step in steps),
        "null_drops": sum(each.rows for step in steps for each in step.null_drops),
    }
    for join in (step.join for step in steps if step.join):
        for name, side in (("left", join.left), ("right", join.right)):
            own = side.model_dump() | {
                kind: side.near_misses.get(kind, 0) for kind in ("case", "spaces", "leading-zeros")
            }
            counts |= {f"{name}.{key}": value for key, value in own.items()}
    return counts


@pytest.mark.parametrize("form", ["morselflow", "polars", "sql"])
@pytest.mark.parametrize("seed", SEEDS)
def test_each_count_equals_duckdbs(seed, form):
    plan = Plan(seed)
    with planscope.watch():
        query = plan.in_sql() if form == "sql" else plan.in_the_api({"polars": polars}.get(form, morselflow))
    recording = planscope.record(query, audit=True)
    assert recording.audit.failed == 0
    written = [step for step in recording.steps if step.source.file.startswith(("<plan>", "<sql"))]
    for number, (name, line) in enumerate(plan.lines.items(), 1):
        steps = [step for step in written if step.source.line == number]
        assert steps[-1].rows == plan.count(f"select count(*) from {name}"), line.python
        counts = counts_of(steps)
        expected = {key: plan.count(sql) for key, sql in line.expected.items()}
        assert {key: counts[key] for key in expected} == expected, line.python
