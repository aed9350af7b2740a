"""What live debugging costs, and how quickly the page follows: `uv run python -m tests.benchmarks.live`."""

import argparse
import statistics
import sys
import time
from itertools import pairwise

from playwright.sync_api import expect

import morselflow as pl
import planscope
import planscope_gallery
from tests.support.gallery import gallery_query
from tests.workbench.browser.driving import NO_BROWSER, SLOW, Tab, find_browser, launched
from tests.workbench.runs import ENDLESS_QUERY
from tests.workbench.serving import serving

WATCH_HEADER = """root => {
    window.shownAt = [];
    new MutationObserver(() => window.shownAt.push(performance.now())).observe(root, {childList: true});
}"""


def with_a_row_breakpoint(query):
    with planscope.debug(query) as run:
        run.break_on(rows=pl.col("l_discount") < 0)
        assert run.resume() is None


def time_the_engine(scale, repeats):
    ways = {
        "record": planscope.record,
        "record, keeping rows": lambda query: planscope.record(query, keep_rows=5),
        "debug, with no breakpoint": lambda query: planscope.debug(query).finish(),
        "debug, with a row breakpoint that is never hit": with_a_row_breakpoint,
    }
    with planscope_gallery.dataset(scale):
        query = gallery_query("tpch/q03", pl)
    times = {name: [] for name in ways}
    for _ in range(repeats):
        for name, way in ways.items():
            started = time.perf_counter()
            way(query)
            times[name].append(time.perf_counter() - started)
    for name, taken in times.items():
        print(f"tpch/q03, {name}: {min(taken):.3f} s, {min(taken) / min(times['record']):.2f} times record")


def time_the_page(seconds):
    with launched(find_browser() or sys.exit(NO_BROWSER)) as browser, serving() as server:
        tab = Tab(browser, server.url)
        tab.wait_for("examples/three_colours")
        tab.write(ENDLESS_QUERY)
        tab.run()
        expect(tab.button("Pause")).to_be_visible(timeout=SLOW)
        tab.page.locator(".planscope .run").evaluate(WATCH_HEADER)
        tab.page.wait_for_timeout(seconds * 1000)
        shown = tab.page.evaluate("window.shownAt")
        longest = max(later - earlier for earlier, later in pairwise(shown))
        print(f"the page is updated {len(shown) / seconds:.1f} times a second; longest gap {longest:.0f} ms")

        tab.button("Pause").click()
        stop, times = tab.page.locator("[data-stop]"), []
        stop.wait_for()
        for _ in range(10):
            header = tab.page.locator(".planscope header").element_handle()
            started = time.perf_counter()
            tab.button("Step one morsel").click()
            tab.page.wait_for_function("header => !header.isConnected", arg=header)
            times.append(time.perf_counter() - started)
        print(f"a morsel step, from click to screen: median {statistics.median(times) * 1000:.0f} ms")

        tab.button("Resume").click()
        tab.button("Pause").wait_for()
        tab.button("Cancel").click()
        started = time.perf_counter()
        while not tab.failure.count():  # Playwright's own waits look less and less often.
            time.sleep(0.02)
        print(f"Cancel, from click to screen: {(time.perf_counter() - started) * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10, help="for how long to watch the page")
    arguments = parser.parse_args()
    time_the_engine(arguments.scale, arguments.repeats)
    time_the_page(arguments.seconds)


if __name__ == "__main__":
    main()
