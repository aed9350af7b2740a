"""How long a new process takes to be of use: at its first launch, with empty caches, and at later ones.

uv run python -m tests.benchmarks.startup
"""

import os
import statistics
import subprocess
import sys
import time
from functools import partial
from tempfile import TemporaryDirectory

from tests.workbench.browser.driving import NO_BROWSER, SLOW, Tab, find_browser, launched
from tests.workbench.serving import PLANSCOPE, serving

RUNS = 5
SMALL_QUERY = """
import morselflow as pl

fruit = pl.LazyFrame({"name": ["pear", "plum", "pear"], "grams": [180, 60, 150]})
totals = fruit.group_by("name").agg(pl.col("grams").sum()).sort("name").collect()
assert totals.rows() == [("pear", 330), ("plum", 60)]
"""


def seconds_to_exit(*command, env=None):
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=env)
    return [time.perf_counter() - started]


def seconds_on_the_page(browser, env=None):
    """From the command to the opening example's plan, and to its finished run, in a browser that is open."""
    started = time.perf_counter()
    with serving(env=env) as server:
        tab = Tab(browser, server.url)
        tab.page.locator("[data-node]").first.wait_for(timeout=SLOW)
        drawn = time.perf_counter() - started
        tab.button("Recording").wait_for(state="attached", timeout=SLOW)  # A live run has no downloads.
        finished = time.perf_counter() - started
        tab.close()
    return [drawn, finished]


def with_empty_caches(measure):
    """No kernel is compiled and no data is made. The data's folder follows XDG_CACHE_HOME on Linux."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        return measure(env=os.environ | {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache})


def report(names, measure, *, first_too=False):
    """`measure` gives a time for each of the names."""
    measure()  # This fills the caches.
    later = zip(*(measure() for _ in range(RUNS)), strict=True)
    first = with_empty_caches(measure) if first_too else [None] * len(names)
    for name, times, at_first in zip(names, later, first, strict=True):
        median = statistics.median(times)
        line = f"{name:<32}{median:5.2f} s  ({min(times):.2f} to {max(times):.2f})"
        if at_first is not None:
            line += f"   first launch {at_first:5.2f} s, {at_first / median:.1f} times as long"
        print(line, flush=True)


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each launch would compile the source anew.
    report(["a small query"], partial(seconds_to_exit, sys.executable, "-c", SMALL_QUERY), first_too=True)
    on_polars = SMALL_QUERY.replace("morselflow", "polars")
    report(["the same on Polars"], partial(seconds_to_exit, sys.executable, "-c", on_polars))
    report(["`planscope --help`"], partial(seconds_to_exit, PLANSCOPE, "--help"))
    with launched(find_browser() or sys.exit(NO_BROWSER)) as browser:
        names = ["`planscope` to a drawn plan", "and to its finished run"]
        report(names, partial(seconds_on_the_page, browser), first_too=True)


if __name__ == "__main__":
    main()
