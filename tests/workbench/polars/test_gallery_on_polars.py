"""The gallery on both versions of Polars."""

import json

import planscope_gallery
from planscope.analysis.findings import findings_of
from planscope.recording.graph import input_pipes
from planscope.recording.redaction import redacted
from tests.support.gallery import TPCH
from tests.support.polars_runs import assert_fully_attributed, gallery_script
from tests.workbench.runs import SCALE

# The functions in these two run queries of their own, on several threads.
NESTED = ("findings/unpruned_scan", "findings/unpruned_scan_mended")
NAMES = [
    name
    for name in planscope_gallery.names()
    if name not in NESTED and "import morselflow as pl" in planscope_gallery.source(name)
]
# Polars optimizes the faults of the others away, or they need more rows.
RULES = "cross-join in-memory-fallback join-explosion large-build-side multiplexer-backlog python-udf"

LOOP = """
import json, warnings
warnings.simplefilter("ignore")
for text in texts:
    print(json.dumps(run(text)[0].columns))
"""


def test_every_line_of_every_query_is_attributed(record, python):
    run = record(gallery_script(NAMES, SCALE) + LOOP, "--python", python, "--streaming")
    assert run.code == 0 and run.err.lstrip().startswith("query"), run.err
    recordings = [each for each in run.recordings if each.source.file.endswith("job.py")]
    by_name = dict(zip(NAMES, recordings, strict=True))
    assert set(TPCH) < by_name.keys()

    for recording, columns in zip(recordings, map(json.loads, run.out.splitlines()), strict=True):
        assert_fully_attributed(recording)
        assert_reads_as_the_user_wrote_it(recording, columns)
        assert_rows_add_up(recording)
        assert_redaction_keeps_the_figures(recording)

    for rule in RULES.split():
        name = f"findings/{rule.replace('-', '_')}"
        assert rule in {finding.rule for finding in findings_of(by_name[name])}
        assert rule not in {finding.rule for finding in findings_of(by_name[f"{name}_mended"])}

    joins = [node for node in by_name["tpch/q03"].nodes if node.kind == "equi-join"]
    assert [join.subject for join in joins] == ["c_custkey = o_custkey", "o_orderkey = l_orderkey"]
    assert joins[0].facts["build side"] == "left"
    assert joins[0].facts["rows sampled"] == "337 left, 7,286 right"


def assert_reads_as_the_user_wrote_it(recording, result_columns):
    nodes, inputs = {node.id: node for node in recording.nodes}, input_pipes(recording)
    for node in nodes.values():
        assert "POLARS_" not in node.model_dump_json(exclude={"label"})
        assert node.label.startswith(node.kind)
        given = [nodes[pipe.sender].columns for pipe in inputs[node.id]]
        if given and None not in given:
            assert set(node.traits.reads or ()) <= {name for columns in given for name in columns}
    sink = next((node for node in nodes.values() if node.kind == "in-memory-sink"), None)
    if sink and sink.columns is not None:
        assert list(sink.columns) == result_columns


def assert_rows_add_up(recording):
    for node in recording.nodes:
        shares = [phase.metrics[node.id].rows_in for phase in recording.phases]
        assert None in shares or sum(shares) == node.metrics.rows_in
        assert node.metrics.peak_bytes is None and node.metrics.cpu_ns is None


def assert_redaction_keeps_the_figures(recording):
    for node, public in zip(recording.nodes, redacted(recording).nodes, strict=True):
        assert node.facts.keys() - public.facts.keys() <= {"runs as"}
