"""Settings, and the variables that make the engine talk."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pygraphviz
import pytest

import morselflow as pl
from morselflow.config import current_settings
from morselflow.exceptions import ComputeError, ConfigError

NASTY = 'size 5" \\N <b>&amp;\n' + "x" * 30_000


@pytest.mark.parametrize("prefix", ["MORSELFLOW", "POLARS"])
def test_either_variable_writes_dot_that_graphviz_parses(prefix, tmp_path, monkeypatch):
    monkeypatch.setenv(f"{prefix}_VISUALIZE_PHYSICAL_PLAN", str(tmp_path / "plan.dot"))
    frame = pl.LazyFrame({NASTY: [1, 2, 1]})
    frame.unique(keep="last", maintain_order=True).select(pl.col(NASTY) + 1).collect()

    graph = pygraphviz.AGraph(str(tmp_path / "plan.dot"))
    assert [(node.attr["label"].split("\\n")[0], node.attr["fillcolor"]) for node in graph.nodes()] == [
        ("in-memory-source", "0.16 0.3 1.0"),
        ("in-memory-map", "0.0 0.3 1.0"),
        ("select", ""),
        ("in-memory-sink", "0.16 0.3 1.0"),
    ]
    assert graph.edges() == [("n1", "n2"), ("n2", "n3"), ("n3", "n4")]
    svg = graph.draw(format="svg", prog="dot").decode()
    assert "size 5&quot; \\N &lt;b&gt;&amp;amp;\\nxxx" in svg
    assert "keep: last" in svg and "Legend" in svg


def test_a_dot_path_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("MORSELFLOW_VISUALIZE_PHYSICAL_PLAN", str(tmp_path / "absent" / "plan.dot"))
    with pytest.raises(ComputeError, match=r"absent.plan\.dot"):
        pl.LazyFrame({"a": [1]}).collect()


def test_the_verbose_log_gives_updates_and_phases_with_ids(monkeypatch, capsys):
    pl.LazyFrame({"a": [1]}).collect()
    assert capsys.readouterr().err == ""
    monkeypatch.setenv("MORSELFLOW_VERBOSE", "1")
    pl.LazyFrame({"a": [1]}).collect()
    lines = [
        line.removeprefix("morselflow: ").split(" (took")[0] for line in capsys.readouterr().err.splitlines()
    ]
    assert lines[:7] == [
        "updating graph state",
        "updating n2 in-memory-sink, before: [Blocked] [], after: [Ready] [], collecting",
        "updating n1 in-memory-source, before: [] [Ready], after: [] [Ready], emitting",
        "updating n2 in-memory-sink, before: [Ready] [], after: [Ready] [], collecting",
        "phase 1: running n1 in-memory-source",
        "phase 1: running n2 in-memory-sink (pipeline blocker)",
        "done running phase 1",
    ]
    assert lines[-1] == "nothing is left to run"


def test_config_wins_over_the_environment_and_nests(monkeypatch):
    monkeypatch.setenv("MORSELFLOW_THREADS", "5")
    monkeypatch.setenv("MORSELFLOW_MORSEL_ROWS", "7")
    with pl.Config(threads=3), pl.Config(morsel_rows=9):
        inner = current_settings()
    outer = current_settings()
    assert (inner.threads, inner.lanes, inner.morsel_rows) == (3, 3, 9)
    assert (outer.threads, outer.lanes, outer.morsel_rows) == (5, 5, 7)


def test_settings_belong_to_one_thread():
    both_inside = threading.Barrier(2)

    def morsel_rows_within(rows):
        with pl.Config(morsel_rows=rows):
            both_inside.wait()
            seen = current_settings().morsel_rows
            both_inside.wait()
        return seen

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(morsel_rows_within, [11, 22])) == [11, 22]


@pytest.mark.parametrize(
    "setting",
    [{"threads": 0}, {"lanes": 2.5}, {"morsel_rows": "9"}, {"memory_limit": "lots"}, {"spill_dir": __file__}],
)
def test_a_setting_that_cannot_be_honoured_is_refused(setting):
    with pytest.raises(ConfigError, match=next(iter(setting))):
        pl.Config(**setting)


@pytest.mark.parametrize("variable", ["MORSELFLOW_THREADS", "MORSELFLOW_MEMORY_LIMIT"])
def test_so_is_such_a_variable(variable, monkeypatch):
    monkeypatch.setenv(variable, "lots")
    with pytest.raises(ConfigError, match=variable):
        pl.LazyFrame({"a": [1]}).collect()


def test_an_unknown_rule_is_refused():
    with pl.Config(disabled_rules=["pushdown"]), pytest.raises(ConfigError, match="predicate_pushdown"):
        pl.LazyFrame({"a": [1]}).collect()


FRESH_PROCESS = """
import sys, psutil, pyarrow, morselflow as pl
assert not {"planscope", "streamlit", "networkx", "pydantic", "polars", "duckdb"} & set(sys.modules)
from morselflow.runtime.observer import Observer
from tests.support.gallery import gallery_query
from tests.support.rules import planned

class Threads(Observer):
    most = 0
    def morsel_sent(self, pipe, lane, morsel):
        self.most = max(self.most, psutil.Process().num_threads())

pl.LazyFrame({"a": [1]}).collect()
with pl.Config(threads=1):
    query, threads = planned(gallery_query("tpch/q03", pl)), Threads()
before = psutil.Process().num_threads()
query.run([threads])
print(threads.most - before)
"""


def test_one_thread_means_one_and_the_import_is_light(pytestconfig):
    """pyarrow starts its pools' threads when they are first given work."""
    command = [sys.executable, "-c", FRESH_PROCESS]
    assert subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True).strip() == "1"
