"""Polars jobs that are killed for known reasons, their data, and how to tell whether the reason was found.

Each job has one thing that cannot fit in its limit. `mended` is the job after the advice for that cause:
`FIXED` if `planscope fix --write` is to make it, or else a script with the finding's code for `REWRITE`.
`NEXT SCRIPT` starts a new process.
"""

import sys
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import polars as pl

import planscope
from planscope.analysis.naming import keys_of
from planscope.capture.script.process import ScriptProcess
from planscope.capture.script.running import record_script
from planscope.fixes import Fixes, findings_with_fixes
from planscope.fixes.choosing import offers_for
from planscope.fixes.texts import write_edits

MB = 10**6
FIXED = "FIXED"
_HEAD = """\
import os, signal, time
import polars as pl
from polars import col as c
data = {data!r}
os.chdir({folder!r})
def scan(name): return pl.scan_parquet(f"{{data}}/{{name}}.parquet")
rows = scan("rows")
"""


class Job(NamedTuple):
    name: str
    cause: str | None
    """None if memory is not the cause."""
    kinds: tuple[str, ...]
    """What either version of Polars calls the node that is at fault."""
    script: str
    mended: str | None = None
    limit: int | None = 300 * MB
    key: str | None = None
    """The key of the node at fault, if the plan has another of its kind."""


def _numbers(count, **columns):
    """`i` is unique. `g` has 10 values, `s` has 50, and `k` has 100,000."""
    i = pl.col("i")
    return (
        pl.LazyFrame()
        .select(i=pl.int_range(count))
        .with_columns(g=i % 10, s=i % 50, k=i % 100_000, **columns)
    )


def _texts(count, words):
    return _numbers(count, text=pl.format("{} " + " ".join(f"w{n % 90}" for n in range(words)), "i"))


def _wide(count):
    return _numbers(count, **{f"x{n}": pl.col("i") % (1_000 + n) for n in range(8)})


def _padded(count, width):
    return _numbers(count, text=pl.col("i").cast(pl.String).str.pad_start(width, "x"))


TABLES = {
    "rows.parquet": lambda file: _numbers(12_000_000).sink_parquet(file, row_group_size=50_000),
    "few.parquet": lambda file: _numbers(50).sink_parquet(file),
    "notes.parquet": lambda file: _padded(1_500_000, 300).sink_parquet(file, row_group_size=10_000),
    "texts.parquet": lambda file: _texts(120_000, 250).sink_parquet(file, row_group_size=40_000),
    "one_group.parquet": lambda file: _wide(6_000_000).sink_parquet(file, row_group_size=6_000_000),
    "small_groups.parquet": lambda file: _wide(6_000_000).sink_parquet(file, row_group_size=50_000),
    "long_groups.parquet": lambda file: _padded(1_500_000, 300).sink_parquet(file, row_group_size=500_000),
    "events.ndjson": lambda file: _padded(1_500_000, 200).sink_ndjson(file),
    "large.csv": lambda file: _padded(2_000_000, 180).sink_csv(file),
}


def make_data(folder, jobs):
    """Write the tables that the jobs name, unless they are there."""
    scripts = _HEAD + "".join(job.script + (job.mended or "") for job in jobs)
    for name, write in TABLES.items():
        file = Path(folder, name)
        if (name in scripts or f'"{file.stem}"' in scripts) and not file.exists():
            write(draft := file.with_name(f"draft-{name}"))
            draft.rename(file)


def run(script, limit, data, folder, python=sys.executable):
    """The script's exit code, and the recording of its last query."""
    file, runs = Path(folder, "job.py"), Path(folder, "runs")
    runs.mkdir(parents=True)
    file.write_text(_HEAD.format(data=str(data), folder=str(folder)) + dedent(script))
    ended = record_script(ScriptProcess([python, str(file)], limit, streaming=True), runs)
    files = sorted(runs.glob("*.json"))
    return ended.code, planscope.load(files[-1]) if files else None


def run_mended(job, killed, data, folder, python=sys.executable):
    """The exit code of the job, under the same limit, once the advice on its recording has been taken."""
    if job.mended == FIXED:
        fixes = Fixes([killed], from_disk=True)
        offers = offers_for(fixes.findings(killed))
        edits = [edit for offer in offers if offer.status == "chosen" for edit in offer.fix.edits]
        write_edits(edits, fixes.texts)
        Path(folder, "runs").mkdir(parents=True)
        process = ScriptProcess([python, killed.source.file], job.limit, streaming=True)
        return record_script(process, Path(folder, "runs")).code
    script = dedent(job.mended).replace("REWRITE", findings_with_fixes(killed)[0].rewrite or "")
    *earlier, last = script.split("NEXT SCRIPT")
    for number, part in enumerate(earlier):
        if code := run(part, job.limit, data, Path(folder, str(number)))[0]:
            return code
    return run(last, job.limit, data, folder, python)[0]


def verdict(job, recording):
    """`right` if the cause alone is named, `one of two` if another is named too, `none` or `wrong`."""
    at_fault = {
        node.id
        for node in recording.nodes
        if node.family in job.kinds and job.key in (None, *keys_of(node.op))
    }
    fits = [
        suspect.cause == job.cause and (suspect.node is None or suspect.node in at_fault)
        for suspect in recording.outcome.suspects
    ]
    if not fits:
        return "right" if job.cause is None else "none"
    if any(fits):
        return "right" if len(fits) == 1 else "one of two"
    return "wrong"
