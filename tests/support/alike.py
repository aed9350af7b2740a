"""Concats of alike branches, built by hand."""

from planscope.recording.operators import Other
from tests.support.recordings import node, recording, scan, sink


def union(*streams):
    rows = sum(stream.node.metrics.rows_out for stream in streams)
    return node("ordered-union", Other(operation="union"), *streams, rows=rows, columns=["a"], busy_ns=0)


def scans(count):
    """Each sends 10 rows in 1 ms, but the eighth sends 9,000 in 81 ms."""
    figures = [(9_000, 81_000_000) if number == 7 else (10, 1_000_000) for number in range(count)]
    return [
        scan(f"part-{number}", "a", rows=rows, busy_ns=busy_ns, subject=f"part-{number}")
        for number, (rows, busy_ns) in enumerate(figures)
    ]


def concat_of_scans(count, **fields):
    """The scans are n1 and so on."""
    return recording(sink(union(*scans(count)), busy_ns=0), **fields)
