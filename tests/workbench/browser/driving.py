"""Using the page as a person does."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from planscope.recording.reading import parse
from tests.workbench.waiting import PATIENCE_SECONDS

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
NO_BROWSER = f"no Chromium or Chrome on PATH (looked for {', '.join(_BROWSERS)})"

# Each window would draw Chromium's own toolbar as web pages, which costs a second. This list takes the
# place of Playwright's, so it repeats the features that hold back paints or reach for the network.
_FEATURES_OFF = """
    InitialWebUI WebUIOmniboxAimPopup WebUIOmniboxFullPopup WebUIOmniboxPopup WebUIReloadButton
    AimEnabled AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades LensOverlay
    MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
"""
_FLAGS = ["--disable-gpu", f"--disable-features={','.join(_FEATURES_OFF.split())}"]

_PATIENCE_MILLISECONDS = 60_000  # A busy machine must not fail a test.
expect.set_options(timeout=_PATIENCE_MILLISECONDS)
WINDOW = {"width": 1440, "height": 900}
SLOW = PATIENCE_SECONDS * 1000

PORTS = """pipes => Object.fromEntries(
    pipes.map(pipe => [pipe.dataset.pipe, {send: pipe.dataset.send, recv: pipe.dataset.recv}]))"""
IDS = "nodes => nodes.map(node => node.dataset.node)"


def find_browser():
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def launched(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


def inside(inner, outer):
    return all(
        outer[start] <= inner[start] and inner[start] + inner[length] <= outer[start] + outer[length]
        for start, length in (("x", "width"), ("y", "height"))
    )


class Tab:
    def __init__(self, browser, url, *, offline=False, first_script=None):
        self.page = page = browser.new_page(viewport=WINDOW, reduced_motion="reduce", offline=offline)
        page.set_default_timeout(_PATIENCE_MILLISECONDS)
        self.errors, self.requests = [], []
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on("dialog", lambda dialog: (self.errors.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: self.requests.append(request.url))
        self.canvas = page.locator("[data-viewer]")
        self.inspector = page.locator("[data-inspector]")
        self.title = page.locator(".planscope h1")
        self.position = page.locator(".position")
        self.failure = page.locator(".failure")
        self.editor = page.locator("iframe").first.content_frame
        self._own = (f"http://{urlsplit(url).netloc}/", url, "data:", "blob:")
        if first_script:
            page.add_init_script(first_script)
        page.goto(url)

    def close(self):
        """Every tab must end with no script error, and with no request to anywhere but its own server."""
        self.page.context.close()
        assert self.errors == []
        assert [url for url in self.requests if not url.startswith(self._own)] == []

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def node(self, id):
        return self.page.locator(f'[data-node="{id}"]')

    def wait_for(self, title):
        """Wait until the run of that name is on show."""
        expect(self.title).to_have_text(title, timeout=SLOW)
        expect(self.page.locator(".planscope[aria-busy=true]")).to_have_count(0, timeout=SLOW)

    def choose(self, name):
        box = self.page.get_by_role("combobox", name="Query")
        box.click()
        box.fill(name)
        self.page.get_by_role("option", name=name).first.click()

    def pick(self, name):
        self.choose(name)
        self.wait_for(name)

    def write(self, text):
        self.editor.locator("#query .ace_content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def run(self):
        self.editor.get_by_role("button", name="Run").click()

    def editor_text(self):
        return self.editor.locator("#query .ace_editor").evaluate("element => element.env.editor.getValue()")

    def upload(self, name, content):
        if not self.page.locator("input[type=file]").count():
            self.page.get_by_role("button", name="Open a file").click()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content.encode()}
        self.page.locator("input[type=file]").set_input_files(file)

    def step_to(self, phase):
        """Go to the phase of that number by the keyboard."""
        self.canvas.press("Home")
        for _ in range(phase - 1):
            self.canvas.press("ArrowRight")

    def download(self, label):
        with self.page.expect_download() as started:
            self.button(label).click()
        return started.value.path().read_text()

    def recording(self):
        return parse(self.download("Recording").encode(), "download").model_dump(mode="json")

    def clipped_titles(self):
        script = "all => all.filter(title => title.scrollWidth > title.clientWidth).map(t => t.textContent)"
        return self.page.locator("[data-node] .kind").evaluate_all(script)

    def show_table(self, name):
        tab = self.page.get_by_role("tab", name=name)
        if tab.get_attribute("aria-selected") != "true":
            tab.click()

    def column(self, name):
        """The cells under a heading of the open table."""
        panel = self.page.get_by_role("tabpanel")
        index = panel.locator("th").all_text_contents().index(name)
        return panel.locator(f"td:nth-child({index + 1})").all_text_contents()
