"""`planscope diff` on queries and result files, and on the digests of `run --digest`."""

import json
from pathlib import Path

import polars
import pytest

import morselflow
import planscope
from morselflow.nodes.filter import FilterNode

TOTALS = """\
import {engine} as pl
rows = pl.LazyFrame({{"shop": ["a", "b", "a"], "n": [1, 2, {last}]}})
query = rows.group_by("shop").agg(pl.col("n").sum()){end}
"""


def write(name, engine="morselflow", last=3, end=""):
    Path(name).write_text(TOTALS.format(engine=engine, last=last, end=end))


def test_two_queries_are_compared_by_a_guessed_key(command):
    write("a.py")
    write("b.py", "polars")
    write("c.py", last=4, end=".sink_csv('out.csv', lazy=True)")

    same, changed = command("diff a.py b.py"), command("diff a.py c.py")

    assert (same.code, changed.code) == (0, 1)
    assert "The results are the same: 2 rows." in same.out
    assert "1 row changed, by shop: n in 1." in changed.out
    assert changed.out.split()[-3:] == ["a", "4", "5"]
    assert not Path("out.csv").exists()


def test_result_files_are_compared_with_each_other_and_with_sql(command):
    rows = polars.DataFrame({"id": [1, 2], "x": [1.0, 2.0]})
    rows.write_parquet("a.parquet")
    Path("b.csv").write_text("id;x\n2;2,01\n1;1,0\n")
    Path("t.sql").write_text("select * from t")

    [result] = json.loads(command("diff a.parquet b.csv --on id --json").out)["results"]

    assert (result["verdict"], result["changed_columns"]) == ("different", {"x": 1})
    assert command("diff a.parquet b.csv --tolerance 0.01").code == 0
    assert "but for their order" in command("diff a.parquet b.csv --tolerance 0.01 --ordered").out
    assert command("diff t.sql a.parquet --table t=a.parquet").code == 0


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("q.py gone.parquet", 2, "gone.parquet: No such file"),
        ("q.py broken.parquet", 2, "broken.parquet"),
        ("q.py run.json", 2, "run.json is neither a query nor a result file"),
        ("q.py", 2, "Name two queries"),
        ("q.py q.py --on m", 2, 'The key "m" is not a column of A'),
        ("q.py q.py --tolerance 2", 2, "The tolerance"),
        ("a.json b.json --on n", 2, "only --json is for recordings"),
        ("q.py q.py --engines", 2, "--engines takes one query"),
        ("q.py bad.py", 1, "bad.py, line 1"),
    ],
)
def test_bad_input_gets_one_message(command, line, code, message):
    Path("bad.py").write_text("query = nothing\n")
    Path("broken.parquet").write_text("not Parquet")

    ended = command(f"diff {line}")

    assert (ended.code, ended.out) == (code, "")
    assert message in ended.err


@pytest.mark.parametrize("engine", ["morselflow", "polars"])
def test_run_keeps_a_digest_that_diff_compares(command, engine):
    for name, last in (("a", 3), ("b", 3), ("c", 4)):
        write("q.py", engine, last, ".sort('shop').sink_parquet('out.parquet', lazy=True)")
        assert "holds digests" in command(f"run q.py --digest --record {name}.json").err

    assert "out.parquet: the same (2 rows)" in command("diff a.json b.json").out
    assert "out.parquet: different (other values in n)" in command("diff a.json c.json").out
    assert "needs --record" in command("run q.py --digest").err


STEPS = """\
import polars as pl
rows = pl.LazyFrame({"n": [1, 2, 3]})
doubled = rows.with_columns(m=pl.col("n") * 2)
kept = doubled.filter(pl.col("m") > 2)
query = kept.select(pl.col("m").sum())
"""


def test_the_first_step_at_which_an_engine_goes_wrong_is_named(command, monkeypatch):
    Path("steps.py").write_text(STEPS)
    agreeing = command("diff steps.py --engines")
    monkeypatch.setattr(FilterNode, "step", lambda self, frame: [frame.select(self._columns)])

    parting = command("diff steps.py --engines")

    assert (agreeing.code, parting.code) == (0, 1)
    assert agreeing.out == "The results are the same on Polars in memory, Polars streaming, morselflow.\n"
    assert "Polars in memory (A) and morselflow (B) first disagree at filter at steps.py:4." in parting.out
    assert "1 row is only in B." in parting.out


def test_an_error_on_one_engine_is_a_disagreement(monkeypatch):
    query = morselflow.LazyFrame({"n": [1, 2]}).filter(morselflow.col("n") > 1).select(morselflow.len())
    assert planscope.compare_engines(query) is None
    monkeypatch.setattr(FilterNode, "step", lambda self, frame: 1 / 0)

    found = planscope.compare_engines(query)

    assert (found.method, found.comparison) == ("filter", None)
    assert found.remark == "It fails on morselflow: division by zero"
