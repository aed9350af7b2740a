"""Make the README's picture: `uv run python -m tests.workbench.browser.screenshot`."""

import sys
from pathlib import Path

from tests.workbench.browser.driving import NO_BROWSER, Tab, find_browser, launched
from tests.workbench.serving import serving

PICTURE = Path(__file__).parents[3] / "docs" / "images" / "page.png"


def main():
    with launched(find_browser() or sys.exit(NO_BROWSER)) as browser, serving() as server:
        tab = Tab(browser, server.url)
        tab.wait_for("examples/three_colours")
        # A process's first run is its slowest, so the picture is of a later one.
        tab.pick("examples/own_data")
        tab.pick("examples/three_colours")
        tab.run()
        tab.wait_for("examples/three_colours")
        tab.editor.get_by_text("maintain_order").wait_for()
        if tab.page.get_by_role("tabpanel").is_visible():
            tab.button("Open or close the tabs").click()
        tab.page.mouse.move(900, 20)
        tab.page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
