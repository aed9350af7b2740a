import os
import pty
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet
import pygraphviz
import pytest

import planscope
from tests.workbench.cli.conftest import QUERY
from tests.workbench.runs import AWKWARD_QUERY, ENDLESS_QUERY, FAILING_QUERY
from tests.workbench.serving import PLANSCOPE


def test_run_prints_the_result_and_the_plan_with_metrics(command):
    code, out, err = command("run tpch/q04 --scale 0.01 --threads 1")
    assert (code, err) == (0, "")
    assert out.index("1-URGENT") < out.index("rows out") < out.index("semi-join")
    assert "on 1 thread\n" in out


def test_run_records_with_the_settings_given(command):
    assert command("run tpch/q06 --scale 0.01 --threads 3 --morsel-rows 5000 --record run.json").code == 0
    recording = planscope.load("run.json")
    assert (recording.name, recording.tpch_scale) == ("tpch/q06", 0.01)
    assert (recording.engine.threads, recording.engine.morsel_rows) == (3, 5000)


@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("out.parquet", pyarrow.parquet.read_table),
        ("out.csv", pyarrow.csv.read_csv),
        ("out.arrow", pyarrow.feather.read_table),
    ],
)
def test_run_writes_the_result(command, file, read):
    assert command(f"run q.py -o {file}").code == 0
    assert read(file).to_pydict() == {"n": [1, 2, 3]}


def test_a_list_of_queries_prints_each_result_but_has_no_one_file(command):
    Path("q.py").write_text(QUERY + 'query = [query, pl.LazyFrame({"second": [1]})]')
    assert "second" in command("run q.py").out
    code, _, err = command("run q.py -o out.csv")
    assert (code, Path("out.csv").exists()) == (2, False)
    assert "a list of 2" in err


def test_plan_does_not_run_the_query(command):
    Path("q.py").write_text(FAILING_QUERY)
    code, out, _ = command("plan q.py")
    assert code == 0
    assert "in-memory-sink" in out


@pytest.mark.parametrize("line", ["plan q.py", "export run.json"])
def test_a_plan_is_written_in_each_format(command, line):
    command("run q.py --record run.json")
    for ending in ("dot", "svg", "png"):
        assert command(f"{line} -o plan.{ending}") == (0, "", "")
    assert len(pygraphviz.AGraph("plan.dot")) == len(planscope.load("run.json").nodes)
    assert ">in&#45;memory&#45;sink</text>" in Path("plan.svg").read_text()
    assert Path("plan.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["run", "plan"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('query = query.select("m")', '"m"'),
        ('query = query.select(pl.col("n").str.contains("a"))', "Int64"),
        ('query = pl.scan_parquet("gone.parquet")', "gone.parquet"),
        ("query = = 1", "SyntaxError"),
    ],
)
def test_a_mistake_in_the_query_is_one_message_with_its_line(command, name, line, cause):
    Path("q.py").write_text(QUERY + line)
    code, out, err = command(f"{name} q.py")
    assert (code, out) == (1, "")
    first, place = err.splitlines()
    assert cause in first
    assert place == f"  at q.py, line 3: {line}"


def test_a_failed_run_saves_its_recording_and_spares_the_earlier_result(command):
    Path("q.py").write_text(FAILING_QUERY)
    Path("out.csv").write_text("earlier")
    assert command("run q.py -o out.csv --record run.json").code == 1
    assert planscope.load("run.json").outcome.status == "error"
    assert Path("out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run gone.py", "gone.py: No such file"),
        ("run tpch/q23", "neither a .py file nor a name in the gallery"),
        ("run q.py --threads 0", "threads must be"),
        ("run q.py --morsel-rows -5", "morsel_rows must be"),
        ("run q.py --memory-limit lots", "must be a size"),
        ("run q.py --scale 1", "q.py does not read"),
        ("run tpch/q01 --scale 0", "scale must be"),
        ("run q.py -o out.xlsx", "must end in .parquet"),
        ("run q.py --record q.py", "must end in .json"),
        ("plan q.py -o gone/plan.svg", "no folder gone"),
        ("export q.py -o plan.svg", "q.py is not a recording"),
        ("export gone.json -o plan.svg", "gone.json: No such file"),
        ("ui gone.json", "gone.json: No such file"),
    ],
)
def test_wrong_usage_is_one_line_and_code_2(command, line, message):
    code, out, err = command(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_port_in_use_is_reported(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = command(f"--no-browser --port {taken.getsockname()[1]}")
    assert code == 2
    assert "Cannot listen on port" in err


def test_names_and_values_cannot_steer_the_terminal(command):
    Path("q.py").write_text(AWKWARD_QUERY)
    code, out, _ = command("run q.py")
    assert code == 0
    assert "<img src=x" in out
    assert "\x1b" not in out


def test_long_work_shows_progress_on_a_terminal(tmp_path):
    # The query waits until the test has seen the bar.
    (tmp_path / "slow.py").write_text("input()\n" + QUERY)
    reader, writer = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": writer}
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([PLANSCOPE, "run", "slow.py"], cwd=tmp_path, env=environment, **pipes) as process:
        os.close(writer)
        with os.fdopen(reader, "rb", buffering=0) as terminal:
            seen = b""
            while b"Reading slow.py" not in seen:
                seen += terminal.read(4096)
            process.stdin.write(b"\n")
            process.stdin.flush()
            with suppress(OSError):  # A terminal reports its end as an error.
                terminal.readall()
        assert b"Reading" not in process.stdout.read()
    assert process.returncode == 0


def test_ctrl_c_cancels_the_run_and_keeps_its_recording(tmp_path):
    (tmp_path / "q.py").write_text(ENDLESS_QUERY)
    arguments = [PLANSCOPE, "run", "q.py", "--record", "run.json"]
    environment = {**os.environ, "MORSELFLOW_VERBOSE": "1"}
    with subprocess.Popen(
        arguments, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stderr.readline()  # The engine has started.
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("Error: The query was cancelled.\n")
    assert process.returncode == 130
    assert planscope.load(tmp_path / "run.json").outcome.status == "cancelled"
