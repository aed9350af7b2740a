"""The killed jobs that the rules of the blame were written with."""

from tests.support.killed_jobs import FIXED, MB, Job

PROJECTIONS = ("select", "with-columns", "map")

WIDE = """
wide = rows.head(3_000_000).with_columns(t=c("i").cast(pl.String).str.pad_start(400, "x")).cache()
most = wide.group_by("g").agg(m=c("t").max())
"""
LISTS = """
lists = rows.head(100_000).select("g", l=pl.int_ranges(0, c("g") * 0 + 5_000).list.sum())
lists.group_by("g").agg(c("l").sum()).collect()
"""
WORDS = 'words = scan("texts").select(g=c("g") % 5, word=c("text").str.split(" ")).explode("word")\n'
WORDS_IN_GROUPS = WORDS + 'words.group_by("g").agg(c("word").str.len_bytes().sum()).collect()'
WORDS_TO_A_FILE = WORDS + 'words.sink_parquet("out")'
CSV = 'pl.scan_csv(f"{data}/large.csv").group_by(c("g") % 4).agg(c("i").sum()).collect()'
INFERRED = 'pl.scan_csv(f"{data}/large.csv", infer_schema_length=None).head(10).collect()'
CHAIN = """
lf = pl.LazyFrame({"x0": [1]})
for n in range(1_500):
    lf = lf.with_columns((c(f"x{n}") + 1).alias(f"x{n + 1}"))
"""
SORT = 'lf, step = rows, lambda rows: rows.sort("k", "g")\n'
RANK = 'lf, column = scan("notes"), c("k").rank("dense").alias("place")\n'
GROUPS = 'lf, step = rows, lambda rows: rows.group_by("i").agg(c("k").sum(), c("s").max())\n'
MEANS = """
means = rows.group_by("g").agg(mean=c("i").mean())
scan("notes").join(means, on="g").select(c("text").max(), c("mean").max()).collect()
"""
BUILD = 'scan("few").join(scan("notes"), on="i", build_side="force_right").sink_parquet("out")'
REMEMBER = """
seen = []
def remember(numbers):
    seen.append(numbers.to_list())
    return numbers
kept = c("i").map_batches(remember, return_dtype=pl.Int64, is_elementwise=True)
rows.with_columns(i=kept).group_by("g").agg(c("i").sum()).collect()
"""

JOBS = [
    Job(
        "wide rows joined with their own aggregate",
        "join-sample",
        ("equi-join",),
        WIDE + 'wide.join(most, on="g").filter(c("t") == c("m")).select(pl.len()).collect()',
        FIXED,
        limit=400 * MB,
    ),
    Job("huge lists, then a group-by", "morsel", PROJECTIONS, LISTS, FIXED),
    Job(
        "split and explode, then five groups",
        "morsel",
        PROJECTIONS,
        WORDS_IN_GROUPS,
        FIXED,
        limit=400 * MB,
    ),
    Job(
        "split and explode, then a sink",
        "morsel",
        PROJECTIONS,
        WORDS_TO_A_FILE,
        FIXED,
        limit=400 * MB,
    ),
    Job(
        "the maximum of one row group",
        "row-groups",
        ("multi-scan",),
        'scan("one_group").max().collect()',
        'path = f"{data}/one_group.parquet"\nREWRITE\nNEXT SCRIPT\n'
        'pl.scan_parquet("0/regrouped.parquet").max().collect()',
    ),
    Job("a large CSV file in four groups", "file", ("multi-scan",), CSV, FIXED, limit=250 * MB),
    Job(
        "many rows joined with fifty, and collected",
        "rows",
        ("in-memory-sink",),
        'rows.join(scan("few"), on="s").collect()',
        'lf = rows.join(scan("few"), on="s")\nREWRITE',
        limit=400 * MB,
    ),
    Job(
        "1,500 chained steps on one row",
        "planning",
        (),
        CHAIN + "lf.collect()",
        CHAIN + "    if n % 100 == 99: REWRITE",
        limit=200 * MB,
    ),
    Job(
        "SIGTERM with no limit",
        None,
        (),
        """
        def stop(numbers):
            if numbers.max() > 4_000_000:
                time.sleep(0.2), os.kill(os.getpid(), signal.SIGTERM)
            return numbers
        stopping = c("i").map_batches(stop, return_dtype=pl.Int64, is_elementwise=True)
        rows.select("k", i=stopping).sort("k").collect()
        """,
        limit=None,
    ),
    Job(
        "a sort",
        "rows",
        ("sort",),
        SORT + 'step(lf).sink_parquet("out")',
        FIXED,
    ),
    Job(
        "a group for each row",
        "groups",
        ("group-by",),
        GROUPS + "step(lf).max().collect()",
        FIXED,
    ),
    Job(
        "a rank of all rows",
        "rows",
        ("columnar-function", "in-memory-map"),
        RANK + 'lf.with_columns(column).sink_parquet("out")',
        FIXED,
    ),
    Job(
        "a join that samples, with one side unread",
        "join-sample",
        ("equi-join",),
        MEANS,
        FIXED,
    ),
    Job(
        "a join that builds on wide rows",
        "join-build",
        ("equi-join",),
        BUILD,
        FIXED,
    ),
    Job(
        "rows that wait for their mean",
        "backlog",
        ("multiplexer",),
        'scan("notes").filter(c("k") > c("k").mean()).sink_parquet("out")',
        FIXED,
    ),
    Job(
        "a Python function that keeps what it sees",
        "function",
        PROJECTIONS,
        REMEMBER,
        REMEMBER.replace("seen.append(numbers.to_list())", "numbers.to_list()"),
    ),
    Job(
        "types inferred from a whole CSV file",
        "planning",
        (),
        INFERRED,
        INFERRED.replace("None", "1_000"),
    ),
    Job(
        "a sink into fifty partitions",
        "rows",
        ("partition-keyed",),
        'scan("notes").sink_parquet(pl.PartitionBy("out", key="s"))',
        FIXED,
    ),
]
