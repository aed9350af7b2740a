"""The figures on a node's box say what is measured, what is a bound and what is an estimate."""

import pytest

from planscope.analysis.figures import Figures, figures_by_node, rows_text
from planscope.recording.model import Recording

MS = 10**6


def run_of(*nodes, status="ok", wall_ns=None):
    nodes = [{"id": f"n{at}", "kind": "select", "style": "generic", **node} for at, node in enumerate(nodes)]
    return Recording(
        engine={"name": "any"}, outcome={"status": status}, wall_ns=wall_ns, nodes=nodes, pipes=[]
    )


def busy(nanoseconds, **metrics):
    return {"metrics": {"busy_ns": nanoseconds, **metrics}}


def plain(text):
    return text and text.replace("\N{NO-BREAK SPACE}", " ")


def test_shares_are_of_all_the_nodes_time():
    figures = figures_by_node(run_of(busy(1_234 * MS), busy(411 * MS), busy(999_700), busy(0), {}))
    assert [(plain(each.time), each.percent) for each in figures.values()] == [
        ("1.23 s", "75%"),
        ("411 ms", "25%"),
        ("1 ms", "<1%"),
        ("0", "0%"),
        (None, None),
    ]


def test_a_node_does_not_get_the_share_of_time_that_is_in_no_node():
    assert Figures(run_of(busy(100 * MS), wall_ns=1000 * MS)).of(["n0"]).percent == "10%"


def test_a_killed_run_has_lower_bounds():
    recording = run_of(busy(5 * MS, peak_bytes=2_000_000), status="killed")
    figures = Figures(recording).of(["n0"])
    assert (plain(figures.time), plain(figures.memory)) == ("≥ 5 ms", "≥ 2 MB")
    assert plain(rows_text(recording, 1_250_000)) == "≥ 1.25M"


@pytest.mark.parametrize(
    ("node", "text"),
    [
        ({"metrics": {"peak_bytes": 41_300_000}}, "41.3 MB"),
        ({"metrics": {"peak_bytes": 0}}, None),
        ({"quantities": {"memory_growth_bytes": 58 * 10**6, "bytes_built_on": 25_600}}, "≈ 58 MB"),
        ({"quantities": {"bytes_built_on": 25_600, "partitions": 2, "partitions_in_memory": 2}}, "≥ 25.6 kB"),
        ({"quantities": {"bytes_built_on": 25_600, "partitions": 2, "partitions_in_memory": 1}}, None),
        ({}, None),
    ],
)
def test_memory_is_marked_by_how_it_is_known(node, text):
    assert plain(Figures(run_of(node)).of(["n0"]).memory) == text


def test_several_nodes_add_their_times_and_give_their_largest_peak():
    line = {"source": {"file": "C:\\jobs\\etl.py", "line": 7}}
    figures = Figures(run_of(busy(MS, peak_bytes=10) | line, busy(3 * MS, peak_bytes=30) | line, {}))
    both = figures.of(["n0", "n1"])
    assert [plain(text) for text in (both.time, both.memory, both.place)] == ["4 ms", "≥ 30 B", "etl.py:7"]
    with_unknown = figures.of(["n0", "n2"])
    assert (plain(with_unknown.time), with_unknown.place) == ("≥ 1 ms", None)


def test_an_inferred_line_says_so():
    recording = run_of({"source": {"file": "/jobs/etl.py", "line": 7, "inferred": True}})
    assert Figures(recording).of(["n0"]).place == "probably etl.py:7"
