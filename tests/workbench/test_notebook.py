"""`%load_ext planscope` and `%%planscope`, in a real kernel."""

import base64
import gzip
import json
import re

import pytest
from jupyter_client.manager import start_new_kernel

import morselflow as pl
import planscope

BUILDING = """\
import polars as pl
orders = pl.LazyFrame({"shop": [1, 2, 1], "amount": [3, 5, 4]})
totals = orders.group_by("shop").agg(pl.col("amount").sum())
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a cell. It gives the cell's number, and its outputs as pairs of a kind and a content."""
    folder = tmp_path_factory.mktemp("notebook")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder))
        manager, client = start_new_kernel(startup_timeout=120, cwd=folder)

    def run(cell):
        messages = []
        reply = client.execute_interactive(
            cell, output_hook=messages.append, timeout=180, stop_on_error=False
        )
        outputs = [(each["msg_type"], each["content"]) for each in messages]
        return reply["content"]["execution_count"], [
            output for output in outputs if output[0] not in ("status", "execute_input")
        ]

    try:
        assert run("%load_ext planscope")[1] == []
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def drawn_in(frame):
    """The recordings that an output's iframe has."""
    page = gzip.decompress(base64.b64decode(re.search(r"atob\(`(.*?)`", frame)[1])).decode()
    return [view["recording"] for _, view in json.loads(re.search(r'id="queries">(.*?)</script>', page)[1])]


def places_in(recording):
    nodes = (node for node in recording["nodes"] if node["source"])
    return {(node["op"]["type"], node["source"]["file"], node["source"]["line"]) for node in nodes}


def test_the_nodes_have_the_lines_of_the_cell_and_of_earlier_ones(run):
    earlier, _ = run(BUILDING)
    cell = '%%planscope seen\n\nranked = totals.sort("amount")\nranked.collect(engine="streaming").height'
    number, [(_, drawn), (_, value)] = run(cell)
    [recording] = drawn_in(drawn["data"]["text/html"])
    assert {("aggregate", f"In[{earlier}]", 3), ("sort", f"In[{number}]", 3)} <= places_in(recording)
    assert 'ranked = totals.sort("amount")' in [line["text"] for line in recording["code"]]
    assert drawn["data"]["text/plain"].startswith(f"Recording of In[{number}]:4 on polars: ok in ")
    assert value["data"]["text/plain"] == "2"
    assert run("len(seen.recordings), ranked.collect().height")[1][0][1]["data"]["text/plain"] == "(1, 2)"


def test_a_failed_query_is_drawn_and_its_error_ends_the_cell(run):
    run(BUILDING)
    cell = '%%planscope\nwrong = orders.select("zz")\nwrong.collect(engine="streaming")\nprint("went on")'
    number, [(_, drawn), (kind, error)] = run(cell)
    source = drawn_in(drawn["data"]["text/html"])[0]["outcome"]["source"]
    assert (source["file"], source["line"]) == (f"In[{number}]", 2)
    assert (kind, error["ename"]) == ("error", "ColumnNotFoundError")


def test_many_queries_share_one_viewer(run):
    run(BUILDING)
    _, [(_, drawn)] = run('%%planscope\nfor _ in range(12):\n    totals.collect(engine="streaming")')
    assert len(drawn_in(drawn["data"]["text/html"])) == 10
    assert drawn["data"]["text/plain"].endswith("and 2 more in .recordings")
    assert len(json.dumps(drawn)) < 200_000


def test_the_audit_is_run_when_asked_for(run):
    run(BUILDING)
    _, [(_, drawn)] = run('%%planscope --audit\nresult = totals.collect(engine="streaming")')
    assert drawn_in(drawn["data"]["text/html"])[0]["audit"]


def test_a_cell_with_no_query_or_a_wrong_option_is_told_so(run):
    _, [(_, said)] = run("%%planscope\nx = 1")
    assert list(said["data"]) == ["text/plain"] and "No streaming query" in said["data"]["text/plain"]
    _, [(_, said)] = run("%%planscope --adit\nprint('ran')")
    assert "not '--adit'" in said["text"]


def test_a_recordings_repr_is_a_summary():
    recording = planscope.record(pl.LazyFrame({"n": [2, 1]}).sort("n"))
    assert re.fullmatch(r"Recording of .* on morselflow: ok in .*, 3 nodes, \d phases?", repr(recording))
    assert str(recording) == repr(recording)
