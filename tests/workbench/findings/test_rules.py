"""The rules on queries other than the gallery's: where each fires, and where it keeps quiet."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
import planscope
from planscope.analysis.findings import findings_of
from planscope.capture.morselflow.recorder import plan

ROWS = 20_000
x, g = pl.col("x"), pl.col("g")
SMALL = pl.LazyFrame({"g": list(range(100)), "label": [f"group {n}" for n in range(100)]})


@pytest.fixture(scope="module")
def lf(tmp_path_factory):
    path, ids = tmp_path_factory.mktemp("data") / "facts.parquet", np.arange(ROWS)
    columns = {"id": ids, "g": ids % 100, "x": ids * 7919 % ROWS, "text": ids.astype(str), "y": ids, "z": ids}
    pq.write_table(pa.table(columns), path, row_group_size=ROWS // 5)
    return pl.scan_parquet(path)


def found(query, rule=None, **settings):
    with pl.Config(**settings):
        findings = findings_of(planscope.record(query))
    return [finding for finding in findings if rule in (None, finding.rule)]


def same(frame):
    return frame


@pytest.mark.parametrize(
    ("rule", "words", "build"),
    [
        ("filter-not-pushed", "groups whole", lambda lf: lf.with_columns(s=x.sum().over(g)).filter(g == 1)),
        ("filter-not-pushed", "meant to see", lambda lf: lf.with_columns(s=x.cum_sum()).filter(g == 1)),
        ("filter-not-pushed", "meant to see", lambda lf: lf.with_columns(i=pl.row_index()).filter(g == 1)),
        ("filter-not-pushed", "row by row", lambda lf: lf.map_batches(same, streamable=True).filter(g == 1)),
        ("filter-not-pushed", "strict=False", lambda lf: lf.filter(pl.col("text").cast(pl.Int32) < 50)),
        (
            "filter-not-pushed",
            "before the join",
            lambda lf: lf.join(SMALL, on="g").filter(pl.col("text").cast(pl.Int32) < 50),
        ),
        ("filter-not-pushed", "before the sort", lambda lf: lf.with_columns(s=x.sort()).filter(g == 1)),
        (
            "filter-not-pushed",
            "rows are the same",
            lambda lf: lf.join(SMALL, on="g", how="left").filter(pl.col("text").cast(pl.Int32) < 50),
        ),
        ("full-sort", "Leave this sort out", lambda lf: lf.sort(x).group_by(g).agg(x.sum(), pl.len())),
        ("full-sort", "top_k", lambda lf: lf.sort(x).with_row_index().head(5)),
        ("full-sort", "this is its price", lambda lf: pl.concat([lf] * 5).sort(x)),
        ("repeated-scan", "joined by |", lambda lf: pl.concat([lf.filter(g == 1), lf.filter(g == 2)])),
        ("repeated-scan", "to itself", lambda lf: lf.filter(g < 50).join(lf.filter(x < 900), on="id")),
        ("unpruned-scan", "as it is stored", lambda lf: lf.filter(x * 2 == 10)),
        ("tiny-morsels", "one table", lambda lf: pl.concat([pl.LazyFrame({"n": [n]}) for n in range(60)])),
        ("python-udf", "expressions", lambda lf: lf.filter(x.map_elements(bool, return_dtype=pl.Boolean))),
        ("python-udf", "expressions", lambda lf: lf.sort(x.map_elements(abs, return_dtype=pl.Int64))),
        ("large-build-side", "forcing", lambda lf: lf.join(SMALL, on="g", build_side="force_left")),
        (
            "join-explosion",
            "join_asof",
            lambda lf: lf.join_where(SMALL, g < pl.col("g_right")).select(x.sum()),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_gets_the_advice_that_fits_it(lf, rule, words, build):
    [finding] = found(build(lf), rule)
    assert words in finding.advice


QUIET = {
    "a filter on what a window made": lambda lf: lf.with_columns(s=x.sum().over(g)).filter(pl.col("s") < 0),
    "a filter on a replaced column": lambda lf: lf.with_columns(x.cum_sum()).filter(x < 5),
    "a filter on an aggregate": lambda lf: lf.group_by("id").agg(x.sum()).filter(x < 5),
    "a filter that keeps most rows": lambda lf: lf.with_columns(i=pl.row_index()).filter(g > 1),
    "a filter after a slice": lambda lf: lf.head(15_000).filter(g == 1),
    "a filter that compares both sides": lambda lf: lf.join(SMALL, on="g").filter(
        pl.col("text") == pl.col("label")
    ),
    "a sort whose order picks rows": lambda lf: lf.sort(x).gather_every(100),
    "a sort before first()": lambda lf: lf.sort(x).group_by(g).agg(x.first()),
    "a sort of few rows": lambda lf: SMALL.sort("label").tail(3),
    "one row attached to all": lambda lf: lf.join(SMALL.select(top=g.max()), how="cross"),
    "two scans for two groupings": lambda lf: (
        lf.group_by(g).agg(x.sum()).join(lf.group_by(g="y").agg(x.max()), on="g")
    ),
    "one row to many": lambda lf: SMALL.join(lf, on="g"),
    "a probe side that a slice stopped": lambda lf: (
        pl.concat([SMALL.select(g), lf.select(g)]).join(lf, on="g", maintain_order="left").head(1)
    ),
    "every column wanted": lambda lf: lf.filter(g < 50),
    "every column compared": lambda lf: lf.unique().select(pl.len()),
    "a literal that looks like a call": lambda lf: lf.filter(pl.col("text") != "x.map_elements(f)"),
}


@pytest.mark.parametrize("name", QUIET)
def test_a_sound_query_raises_nothing(lf, name):
    assert found(QUIET[name](lf)) == []


def test_a_plan_shows_that_a_cross_join_s_side_is_one_row(lf):
    for one_row in (lf.head(1), lf.sort(x).head(1), lf.filter(g == 1).head(1), lf.select(x.max() + 1)):
        assert findings_of(plan(SMALL.join(one_row, how="cross"))) == []
    assert [f.rule for f in findings_of(plan(SMALL.join(lf.head(2), how="cross")))] == ["cross-join"]


def test_switching_off_a_rule_of_the_optimizer_shows_as_a_finding(lf):
    query = lf.filter(g == 1).select(x.sum())
    assert found(query) == []
    for disabled, rule in (
        ("predicate_pushdown", "filter-not-pushed"),
        ("projection_pushdown", "unpruned-scan"),
    ):
        [finding] = found(query if rule != "unpruned-scan" else lf.select(x.sum()), disabled_rules=[disabled])
        assert finding.rule == rule
        assert disabled in finding.advice


def test_a_small_morsel_size_is_one_finding(lf):
    [finding] = found(lf.join(lf.select("id", w=x), on="id"), "tiny-morsels", morsel_rows=200)
    assert "morsel_rows" in finding.advice


def test_a_join_that_multiplies_rows_outranks_the_fallback_that_it_feeds(lf):
    twice = pl.concat([SMALL, SMALL])
    recording = planscope.record(lf.join(twice, on="g").select(pl.col("text").rank()))
    explosion, fallback = findings_of(recording)
    assert (explosion.rule, fallback.rule) == ("join-explosion", "in-memory-fallback")
    busy = {node.id: node.metrics.busy_ns for node in recording.nodes}
    assert fallback.node in explosion.burdens
    assert explosion.cost_ns == sum(busy[id] for id in (explosion.node, *explosion.burdens))


def test_a_join_is_not_blamed_for_work_after_its_rows_have_shrunk(lf):
    query = lf.join(pl.concat([SMALL, SMALL]), on="g").group_by("label").len().select(pl.col("len").rank())
    [explosion], [fallback] = (
        [finding for finding in found(query) if finding.rule == rule]
        for rule in ("join-explosion", "in-memory-fallback")
    )
    assert fallback.node not in explosion.burdens


@pytest.mark.parametrize("side", ["force_left", "force_right"])
@pytest.mark.parametrize("as_text", [False, True])
def test_rows_per_key_are_exact_and_no_key_is_recorded(side, as_text):
    random = np.random.default_rng(5)
    left, right = (
        [f"secret{key}" if as_text else int(key) + 777_000_000 for key in random.integers(0, keys, rows)]
        + [None]
        for keys, rows in ((30, 899), (40, 599))
    )
    query = pl.LazyFrame({"k": left, "day": 1}).join(
        pl.LazyFrame({"k": right, "day": 2}), on="k", build_side=side
    )
    with pl.Config(morsel_rows=300):
        recording = planscope.record(query)

    [counts] = (node.traits.repeated_keys for node in recording.nodes if node.kind == "equi-join")
    shared = set(left) & set(right) - {None}
    sides = [[count for key, count in Counter(keys).items() if key in shared] for keys in (left, right)]
    assert (counts.keys, counts.pairs) == (len(shared), recording.result.height)
    assert (counts.rows, counts.most) == (tuple(map(sum, sides)), tuple(map(max, sides)))
    assert "secret" not in recording.model_dump_json()

    [finding] = findings_of(recording)
    assert f"on the left (at most {max(sides[0])})" in finding.evidence
    assert finding.advice.startswith("Is a key column missing from the join? Both inputs also have day.")
    assert "unique() changes the answer" in finding.advice


def test_a_join_that_does_not_multiply_counts_no_keys(lf):
    recording = planscope.record(lf.join(SMALL, on="g"))
    assert [node.traits.repeated_keys for node in recording.nodes if node.kind == "equi-join"] == [None]
