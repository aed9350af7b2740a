import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import planscope_gallery as gallery
from planscope_gallery import data, generate

TINY = 0.001


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(data, "user_cache_path", lambda name: tmp_path)
    return tmp_path / "tpch"


def folders(cache):
    return sorted(path.name for path in cache.iterdir() if path.is_dir())


def test_data_is_made_once_and_made_again_if_a_table_is_lost(cache):
    with gallery.dataset(TINY):
        orders = gallery.tpch_path("orders")
        assert pq.read_metadata(orders).num_rows == 1500
        made = orders.stat().st_mtime_ns
        assert gallery.tpch_path("orders").stat().st_mtime_ns == made
        orders.unlink()
        assert pq.read_metadata(gallery.tpch_path("orders")).num_rows == 1500


def test_floats_are_the_nearest_to_the_decimals_in_the_same_row_groups():
    with gallery.dataset():
        decimals = pq.ParquetFile(gallery.tpch_path("lineitem"))
    with gallery.dataset(floats=True):
        floats = pq.ParquetFile(gallery.tpch_path("lineitem"))

    def groups(file):
        parts = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        return [(part.num_rows, part.column(0).compression) for part in parts]

    def prices(file):
        return file.read_row_group(0)["l_extendedprice"].to_pylist()

    assert len(groups(decimals)) > 1
    assert groups(floats) == groups(decimals)
    assert prices(floats) == [float(price) for price in prices(decimals)]


def test_an_interruption_leaves_nothing_that_passes_for_data(cache):
    def interrupt(activity, share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), gallery.dataset(1, report=interrupt):
        gallery.tpch_path("orders")
    assert folders(cache) == []


def test_the_draft_of_a_killed_process_is_swept_away(cache):
    (cache / f"scale-{TINY}.draft-abc").mkdir(parents=True)
    with gallery.dataset(TINY):
        gallery.tpch_path("nation")
    assert folders(cache) == [f"scale-{TINY}"]


def test_two_processes_may_ask_at_once(tmp_path):
    script = f"""
import pathlib, sys, pyarrow.parquet as pq, planscope_gallery as gallery
gallery.data.user_cache_path = lambda name: pathlib.Path(sys.argv[1])
with gallery.dataset({TINY}):
    print(pq.read_table(gallery.tpch_path("orders")).num_rows)
"""
    command = [sys.executable, "-c", script, tmp_path]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [process.communicate()[0] for process in both] == ["1500\n"] * 2
    assert folders(tmp_path / "tpch") == [f"scale-{TINY}"]


def test_data_that_would_not_fit_is_refused_before_it_is_made(cache, monkeypatch):
    monkeypatch.setattr(generate, "_BYTES_AT_SCALE_ONE", 1e18)
    with pytest.raises(gallery.DataError, match="GB free"), gallery.dataset(1):
        gallery.tpch_path("orders")


@pytest.mark.parametrize("scale", [0, -1, 1e-9, 101, float("nan"), float("inf")])
def test_a_scale_out_of_range_is_refused(scale):
    with pytest.raises(gallery.DataError, match="scale must be from"), gallery.dataset(scale):
        pass


def test_an_unknown_table_is_refused_with_the_known_ones():
    with pytest.raises(gallery.DataError, match=r"no table 'order'.*orders"):
        gallery.tpch_path("order")


def test_the_choice_of_data_ends_with_its_block():
    before = gallery.tpch_scale()
    with gallery.dataset(2):
        assert gallery.tpch_scale() == 2
    assert gallery.tpch_scale() == before
