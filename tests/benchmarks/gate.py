"""Whether `check --baseline` passes on an unchanged Polars job, and fails on a worse one.

python -m tests.benchmarks.gate [--runs 20] [--rows 1000000]

The job has what makes runs differ: joins of inputs of one size, whose build side may turn, a slice and a
top-k that stop their scans, and a serial node whose share of the time is near the threshold of a finding.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from tests.workbench.serving import PLANSCOPE

JOB = """\
import polars as pl

orders, payments, people = (pl.scan_parquet(f"{name}.parquet") for name in ("orders", "payments", "people"))
paid = orders.join(payments, on="id").join(people, on="customer")
paid.group_by("tier", "day").agg(pl.col("paid").sum()).collect()
orders.filter(pl.col("amount") > 50).join(people, on="customer").head(100).collect()
orders.top_k(10, by="amount").collect()
orders.join(people.filter(pl.col("customer") % 97 == 0), on="customer").select(pl.len()).collect()
orders.select(pl.col("amount").rolling_mean(20).max()).collect()
orders.group_by("day").agg(pl.col("amount").median()).collect()
for day in range(3):
    orders.filter(pl.col("day") == day).sort("amount").sink_parquet(f"day-{day}.parquet")
"""
EDITS = {
    "its lines moved": ("\norders, pay", "\n\n\n# Read the tables.\norders, pay"),
    "a fallback added": ('pl.col("paid").sum()', 'pl.col("paid").sum(), mid=pl.col("paid").median()'),
    "a join grown": ('on="id").join(people,', 'on="id").join(pl.concat([people, people]),'),
}


def make_data(folder, rows):
    random, ids = np.random.default_rng(1), np.arange(rows)
    columns = {
        "customer": random.integers(0, 50_000, rows),
        "day": ids % 90,
        "amount": random.random(rows) * 100,
    }
    tables = {
        "orders": {"id": ids, **columns},
        "payments": {"id": random.permutation(ids), "paid": random.random(rows)},
        "people": {"customer": np.arange(50_000), "tier": random.integers(0, 4, 50_000)},
    }
    for name, table in tables.items():
        pl.DataFrame(table).write_parquet(folder / f"{name}.parquet", row_group_size=50_000)


def record(folder, script, output):
    (folder / "job.py").write_text(script)
    subprocess.run([PLANSCOPE, "record", "job.py", "-o", output], cwd=folder, check=True, capture_output=True)


def failing_rules(folder, script):
    record(folder, script, "runs")
    command = [PLANSCOPE, "check", "runs", "--baseline", "accepted", "--json"]
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    rules = [finding["rule"] for finding in json.loads(ended.stdout)]
    assert ended.returncode == bool(rules), ended.stderr
    return rules


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        make_data(folder, options.rows)
        record(folder, JOB, "accepted")
        passes = 0
        for number in range(1, options.runs + 1):
            rules = failing_rules(folder, JOB)
            passes += not rules
            print(f"unchanged, run {number}: {', '.join(rules) or 'passed'}", flush=True)
        print(f"{passes} of {options.runs} passed")
        verdicts = []
        for edit, (old, new) in EDITS.items():
            verdicts.append(failing_rules(folder, JOB.replace(old, new)))
            print(f"with {edit}: {', '.join(verdicts[-1]) or 'passed'}", flush=True)
    sys.exit(passes < options.runs or list(map(bool, verdicts)) != [False, True, True])


if __name__ == "__main__":
    main()
