"""What reads a recording loads neither the compiler nor the page's server."""

import subprocess
import sys

import pytest

from planscope.cli.commands import COMMANDS

SLOW_LIBRARIES = {"numba", "llvmlite", "streamlit"}
JOB = """
import polars as pl

print(pl.LazyFrame({"n": [2, 1, 3]}).sort("n").collect(engine="streaming").height)
"""
COMMAND = """
import runpy
runpy.run_module("planscope", run_name="__main__")
"""
LISTING_MODULES = """
import atexit, pathlib, sys
atexit.register(lambda: pathlib.Path("modules.txt").write_text(" ".join(sys.modules)))
"""


def modules_loaded(folder, program, *arguments):
    command = [sys.executable, "-c", LISTING_MODULES + program, *arguments]
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return set((folder / "modules.txt").read_text().split())


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A folder with a recorded job, and what `record` loaded in its own process."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "job.py").write_text(JOB)
    loaded = modules_loaded(folder, COMMAND, "record", "job.py", "-o", "runs")
    (recording,) = (folder / "runs").glob("*.json")
    (folder / "run.json").write_bytes(recording.read_bytes())
    return folder, loaded


def test_recording_a_script(recorded):
    _, loaded = recorded
    assert "planscope.cli" in loaded and not loaded & SLOW_LIBRARIES


@pytest.mark.parametrize(
    "line", ["show runs", "check runs", "diff run.json run.json", "export run.json -o run.html", "fix runs"]
)
def test_a_command_that_reads_recordings(recorded, line):
    loaded = modules_loaded(recorded[0], COMMAND, *line.split())
    assert "planscope.cli" in loaded and not loaded & {*SLOW_LIBRARIES, "pandas"}


def test_loading_a_recording_in_python(recorded):
    loaded = modules_loaded(recorded[0], "import planscope; planscope.load('run.json').findings")
    assert "planscope.api.recording" in loaded and not loaded & SLOW_LIBRARIES


def test_the_help_loads_no_command_and_no_engine(tmp_path):
    loaded = modules_loaded(tmp_path, COMMAND, "--help")
    assert {name for name in loaded if name.startswith("planscope.cli.")} == {"planscope.cli.commands"}
    assert not loaded & {*SLOW_LIBRARIES, "morselflow", "networkx", "numpy", "pyarrow", "pydantic"}


@pytest.mark.parametrize("name", ["ui", "recorder"])
def test_a_command_loads_no_other(tmp_path, name):
    loaded = modules_loaded(tmp_path, COMMAND, name, "--help")
    assert {each for each in COMMANDS if f"planscope.cli.{each}" in loaded} == {name}
    assert not loaded & {*SLOW_LIBRARIES, "pandas", "polars", "sqlglot"}
