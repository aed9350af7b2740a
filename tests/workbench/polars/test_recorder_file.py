"""The file that `planscope recorder` writes, and the folder that it leaves."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from datetime import date
from importlib.metadata import distributions
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from planscope.analysis.findings import findings_of
from planscope.app.folders import RunFolder
from planscope.capture.folders import listed_runs, loaded
from planscope.capture.polars.blame import files
from planscope.capture.portable import footers
from planscope.capture.portable.bundle import recorder_file
from planscope.cli import main
from planscope.recording.reading import RecordingError

MARTS = """\
import polars as pl

def with_promos(orders, promos):
    return orders.join(promos, on="product")

def typical(lines):
    return (
        lines.filter(pl.col("product").is_in([1, 2, 3]))
        .group_by("product")
        .agg(pl.col("amount").rank().max())
    )
"""
JOB = """\
import sys
import polars as pl
import marts

orders, promos = pl.scan_parquet("orders.parquet"), pl.scan_parquet("promos.parquet")
marts.with_promos(orders, promos).sink_parquet("lines.parquet")
typical = marts.typical(pl.scan_parquet("lines.parquet")).collect(engine="streaming")
orders.select(pl.col("amount").rank()).collect(engine="streaming")  # planscope: ignore
print(typical.height, sys.argv[1:])
print("a warning", file=sys.stderr)
sys.exit(3)
"""
DYING = """\
import os, signal, time
import polars as pl

def die(batch):
    time.sleep(0.5)
    {}

pl.scan_parquet("promos.parquet").sort("product").collect(engine="streaming")
orders = pl.scan_parquet("orders.parquet").sort("amount")
orders.map_batches(die).collect(engine="streaming")
"""


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """An environment that has Polars and nothing else."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    for each in (each for each in distributions() if each.name.startswith("polars")):
        for top in {file.parts[0] for file in each.files}:
            (packages / top).symlink_to(each.locate_file(top))
    return folder / "bin" / "python"


def set_up(server, script):
    server.mkdir(exist_ok=True)
    (server / "recorder.pyz").write_bytes(recorder_file())
    (server / "job.py").write_text(script)
    (server / "marts.py").write_text(MARTS)
    numbers = pl.int_range(20_000)
    orders = pl.select(product=numbers % 10, amount=numbers, email=pl.format("buyer{}@example.org", numbers))
    orders.write_parquet(server / "orders.parquet")
    pl.select(product=pl.int_range(100) % 10).write_parquet(server / "promos.parquet")


def run_on(server, python, *arguments):
    program = Path(python, "bin", "python") if Path(python).is_dir() else python
    command = [program, "recorder.pyz", "job.py", "-o", "runs", *arguments]
    return subprocess.run(command, cwd=server, capture_output=True, text=True, timeout=120)


def recordings_in(folder):
    return [query.recording for query in loaded(listed_runs(folder)[-1]).queries]


@pytest.fixture
def planscope_command(monkeypatch, capfd):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["planscope", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capfd.readouterr()

    return run


@pytest.fixture(scope="module")
def ran(tmp_path_factory, bare_python):
    """The job's process, its journal, and the place of a server whose files are gone."""
    server = tmp_path_factory.mktemp("server")
    set_up(server, JOB)
    process = run_on(server, bare_python, "--", "-o", "mine")
    [journal] = (server / "runs").iterdir()
    text = journal.read_text()
    shutil.rmtree(server)
    return process, text, server


@pytest.fixture
def folder(ran, tmp_path):
    (tmp_path / "copied").mkdir()
    (tmp_path / "copied" / "run.journal").write_text(ran[1])
    (tmp_path / "copied" / "._run.journal").write_bytes(b"\0\5\x16\7Mac OS X\n")
    return tmp_path / "copied"


def test_the_job_keeps_its_arguments_output_and_exit_code(ran):
    process = ran[0]
    assert (process.returncode, process.stdout, process.stderr) == (3, "3 ['-o', 'mine']\n", "a warning\n")


def test_its_recordings_are_those_of_the_record_command(
    ran, folder, bare_python, planscope_command, monkeypatch
):
    def what_is_fixed(recording):
        nodes = [(node.op, node.source, node.metrics.rows_out) for node in recording.nodes]
        findings = sorted((each.rule, each.node, each.title) for each in findings_of(recording))
        return recording.name, nodes, findings, recording.steps, recording.code, recording.file_digests

    from_afar, server = recordings_in(folder), ran[2]
    set_up(server, JOB)
    monkeypatch.chdir(server)
    planscope_command("record", "job.py", "-o", "here", "--python", bare_python)
    assert list(map(what_is_fixed, from_afar)) == list(map(what_is_fixed, recordings_in(server / "here")))
    places = [[(each.rule, each.source.line) for each in findings_of(recording)] for recording in from_afar]
    assert places == [[("join-explosion", 4)], [("in-memory-fallback", 9)], [("in-memory-fallback", 8)]]
    assert [ignore.line for ignore in from_afar[-1].ignores] == [8]
    assert all(recording.phases and recording.memory[-1].rss > 10**7 for recording in from_afar)
    assert from_afar[-1].job.end.code == 3


def test_every_command_opens_the_folder(folder, planscope_command):
    for command in (["show"], ["check"], ["fix"], ["diff", folder]):
        for file in folder.glob("*.json"):
            file.unlink()
        _, out, err = planscope_command(*command, folder)
        assert "job.py" in out + err or "marts.py" in out + err, command
        assert len(list(folder.glob("*.json"))) == 3


def test_the_journal_has_no_rows_and_says_what_it_has(ran):
    assert "example.org" not in ran[1]
    assert "each source file" in json.loads(ran[1].partition("\n")[0])["notice"]


def test_a_journal_that_grows_is_followed_and_no_query_is_written_twice(ran, folder):
    shown = RunFolder(folder)
    (folder / "run.journal").write_text(ran[1][: ran[1].index('"event": "ended"')])
    assert [query.status for query in shown.listing().runs[0].queries] == ["incomplete"]
    (folder / "run.journal").write_text(ran[1])
    assert [query.status for query in shown.listing().runs[0].queries] == ["ok"] * 3
    assert [file.name[:4] for file in sorted(folder.glob("*.json"))] == ["0001", "0002", "0003"]


def test_a_journal_reads_and_writes_no_file_of_its_choosing(ran, folder, tmp_path):
    private = tmp_path / "private.py"
    private.write_text("password = 'hunter2'\n" * 20)
    lines = [line for line in ran[1].splitlines(True) if not line.startswith('{"code"')]
    text = "".join(lines).replace(str(ran[2] / "marts.py"), str(private))
    (folder / "run.journal").write_text(text)
    (folder / "0001-job-line6.json").symlink_to(tmp_path / "elsewhere")
    assert len(recordings_in(folder)) == 3
    saved = "".join(file.read_text() for file in folder.glob("*.json") if file.exists())
    assert "private.py" in saved and "hunter2" not in saved
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 9', "not a journal that this planscope reads"),
        ('{"format"', "hello", "damaged at line 1"),
        ('"parts": [{', '"parts": [7, {', "damaged at line"),
        ('"builder": ', '"other": ', "damaged at query 1"),
    ],
)
def test_a_damaged_journal_gets_one_message(ran, folder, old, new, message):
    (folder / "run.journal").write_text(ran[1].replace(old, new))
    with pytest.raises(RecordingError, match=message):
        listed_runs(folder)


def test_the_journal_itself_points_to_its_folder(folder, planscope_command):
    code, _, err = planscope_command("show", folder / "run.journal")
    assert code == 2 and "Name the folder" in err


def test_a_killed_job_is_blamed_with_the_sizes_of_files_that_stayed_behind(tmp_path, python):
    server = tmp_path / "server"
    set_up(server, DYING.format("hog = b'x' * 400_000_000; time.sleep(60)"))
    assert run_on(server, python, "--max-memory", "300MB").returncode == -signal.SIGKILL
    (server / "orders.parquet").unlink()
    first, killed = recordings_in(server / "runs")
    assert (first.outcome.status, killed.outcome.status) == ("ok", "killed")
    assert killed.outcome.memory_allowed == 300_000_000 and killed.outcome.suspects
    assert [node.quantities.file_rows for node in killed.nodes if node.quantities.file_rows] == [20_000]


def test_the_job_outlives_the_recorder_and_so_does_what_was_recorded(tmp_path, bare_python):
    set_up(tmp_path, DYING.format("os.kill(os.getppid(), signal.SIGKILL); return batch") + "print('done')")
    assert run_on(tmp_path, bare_python).stdout == "done\n"
    first, last = recordings_in(tmp_path / "runs")
    assert (first.outcome.status, last.outcome.status) == ("ok", "incomplete")
    assert {9, 10} <= {node.source.line for node in last.nodes if node.source} and last.memory


def test_a_job_that_clears_the_folder_keeps_its_journal(tmp_path, bare_python):
    set_up(tmp_path, DYING.format("__import__('shutil').rmtree('runs'); return batch"))
    assert run_on(tmp_path, bare_python).returncode == 0
    assert len(recordings_in(tmp_path / "runs")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--audit"], "unrecognized arguments"),
        (["--max-memory", "lots"], "must be a size"),
        (["-o", "job.py"], "cannot write to the folder 'job.py'"),
    ],
)
def test_a_wrong_command_line_starts_no_job(tmp_path, bare_python, arguments, message):
    set_up(tmp_path, "print('started')")
    process = run_on(tmp_path, bare_python, *arguments)
    assert (process.returncode, process.stdout) == (2, "") and message in process.stderr


def test_the_file_loads_nothing_that_can_reach_a_network(tmp_path, bare_python):
    (tmp_path / "recorder.pyz").write_bytes(recorder_file())
    probe = "import sys, planscope.capture.portable.command, planscope.capture.tap.child; print(*sys.modules)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "recorder.pyz")}
    modules = subprocess.check_output([bare_python, "-c", probe], env=environment, text=True).split()
    assert "planscope.capture.tap.watch" in modules and "_socket" not in modules


def test_footers_give_the_sizes_that_arrow_gives(tmp_path):
    rows = range(-300, 500)
    table = pa.table(
        {
            "whole": rows,
            "unsigned": pa.array([2**63 + row for row in rows], pa.uint64()),
            "day": [date(2026, 1, 1 + row % 28) for row in rows],
            "flag": [row % 2 == 0 for row in rows],
            "text": [str(row) for row in rows],
            "nested": [{"list": [row, row], "real": row / 2} for row in rows],
            "nothing": pa.nulls(len(rows), pa.int32()),
        }
    )
    pq.write_table(table, tmp_path / "arrow", row_group_size=10)
    pq.write_table(table, tmp_path / "no-statistics", write_statistics=False)
    pq.write_table(table[:0], tmp_path / "empty")
    pl.from_arrow(table).write_parquet(tmp_path / "polars", row_group_size=100)
    (tmp_path / "noise").write_bytes(random.Random(1).randbytes(500) + b"\x90\x01\0\0PAR1")
    (tmp_path / "short").write_bytes(b"a,b")
    for file in (*tmp_path.iterdir(), Path("missing")):
        expected = files.size_of(file, "csv" if file.name == "noise" else "parquet")
        assert footers.size_of(file) == expected, file.name
    assert footers.size_of(tmp_path / "polars").columns["whole"].distinct == 800
