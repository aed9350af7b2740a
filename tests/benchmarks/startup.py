"""How long a new process takes to be of use, once its kernels are cached and the gallery's data is made.

uv run python -m tests.benchmarks.startup
"""

import statistics
import subprocess
import sys
import time

from tests.workbench.browser.driving import NO_BROWSER, SLOW, Tab, find_browser, launched
from tests.workbench.serving import PLANSCOPE, serving

RUNS = 5
SMALL_QUERY = """
import morselflow as pl

fruit = pl.LazyFrame({"name": ["pear", "plum", "pear"], "grams": [180, 60, 150]})
totals = fruit.group_by("name").agg(pl.col("grams").sum()).sort("name").collect()
assert totals.rows() == [("pear", 330), ("plum", 60)]
"""


def seconds_to_exit(*command):
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def seconds_to_a_plan(browser):
    """From the command to the opening example's finished run, in a new tab of a browser that is open."""
    started = time.perf_counter()
    with serving() as server:
        tab = Tab(browser, server.url)
        tab.button("Recording").wait_for(state="attached", timeout=SLOW)  # A live run has no downloads.
        tab.page.locator("[data-node]").first.wait_for()
        seconds = time.perf_counter() - started
        tab.close()
    return seconds


def report(name, measure):
    measure()  # The first launch fills the caches.
    times = [measure() for _ in range(RUNS)]
    print(f"{name:<32}{statistics.median(times):5.2f} s  ({min(times):.2f} to {max(times):.2f})", flush=True)


def main():
    report("a small query", lambda: seconds_to_exit(sys.executable, "-c", SMALL_QUERY))
    on_polars = SMALL_QUERY.replace("morselflow", "polars")
    report("the same on Polars", lambda: seconds_to_exit(sys.executable, "-c", on_polars))
    report("`planscope --help`", lambda: seconds_to_exit(PLANSCOPE, "--help"))
    with launched(find_browser() or sys.exit(NO_BROWSER)) as browser:
        report("`planscope` to a drawn plan", lambda: seconds_to_a_plan(browser))


if __name__ == "__main__":
    main()
