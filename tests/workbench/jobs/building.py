"""Runs of a job built by hand, and saved as `planscope record` saves them."""

from itertools import count
from pathlib import Path

from planscope.recording.jobs import Job, JobEnd
from planscope.recording.model import MemorySample, Source
from planscope.recording.operators import Aggregate, FallbackCause, Join, Other, Project, Slice
from planscope.recording.writing import save
from tests.support.recordings import RED, call, col, equal, node, recording, scan, sink

MB = 10**6
SECOND = 10**9
_runs = count(1)


def query(stream, *, line=1, seconds=1, peak=200 * MB, status="ok", engine="polars"):
    memory = [MemorySample(t_ns=0, rss=100 * MB), MemorySample(t_ns=round(seconds * SECOND), rss=peak)]
    return recording(
        sink(stream),
        status=status,
        engine={"name": engine, "reports": ["rows", "busy-time", "process-memory"]},
        source=Source(file="job.py", line=line),
        wall_ns=round(seconds * SECOND),
        memory=memory,
    )


def joined(rows=1_000, **fields):
    sides = scan("orders", "id", "customer", rows=1_000), scan("people", "customer", "tier", rows=100)
    return node("equi-join", Join(how="inner", keys=[equal("customer")]), *sides, rows=rows, **fields)


def totals(rows_read=5_000):
    op = Aggregate(keys={"day": col("day")}, aggregates={"net": call("sum", "net")})
    return node("group-by", op, scan("sales", "day", "net", rows=rows_read), rows=30)


def falling_back(stream, *functions, column="id"):
    """A red node, with a cause for each function."""
    columns = {name: call(name, column) for name in functions or ["rank"]}
    causes = [FallbackCause(type="whole-column", expression=each) for each in columns.values()]
    op = Project(columns=columns, keeps_others=True, is_elementwise=False)
    return node("in-memory-map", op, stream, style=RED, fallback_causes=causes)


def head(stream):
    return node("slice", Other(operation="slice", slice=Slice(offset=0, length=5)), stream, rows=5)


def save_run(folder, *queries, code=0, message=None, has_ended=True, script="job.py", unrecorded=()):
    """Number the files on from those that are there, and give them back."""
    folder, number, start_ns = Path(folder), next(_runs), SECOND // 10
    folder.mkdir(exist_ok=True)
    started = f"2026-03-01T10:00:00.{number:06}+00:00"
    files = []
    for index, each in enumerate(queries, len(list(folder.iterdir())) + 1):
        each.job = Job(run=f"run{number}", script=script, started=started, start_ns=start_ns)
        start_ns += each.wall_ns
        if has_ended and each is queries[-1]:
            ending = {"code": code, "message": message, "unrecorded": unrecorded}
            each.job.end = JobEnd(wall_ns=start_ns, queries=len(queries), **ending)
        files.append(folder / f"{index:04}-job-line{each.source.line}.json")
        save(each, files[-1])
    return files
