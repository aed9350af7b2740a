"""What must hold of a recording of Polars, and the gallery as one script for it."""

from collections import Counter

import planscope_gallery
from planscope_gallery.generate import TABLES

_SCRIPT = """\
import sys, time, types
import polars as pl

gallery = sys.modules["planscope_gallery"] = types.ModuleType("planscope_gallery")
gallery.tpch_path = lambda table, row_group_rows=None: {paths!r}[table]
gallery.tpch_scale = lambda: {scale!r}

def run(text):
    scope = {{}}
    exec(text.replace("import morselflow as pl", "import polars as pl"), scope)
    query = scope["query"]
    return pl.collect_all(query) if isinstance(query, list) else [query.collect()]

texts = {texts!r}
"""


def gallery_script(names, scale):
    """The start of a script that needs only Polars. It defines `texts`, and `run` to collect one."""
    with planscope_gallery.dataset(scale):
        paths = {table: str(planscope_gallery.tpch_path(table)) for table in TABLES}
    return _SCRIPT.format(paths=paths, scale=scale, texts=list(map(planscope_gallery.source, names)))


def assert_fully_attributed(recording):
    """The totals are Polars' own counts, and the updates are the log's lines, so each checks the other."""
    assert (recording.outcome.status, recording.notes) == ("ok", [])
    lines = Counter(update.node for phase in recording.phases for update in phase.updates)
    assert lines == {node.id: node.metrics.state_updates for node in recording.nodes}
    *working, last = recording.phases
    assert last.running == [] and all(phase.running for phase in working)
    assert {(ports.send, ports.recv) for ports in last.ports.values()} == {("done", "done")}
    ran = {id for phase in working for id in phase.running}
    if not any(phase.inferred for phase in working):
        assert {node.id for node in recording.nodes if node.metrics.rows_out} <= ran
