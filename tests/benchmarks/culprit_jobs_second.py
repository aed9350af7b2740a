"""The killed jobs that were written after the rules of the blame.

A job's `mended` form takes away its one cause. If that fits, the cause was the true one.
"""

from tests.benchmarks.culprit_jobs_first import PROJECTIONS
from tests.support.killed_jobs import FIXED, MB, Job

RED = ("in-memory-map", "columnar-function")

UNIQUE = 'lf, step = scan("notes"), lambda rows: rows.unique("i")\n'
WINDOW = 'lf = scan("notes")\n'
LISTS = 'lf, step = scan("notes"), lambda rows: rows.group_by("k").agg("text")\n'
TWO_LARGE = """
lf, other = scan("notes"), scan("notes").select("i", copy="text")
step = lambda left, right: left.join(right, on="i")
"""
SHORTEST = '.select(c("text").min(), c("copy").min()).collect()'
DAYS = """
start = pl.datetime(2020, 1, 1) + pl.duration(days="g")
hours = rows.head(60_000).select("s", hour=pl.datetime_ranges(start, start + pl.duration(days=120), "1h"))
hours.explode("hour").group_by("s").agg(c("hour").max()).collect()
"""
PADDING = """
padded = rows.head(100_000).select("g", text=c("i").cast(pl.String).str.pad_end(8_000, "."))
padded.group_by("g").agg(c("text").str.count_matches("7", literal=True).sum()).collect()
"""
EVENTS = 'pl.scan_ndjson(f"{data}/events.ndjson").filter(c("s") == 7).group_by("g").len().collect()'
SECOND_JOIN = """
named = rows.head(200_000).join(scan("few").select("s", name="i"), on="s")
texts = named.join(scan("notes").select("i", "text"), on="i", how="left", build_side="force_right")
texts.select(pl.all().max()).collect()
"""
TEXT_KEYS = """
lf = rows.head(6_000_000).select("g", user=pl.format("user-{}@example.com", "i"))
step = lambda rows: rows.group_by("user").agg(c("g").sum())
"""
CACHE = """
import functools
@functools.lru_cache(maxsize=None)
def label(number):
    return str(number) * 300
labels = rows.head(300_000).select("g", label=c("i").map_elements(label, return_dtype=pl.String))
pl.Config.set_streaming_chunk_size(5_000)
labels.select(c("label").str.len_bytes().sum()).collect()
"""
LEFT_OVER = """
import mmap
held = mmap.mmap(-1, 215_000_000, flags=mmap.MAP_PRIVATE)
for _ in range(215): held.write(bytes(10**6))
FORGET
rows.head(500_000).sort("k").select(c("i").last()).collect()
rows.head(1_000_000).select("i", "k").sort("k").collect()
"""
BRANCHES = """
parts = [scan("small_groups").filter(c("k") == n).with_columns(pl.all() + n) for n in range(40)]
lf = pl.concat(parts)
for _ in range(12):
    lf = pl.concat([lf.filter(c("g") > 1), lf.filter(c("g") <= 1).with_columns(c("s") + 1)])
    CUT
lf.head(1).collect()
"""

JOBS = [
    Job(
        "unique rows of wide text",
        "groups",
        ("group-by",),
        UNIQUE + 'step(lf).sink_parquet("out")',
        FIXED,
    ),
    Job(
        "a window over wide rows",
        "rows",
        ("window", "scalar-window", *RED),
        WINDOW + 'lf.with_columns(mean=c("i").mean().over("s")).sink_parquet("out")',
        FIXED,
    ),
    Job(
        "each group's texts as a list",
        "rows",
        ("group-by", *RED),
        LISTS + 'step(lf).sink_parquet("out")',
        FIXED,
    ),
    Job(
        "a join of two large inputs",
        "join-sample",
        ("equi-join",),
        TWO_LARGE + "step(lf, other)" + SHORTEST,
        FIXED,
        limit=400 * MB,
    ),
    Job("ranges of hours, exploded", "morsel", PROJECTIONS, DAYS, FIXED),
    Job("texts padded to 8 kB", "morsel", PROJECTIONS, PADDING, FIXED),
    Job(
        "three row groups of long texts",
        "row-groups",
        ("multi-scan",),
        'scan("long_groups").group_by("s").agg(c("text").min()).collect()',
        'scan("notes").group_by("s").agg(c("text").min()).collect()',
    ),
    Job("a large NDJSON file, filtered", "file", ("multi-scan",), EVENTS, FIXED, limit=220 * MB),
    Job(
        "a join that multiplies rows, collected",
        "rows",
        ("in-memory-sink",),
        'rows.head(3_000_000).join(scan("few"), on="g").filter(c("s") != 3).collect()',
        'lf = rows.head(3_000_000).join(scan("few"), on="g").filter(c("s") != 3)\nREWRITE',
    ),
    Job(
        "the second of two joins",
        "join-build",
        ("equi-join",),
        SECOND_JOIN,
        FIXED,
        key="i",
    ),
    Job(
        "groups by a computed text",
        "groups",
        ("group-by",),
        TEXT_KEYS + 'step(lf).select(c("g").max()).collect()',
        FIXED,
    ),
    Job(
        "a sort after a small group-by and a join",
        "rows",
        ("sort",),
        """
        sizes = rows.head(2_000_000).group_by("s").len()
        scan("notes").join(sizes, on="s", build_side="force_right").sort("len", "i").sink_parquet("out")
        """,
        FIXED,
    ),
    Job(
        "a cache in a Python function",
        "function",
        PROJECTIONS,
        CACHE,
        CACHE.replace("maxsize=None", "maxsize=100"),
    ),
    Job(
        "a function of the whole frame",
        "rows",
        RED,
        'scan("notes").map_batches(lambda frame: frame).select(c("text").max()).collect()',
        'scan("notes").map_batches(lambda frame: frame, streamable=True).select(c("text").max()).collect()',
    ),
    Job(
        "a small sort in a process that is nearly full",
        "earlier",
        (),
        LEFT_OVER.replace("FORGET", ""),
        LEFT_OVER.replace("FORGET", "del held"),
    ),
    Job(
        "a plan that doubles twelve times",
        "planning",
        (),
        BRANCHES.replace("CUT", ""),
        BRANCHES.replace("CUT", "REWRITE"),
        limit=250 * MB,
    ),
    Job(
        "rows that wait for their share of the total",
        "backlog",
        ("multiplexer",),
        'rows.with_columns(share=c("k") / c("k").sum()).sink_ipc("out", compression="lz4")',
        FIXED,
    ),
    Job(
        "SIGKILL from a timer, at little memory",
        None,
        (),
        """
        import threading
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGKILL)).start()
        rows.join(scan("notes").head(50_000), how="cross").select((c("i") * c("k_right")).max()).collect()
        """,
        limit=None,
    ),
]
