"""Real runs for the workbench's tests."""

from functools import cache

from planscope.queries.job import Job, Options
from planscope.queries.query_file import QueryFile, from_gallery

SCALE = 0.01

# Markup, DOT and terminal escapes, all in one column name.
AWKWARD = '<img src=x onerror=alert(1)></script>"\\N&amp;[bold]**a**<=\x1b[31m'
AWKWARD_SHOWN = AWKWARD.replace("\x1b", "\\x1b")

AWKWARD_QUERY = f"""\
import morselflow as pl
name = {AWKWARD!r}
query = pl.LazyFrame({{name: [name, "b"]}}).filter(pl.col(name) != "b").group_by(name).len()
"""

# It plans without fault, and fails on its second row.
FAILING_QUERY = """\
import morselflow as pl
frame = pl.LazyFrame({"text": ["1", "two"]})
query = frame.select(pl.col("text").cast(pl.Int64))
"""

# Ten thousand million pairs, in bounded memory: it runs until it is stopped.
ENDLESS_QUERY = """\
import morselflow as pl
numbers = pl.LazyFrame({"n": list(range(100_000))})
query = numbers.join(numbers, how="cross").select((pl.col("n") * pl.col("n_right")).max())
"""


@cache
def gallery_run(name, scale=SCALE):
    """Tests share it, so they must not change it."""
    recording = Job(from_gallery(name), Options(scale=scale, threads=2)).run()
    assert recording.outcome.status == "ok", recording.outcome.message
    return recording


def query_file(text):
    return QueryFile(name="mine.py", file="mine.py", text=text)


def run_text(text):
    return Job(query_file(text), Options()).run()
