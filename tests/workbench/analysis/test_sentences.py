import pytest

import planscope_gallery
from planscope.analysis.activities import Activities
from planscope.analysis.choice import choice_sentence
from planscope.analysis.naming import in_words, name_of
from planscope.analysis.sentences import phase_sentences
from planscope.recording.model import Node, Phase
from planscope.recording.operators import Aggregate, Join, JoinKey, Other, Scan, Sort, SortKey, Window
from tests.support.recordings import call, col, equal, node, recording
from tests.workbench.runs import FAILING_QUERY, gallery_run, run_text

FORCED_JOIN = """\
import morselflow as pl
from planscope_gallery import tpch_path
nation, region = (pl.scan_parquet(tpch_path(table)) for table in ("nation", "region"))
query = nation.join(region, left_on="n_regionkey", right_on="r_regionkey", build_side="force_{}")
"""


@pytest.mark.parametrize(
    ("side", "built", "probing"), [("left", "nation", "region"), ("right", "region", "nation")]
)
def test_a_join_builds_while_its_other_input_waits(side, built, probing):
    assert phase_sentences(run_text(FORCED_JOIN.format(side))) == [
        f"The join on n_regionkey gathers rows for its hash table. Rows come from the {built} scan. "
        f"The {probing} scan waits.",
        f"The sink collects the result. Rows come from the {probing} scan. "
        f"On the way they probe the join on n_regionkey, built from {built}.",
        "Every pipe is done at both ends, so the query has finished.",
    ]


def test_a_multiplexer_fills_its_backlog_and_then_serves_it():
    first, second, _ = phase_sentences(gallery_run("examples/shared_input"))
    assert "The multiplexer keeps a backlog for the zip-broadcast." in first
    assert "Rows come from the multiplexer's backlog and the reduce." in second


def test_a_node_that_only_one_source_feeds_is_passed_by_some_rows():
    assert "Some stream through the select" in phase_sentences(gallery_run("tpch/q22"))[0]


@pytest.mark.parametrize("name", planscope_gallery.names())
def test_a_sentence_names_its_blockers_and_no_scan_as_a_source_unless_it_runs(name):
    recording = gallery_run(name)
    names = {node.id: name_of(node) for node in recording.nodes}
    for phase, text in zip(recording.phases[:-1], phase_sentences(recording), strict=False):
        work, supply, *_ = text.split(". ")
        assert names[phase.blockers[0]].lower() in work.lower()
        running = {names[id] for id in phase.running}
        assert all(name in running for name in names.values() if name.endswith(" scan") and name in supply)


def test_a_failed_run_says_where_it_ended():
    assert phase_sentences(run_text(FAILING_QUERY))[-1].endswith("failed during this phase, in the select.")


def test_an_unknown_kind_and_state_still_read_well():
    recording = gallery_run("examples/one_pipeline").model_copy(deep=True)
    sink, phase = recording.nodes[-1], recording.phases[0]
    sink.kind, phase.states[sink.id], phase.blockers = "window", "sliding", None
    assert phase_sentences(recording)[0].startswith(
        "The window is sliding. Rows come from the lineitem scan."
    )


@pytest.mark.parametrize(
    ("kind", "op", "name"),
    [
        ("equi-join", Join(keys=[equal("a", "b"), equal("c", "d")]), "the join on a (and 1 more)"),
        ("equi-join", Join(keys=[equal("a = b, c")]), "the join on a = b, c"),
        (
            "range-join",
            Join(keys=[JoinKey(left=col("a"), right=col("b"), comparison="<")]),
            "the range join on a < b",
        ),
        ("sort", Sort(keys=[SortKey(expression=call("abs", "a"))]), 'the sort by col("a").abs()'),
        ("group-by", Aggregate(keys={"city, state": col("city, state")}), "the group-by on city, state"),
        ("group-by", Aggregate(keys={"_unique_1": col("city")}), "the group-by on city"),
        ("window", Window(), "the window over all rows"),
        ("multi-scan[csv]", Scan(table="line\nitem"), "the line\\nitem scan"),
        ("multi-scan[csv]", Other(), "the scan"),
    ],
)
def test_names(kind, op, name):
    assert name_of(Node(id="n1", kind=kind, style="generic", op=op, subject="not read")) == name


@pytest.mark.parametrize(
    ("choice", "ending"),
    [
        ("consumer-ready", "so its buffer can be emptied soonest."),
        ("more-outputs", "The sort was picked over the group-by, because it has more outputs."),
        ("created-last", "a tie goes to the node created last."),
        (None, "The group-by could have run too. The recording does not say why not."),
    ],
)
def test_the_choice_of_a_blocker_is_explained_by_the_recorded_reason(choice, ending):
    built = recording(node("sort", Sort()), node("group-by", Aggregate()))
    both = ["n1", "n2"]
    phase = Phase(running=["n1"], ports={}, blockers=["n1"], runnable=both, expensive=both, choice=choice)
    assert choice_sentence(Activities(built).names, phase).endswith(ending)


def test_a_long_list_counts_the_nodes_that_it_leaves_out():
    assert in_words(["a", "a", "b", "c", "c", "d"]) == "a (2 of them), b and 3 others"
