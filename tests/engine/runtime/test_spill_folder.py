import subprocess
import sys

import pytest

import morselflow as pl
from morselflow.exceptions import ComputeError

SPILLS_AND_WAITS = """
import sys, morselflow as pl

def wait(batch):
    print("spilled", flush=True)
    sys.stdin.read()

with pl.Config(memory_limit=1, morsel_rows=10, spill_dir=sys.argv[1]):
    rows = pl.LazyFrame({"a": range(300)}).sort("a", descending=True)
    pl.collect_all([rows.sink_batches(wait, lazy=True), rows.sink_parquet(sys.argv[2], lazy=True)])
"""


def run_any_query(spill):
    with pl.Config(spill_dir=spill):
        pl.LazyFrame({"a": [1]}).collect()


def test_a_folder_is_private_and_is_cleared_only_once_its_process_is_dead(tmp_path):
    spill, target = tmp_path / "spill", tmp_path / "out.parquet"
    target.write_text("older")
    command = [sys.executable, "-c", SPILLS_AND_WAITS, spill, target]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "spilled\n"
            [folder] = [path for path in spill.iterdir() if path.is_dir()]
            assert folder.stat().st_mode & 0o777 == 0o700
            (spill / "morselflow-spill-notes").mkdir()
            run_any_query(spill)
            assert list(folder.glob("*.arrow"))
        finally:
            child.kill()
    assert folder.exists() and target.read_text() == "older"
    run_any_query(spill)
    assert [path.name for path in spill.iterdir()] == ["morselflow-spill-notes"]


def test_a_folder_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MORSELFLOW_SPILL_DIR", str(tmp_path / "file" / "spill"))
    monkeypatch.setenv("MORSELFLOW_MEMORY_LIMIT", "1B")
    with pytest.raises(ComputeError, match=r'cannot spill to ".*file/spill": Not a directory.*spill_dir'):
        pl.LazyFrame({"a": [2, 1]}).sort("a").collect()
