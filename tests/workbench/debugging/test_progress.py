"""The share scanned counts the rows that have gone on, and not those that were read ahead."""

import pytest

import morselflow as pl
import planscope

ROWS = 1_000


@pytest.fixture(params=["parquet", "csv"])
def scan(request, tmp_path):
    """Of a file so small that it is all read ahead before its first morsel is sent."""
    path = tmp_path / f"numbers.{request.param}"
    getattr(pl.DataFrame({"n": range(ROWS)}), f"write_{request.param}")(path)
    return getattr(pl, f"scan_{request.param}")(path)


def shares_at_each_morsel(query):
    """The share scanned whenever the scan has sent a morsel."""
    with pl.Config(threads=1, lanes=1, morsel_rows=100), planscope.debug(query) as run:
        [scan] = [node.id for node in run.snapshot().nodes if node.kind.startswith("multi-scan")]
        [pipe] = [pipe.id for pipe in run.snapshot().pipes if pipe.sender == scan]
        run.break_on(rows=pl.col("n") >= 0, pipe=pipe)
        return [run._debugger.progress() for _ in iter(run.resume, None)]


def test_it_grows_with_each_morsel_that_is_sent(scan):
    assert shares_at_each_morsel(scan) == pytest.approx([tenths / 10 for tenths in range(1, 11)])


def test_rows_that_a_filter_drops_count_as_scanned(scan):
    assert shares_at_each_morsel(scan.filter(pl.col("n") % 2 == 0)) == pytest.approx([0.2, 0.4, 0.6, 0.8, 1])


def test_of_a_slice_only_its_own_rows_count(scan):
    assert shares_at_each_morsel(scan.slice(600, 400)) == pytest.approx([0.25, 0.5, 0.75, 1])
