"""What a column is called changes no finding, no rewrite and no match of nodes, on either engine."""

import ast
import random
import re
from functools import cache
from itertools import cycle, islice

import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow
import planscope
from planscope.analysis.compare import compare
from planscope.fixes import findings_with_fixes
from plantext import printable
from tests.support.fix_programs import as_killed

ROWS = 12_000
PLAIN = {role: f"{role}Q" for role in ("key", "value", "row", "text", "new")}
"""No sentence of a finding has any of these in it, so they can be replaced wherever they stand."""
PLAIN_NAMES = tuple(PLAIN.values())
AWKWARD = [
    *("city, state", "a = b", "keys: x", "slice: offset 0", "how: left", "maintain_order: true"),
    *("paid at once", "streams it", "dynamic_predicate(", "map_batches(f)", ".reverse(", "select", "count"),
    *('say "hi"', "it's", "back\\slash", "two\nlines", "tab\there", 'col("x")', "f(a, b", "]", " ", "größe"),
    *("_sum_1", "{piece}", "class", "x.sum()"),
]
QUERIES = {
    "median by key": "lf.group_by(key).agg(c(value).median().alias(new))",
    "rank": 'lf.with_columns(c(value).rank("min").alias(new))',
    "last distinct": "lf.select(c(text).is_last_distinct().alias(new))",
    "median": "lf.select(c(value).median().alias(new))",
    "unique": 'lf.unique([key, text], keep="last", maintain_order=True)',
    "window, filter": "lf.with_columns(c(value).sum().over(key).alias(new)).filter(c(row) < 9)",
    "filter on a sum": "lf.group_by(row).agg(c(value).sum().alias(new)).filter(c(new) < 9)",
    "sort, group": "lf.sort(value, row).group_by(key, text).agg(c(value).sum())",
    "join": "lf.select(key, value).join(lf.head(300).select(key, row), on=key).select(c(value) + c(row))",
    "two scans": "pl.concat([lf.filter(c(key) == 1), lf.filter(c(value) == 2)])",
    "function": "lf.head(9).select(c(value).map_elements(abs, return_dtype=pl.Int64).alias(new))",
}
EDIT = ".filter(c(value) != 77)"


@pytest.fixture(scope="module")
def observe(tmp_path_factory):
    """What the workbench makes of a query whose columns have the given names."""

    @cache
    def file_with(names):
        row = np.arange(ROWS)
        columns = [row % 100, row * 7919 % ROWS, row, (row % 7).astype(str)]
        path = tmp_path_factory.mktemp("names") / "facts.parquet"
        pq.write_table(pa.table(dict(zip(names, columns, strict=False))), path)
        return path

    @cache
    def observe(pl, query, names):
        table = pl.scan_parquet(file_with(names))
        scope = {"pl": pl, "c": pl.col, **dict(zip(PLAIN, names, strict=True))}
        edited = eval(f"lf{EDIT}", {**scope, "lf": table})
        before, after = (planscope.record(eval(query, {**scope, "lf": lf})) for lf in (table, edited))
        findings = sorted(findings_with_fixes(before), key=lambda finding: (finding.rule, finding.node))
        kinds = {each.kind for each in before.nodes if each.style == "memory-intensive"}
        splits = [
            findings_with_fixes(as_killed(before, kind))[0] for kind in sorted(kinds - {"in-memory-sink"})
        ]
        return {
            "findings": [(each.rule, each.node, each.burdens) for each in findings],
            "sentences": [text for each in findings for text in (each.title, each.advice)],
            "code": [each.rewrite for each in (*findings, *splits)],
            "matches": [(node.a, node.b, node.status) for node in compare(before, after).nodes],
        }

    return observe


def renamed(text, names, show=str):
    new = dict(zip(PLAIN.values(), names, strict=True))
    return re.sub("|".join(new), lambda found: show(new[found[0]]), text)


def syntax_of(code, names=PLAIN_NAMES):
    """The code's tree, with the columns renamed inside its strings."""
    tree = ast.parse(code or "")
    for part in ast.walk(tree):
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            part.value = renamed(part.value, names)
    return ast.unparse(tree)


def namings(query):
    """A comma, phrases of the engines, a quote and a line end; and a seeded draw.

    Over all the queries, every name is drawn.
    """
    shuffled = random.Random(16).sample(AWKWARD, len(AWKWARD))
    start = list(QUERIES).index(query) * len(PLAIN)
    drawn = tuple(islice(cycle(shuffled), start, start + len(PLAIN)))
    return [("city, state", "paid at once", "keys: x", 'say "hi"', "two\nlines"), drawn]


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("pl", [morselflow, polars], ids=lambda module: module.__name__)
def test_awkward_names_change_nothing(observe, pl, query):
    plain = observe(pl, QUERIES[query], PLAIN_NAMES)
    for names in namings(query):
        seen = observe(pl, QUERIES[query], names)
        assert seen["findings"] == plain["findings"], names
        assert seen["sentences"] == [renamed(text, names, printable) for text in plain["sentences"]]
        assert [*map(syntax_of, seen["code"])] == [syntax_of(code, names) for code in plain["code"]]
        assert seen["matches"] == plain["matches"], names


@pytest.mark.parametrize("pl", [morselflow, polars], ids=lambda module: module.__name__)
def test_the_queries_give_findings_and_rewrites_to_compare(observe, pl):
    seen = [observe(pl, query, PLAIN_NAMES) for query in QUERIES.values()]
    rules = {rule for each in seen for rule, *_ in each["findings"]}
    assert rules >= {"in-memory-fallback", "filter-not-pushed", "join-explosion", "python-udf"}
    assert sum(code is not None for each in seen for code in each["code"]) >= 10
