"""The viewer on a large plan, and the size of recordings: `uv run python -m tests.benchmarks.viewer`.

Opening runs from the request for the HTML file to the first frame with the plan in it. A step runs from a
key press to the next frame. Making the file, which lays the plan out, is timed apart.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import planscope
from tests.support.gallery import TPCH
from tests.workbench.browser.driving import NO_BROWSER, WINDOW, find_browser, launched
from tests.workbench.runs import gallery_run, wide_query

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
STEP = f"""async canvas => {{
    const started = performance.now();
    canvas.dispatchEvent(new KeyboardEvent("keydown", {{key: "ArrowRight", bubbles: true}}));
    return await {PAINTED} - started;
}}"""


def time_the_viewer(branches, steps):
    recording = planscope.record(wide_query(branches, steps=7))
    started = time.perf_counter()
    html = recording.to_html()
    print(
        f"{len(recording.nodes)} nodes, {len(recording.phases) - 1} phases: "
        f"{len(html) / 1e6:.1f} MB of HTML, made in {time.perf_counter() - started:.2f} s"
    )
    with launched(find_browser() or sys.exit(NO_BROWSER)) as browser, tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plan.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport=WINDOW)
        page.goto(path.as_uri())
        canvas = page.locator("[data-viewer]")
        print(f"opens in {canvas.evaluate(f'() => {PAINTED}') / 1000:.2f} s")

        def time_steps(title):
            canvas.press("Home")
            times = [canvas.evaluate(STEP) for _ in range(min(steps, len(recording.phases) - 1))]
            print(f"a step, {title}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")

        time_steps("as it opens")
        page.get_by_role("button", name="Fold chains").click()
        time_steps("with nothing folded")
        for name in ("Nodes", "Memory", "Timeline"):
            page.get_by_role("tab", name=name).click()
            time_steps(f"with nothing folded and {name} open")


def measure_recordings(scale):
    sizes = {name: len(gallery_run(name, scale).model_dump_json().encode()) for name in TPCH}
    largest = max(sizes, key=sizes.get)
    print(
        f"recordings at scale {scale:g}: median {statistics.median(sizes.values()) / 1e6:.2f} MB, "
        f"largest {sizes[largest] / 1e6:.2f} MB ({largest})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--branches", type=int, default=50, help="each adds ten nodes to the plan")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--scale", type=float, default=1)
    arguments = parser.parse_args()
    time_the_viewer(arguments.branches, arguments.steps)
    measure_recordings(arguments.scale)


if __name__ == "__main__":
    main()
