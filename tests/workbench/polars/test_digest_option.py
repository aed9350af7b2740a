"""`record --digest` on a Polars job, in this Python and in one that has only an older Polars."""

import pytest

from planscope.analysis.digests import result_changes
from planscope.recording.redaction import redacted

JOB = """\
import io, sys
import polars as pl

rows = pl.LazyFrame({"id": range(6), "shop": list("ababab"), "x": [0.1, 0.2, 0.3, 0.4, 0.5, None]})
rows = rows.with_columns(day=pl.date(2024, 1, 1), price=pl.col("id").cast(pl.Decimal(9, 2)))
if "changed" in sys.argv:
    rows = rows.with_columns(pl.col("x") + (pl.col("id") == 2) / 1e6)
if "noisy" in sys.argv:
    rows = rows.reverse().with_columns(pl.col("x") * 3 / 3 + 0.7 - 0.7)
rows.group_by("shop").agg(pl.col("x").sum(), all=pl.col("x").sort()).collect()
rows.sink_parquet("out.parquet")
rows.sink_csv(path="out.csv.gz", compression="gzip", separator=";", decimal_comma=True)
pl.collect_all([rows.sink_ndjson("out.ndjson", lazy=True), rows.select("x")])
rows.sink_ipc(pl.PartitionBy("parts", key="shop", include_key=False), mkdir=True)
rows.sink_batches(lambda batch: None, engine="streaming")
rows.sink_parquet(io.BytesIO())
"""
QUERIES = 7


def test_each_result_is_told_from_a_changed_one_and_not_from_a_noisy_one(record, python):
    for arguments in ([], ["noisy"], ["changed"]):
        done = record(JOB, "--digest", "--streaming", "--python", python, "--", *arguments)
        assert done.code == 0, done.err
    first, noisy, changed = (done.recordings[start : start + QUERIES] for start in (0, QUERIES, 2 * QUERIES))

    def changes(runs):
        return [each for a, b in zip(first, runs, strict=True) for each in result_changes(a, b)]

    names = ["Result", "out.parquet", "out.csv.gz", "out.ndjson", "Result 2", "parts", "Result", "Result"]
    assert [change.name for change in changes(noisy)] == names
    assert {change.verdict for change in changes(noisy)[:-1]} <= {"same", "reordered"}
    assert changes(noisy)[1].verdict == "reordered"
    assert [change.verdict for change in changes(changed)] == ["different"] * 7 + ["unknown"]
    assert "not written to a file" in changes(changed)[-1].reason
    assert "digests" in done.err


@pytest.mark.parametrize("engine", ["polars", "morselflow"])
def test_digests_are_data_and_are_kept_only_on_request(record, engine):
    job = f"import {engine} as pl\npl.LazyFrame(dict(n=[1, 2])).sink_csv('out.csv')\n"
    record(job)
    plain, digested = record(job, "--digest").recordings

    assert (plain.digests, plain.holds_data) == (None, False)
    assert ([(each.target, each.rows) for each in digested.digests], digested.holds_data) == (
        [("out.csv", 2)],
        True,
    )
    assert (redacted(digested).digests, redacted(digested).holds_data) == (None, False)
    assert result_changes(plain, digested)[0].reason == "A was recorded without a digest"


def test_a_failing_job_fails_as_it_would_have(record):
    job = "import polars as pl\npl.LazyFrame(dict(n=['a'])).cast(pl.Int8).collect()\n"

    done = record(job, "--digest")

    assert done.code == 1
    assert "digests/" not in done.err and "contextlib" not in done.err
    assert (done.recordings[0].outcome.status, done.recordings[0].digests) == ("error", None)
