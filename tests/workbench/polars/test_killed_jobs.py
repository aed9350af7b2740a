"""A few of the benchmark's killed jobs, and the estimates that the blame takes from real files."""

from pathlib import Path

import polars as pl
import pytest

from planscope.analysis.findings import findings_of
from planscope.capture.polars.blame.files import size_of
from planscope.capture.polars.blame.sizes import FileSize
from planscope.cli.arguments import recording_with_plan
from tests.benchmarks import culprit_jobs_first, culprit_jobs_second
from tests.support.killed_jobs import make_data, run, run_mended, verdict

CHOSEN = [
    job
    for job in (*culprit_jobs_first.JOBS, *culprit_jobs_second.JOBS)
    if job.name
    in (
        "huge lists, then a group-by",
        "1,500 chained steps on one row",
        "a plan that doubles twelve times",
        "SIGTERM with no limit",
        "a join that samples, with one side unread",
    )
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("killed")
    make_data(folder, CHOSEN)
    return folder


@pytest.mark.parametrize("job", CHOSEN, ids=lambda job: job.name)
def test_the_cause_is_named_and_its_advice_fits_under_the_same_limit(job, data, tmp_path):
    code, recording = run(job.script, job.limit, data, tmp_path / "killed")
    assert code > 128 and verdict(job, recording) == "right"
    if job.mended:
        assert run_mended(job, recording, data, tmp_path / "mended") == 0


def test_a_kill_in_planning_is_printed_with_the_query_s_line(record):
    [job] = (job for job in CHOSEN if job.name == "1,500 chained steps on one row")
    ended = record("import polars as pl; c = pl.col" + job.script, "--max-memory", "200MB")
    assert "out-of-memory  in the query at job.py:5" in ended.err
    assert "The planning of the query was probably filling memory" in ended.err
    [file] = Path("runs").iterdir()
    assert [finding.node for finding in findings_of(recording_with_plan(file))] == [None]


def test_a_parquet_footer_gives_widths_and_bounds(tmp_path):
    number = pl.int_range(3_000)
    frame = pl.select(
        small=number % 7, text=number.cast(pl.String).str.pad_start(200), pair=pl.concat_list(number, 1)
    )
    frame.write_parquet(file := tmp_path / "table.parquet", row_group_size=1_000)
    size = size_of(file, "parquet")
    assert (size.rows, size.largest_row_group) == (3_000, 1_000)
    small, text, pair = size.columns.values()
    assert (small.bytes, small.distinct, small.is_fixed) == (8, 7, True)
    assert 216 <= text.bytes <= 230 and (text.distinct, text.is_fixed) == (None, False)
    assert (pair.bytes, pair.distinct, pair.is_fixed) == (16, None, False)


def test_a_file_that_cannot_be_measured_is_no_error(tmp_path):
    (file := tmp_path / "broken.parquet").write_text("not Parquet")
    assert size_of(file, "parquet") == FileSize(11)
    assert size_of(tmp_path, "parquet") is size_of(tmp_path / "gone", "csv") is None
