"""Polars jobs that are killed for memory finish under the same limit after `fix --write` alone."""

import json
import subprocess
from pathlib import Path

import polars as pl
import pytest

from tests.workbench.serving import PLANSCOPE

LIMIT = ("--max-memory", "300MB")
JOBS = {
    "sort": 'events.sort("user", "at", descending=[True, False]).sink_parquet("out.parquet")',
    "groups": """\
def joined(lf, key):
    return lf.group_by(key).agg(pl.col("note").sort().str.join(",").hash(), pl.col("at").median())

joined(events, "user").sink_parquet("out.parquet")
""",
    "window": """\
shares = events.with_columns(share=pl.col("at") / pl.col("at").sum().over("region"))
shares.sink_parquet("out.parquet")
""",
}


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    file, at = tmp_path_factory.mktemp("events") / "events.parquet", pl.col("at")
    rows = pl.LazyFrame().select(at=pl.int_range(400_000))
    note = at.cast(pl.String).str.pad_start(700, "x")
    rows.with_columns(user=at.hash(1) % 20_000, region=at % 3, note=note).sink_parquet(
        file, row_group_size=2_000
    )
    return file


def planscope(*arguments):
    return subprocess.run([PLANSCOPE, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("name", JOBS)
def test_it_finishes_with_the_result_of_an_unlimited_run(name, events):
    Path("job.py").write_text(
        f"import polars as pl\nevents = pl.scan_parquet({str(events)!r})\n{JOBS[name]}\n"
    )
    assert planscope("record", "job.py", "-o", "unlimited", "--digest").returncode == 0
    assert planscope("record", "job.py", "-o", "killed", *LIMIT).returncode == 137

    fixed = planscope("fix", "killed", "--write")
    assert "Changed job.py" in fixed.stderr
    if name == "sort":  # Its rows are wide, so a row group of the usual size would hardly fit.
        assert '"out.parquet", row_group_size=1_000' in Path("job.py").read_text()
    again = planscope("record", "job.py", "-o", "fixed", "--digest", *LIMIT)
    assert again.returncode == 0, again.stderr
    assert not [*Path().glob(".pieces-*")]

    queries = json.loads(planscope("diff", "unlimited", "fixed", "--json").stdout)["queries"]
    assert [each["same_result"] for each in queries if each["before"]] == [True]
