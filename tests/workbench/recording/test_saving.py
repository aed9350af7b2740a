import json

import pygraphviz
import pytest

import morselflow as pl
import planscope
from planscope.recording import reading
from tests.workbench.runs import AWKWARD_QUERY, gallery_run, run_text


@pytest.fixture
def document():
    return gallery_run("tpch/q03").model_dump(mode="json")


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "run.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return planscope.load(path)

    return load


def test_a_recording_survives_saving_but_its_result_does_not(tmp_path):
    recording = planscope.record(pl.LazyFrame({"word": ["secret"]}).sort("word"))
    recording.save(tmp_path / "run.json")
    loaded = planscope.load(tmp_path / "run.json")
    assert loaded.model_dump() == recording.model_dump()
    assert recording.result.rows() == [("secret",)]
    assert loaded.result is None
    assert "secret" not in (tmp_path / "run.json").read_text()


def test_a_bom_and_crlf_change_nothing(document, load):
    text = json.dumps(document, indent=1).replace("\n", "\r\n")
    assert load(text.encode("utf-8-sig")).model_dump(mode="json") == document


def test_keys_from_a_later_release_are_kept(document, load):
    document["nodes"][0]["mood"] = "calm"
    assert load(document).model_dump()["nodes"][0]["mood"] == "calm"


def test_a_file_cut_anywhere_is_called_cut_off(load):
    content = gallery_run("examples/one_pipeline").model_dump_json().encode()
    for length in range(1, len(content), 7):
        with pytest.raises(planscope.RecordingError, match=r"run\.json is cut off"):
            load(content[:length])


def test_a_cut_inside_a_character_is_called_cut_off(load):
    with pytest.raises(planscope.RecordingError, match="is cut off"):
        load('{"name": "größe'.encode()[:-2])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2", "not JSON at line 1, column 1"),
        (b"digraph { a -> b }", "not a plan as Polars writes it"),
        (b"PAR1\xff\xfe", "byte 4 is not UTF-8"),
        (b"[1, 2]", "JSON but not a recording"),
        (b'{"format": "other"}', "JSON but not a recording"),
        (b"[" * 100_000, "nests too deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named_for_what_it_is(load, content, message):
    with pytest.raises(planscope.RecordingError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=2), "newer recording, of version 2"),
        (lambda d: d.update(wall_ns=10**400), "too long a number"),
        (lambda d: d.pop("version"), "damaged at version"),
        (lambda d: d.pop("nodes"), "damaged at nodes: Field required"),
        (lambda d: d["nodes"][1].update(style="blue"), r"damaged at nodes\[1\]\.style"),
        (lambda d: d["pipes"][0].update(rows="12"), r"damaged at pipes\[0\]\.rows"),
        (lambda d: d["nodes"].append(d["nodes"][0]), "2 nodes have the id"),
        (lambda d: d["pipes"][2].update(sender="ghost"), r"pipes\[2\] names the node 'ghost'"),
        (lambda d: d["phases"][1]["running"].append("ghost"), r"phases\[1\] names the node 'ghost'"),
        (lambda d: d["phases"][0]["ports"].popitem(), r"phases\[0\]\.ports lacks the pipe"),
        (lambda d: d["outcome"].update(node="ghost"), "outcome names the node 'ghost'"),
        (lambda d: d["pipes"][0].update(receiver=d["pipes"][0]["sender"]), "form a loop"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_reported_with_its_place(document, load, damage, message):
    damage(document)
    with pytest.raises(planscope.RecordingError, match=message):
        load(document)


def test_a_file_over_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(reading, "MAX_MEGABYTES", 1)
    with pytest.raises(planscope.RecordingError, match="larger than 1 MB"):
        load(b" " * 2_000_000)


def test_dot_has_every_node_with_its_fill_and_every_pipe():
    recording = gallery_run("examples/three_colours")
    graph = pygraphviz.AGraph(string=recording.to_dot())
    fills = {"in-memory-fallback": "0.0 0.3 1.0", "memory-intensive": "0.16 0.3 1.0", "generic": ""}
    assert {node.style for node in recording.nodes} == set(fills)
    assert {str(node): node.attr["fillcolor"] for node in graph.nodes()} == {
        node.id: fills[node.style] for node in recording.nodes
    }
    assert sorted(graph.edges()) == sorted((pipe.sender, pipe.receiver) for pipe in recording.pipes)


def test_dot_parses_whatever_the_ids_and_names(load):
    recording = run_text(AWKWARD_QUERY)
    text = recording.model_dump_json().replace(f'"{recording.nodes[0].id}"', json.dumps('<a:b>"\\'))
    graph = pygraphviz.AGraph(string=load(text.encode()).to_dot())
    assert (len(graph.nodes()), len(graph.edges())) == (len(recording.nodes), len(recording.pipes))
