"""Use a fresh install: `uv run python -m tests.installed ENVIRONMENT`. `.ci/check-wheel` runs this.

It works in another folder, with empty caches, nothing on PATH and no Polars. It changes ENVIRONMENT, so
that nothing can be cached there.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import planscope
import planscope_gallery
from tests.promises.surface import commands
from tests.workbench.browser.driving import NO_BROWSER, SLOW, Tab, find_browser, launched
from tests.workbench.serving import serving

COMPILING = "morselflow is compiling"
SCRIPT = 'import morselflow as pl\nprint(pl.LazyFrame({"n": [2, 1]}).sort("n").collect().rows())\n'
RUN_EACH = """
import sys
from planscope.cli import main

for name in sys.argv[1:]:
    sys.argv = ["planscope", "run", name]
    try:
        main()
    except SystemExit as ended:
        assert ended.code == 0, name
"""


class Install:
    def __init__(self, environment, home):
        self.programs = environment / "bin"
        self.packages = next(environment.glob("lib/python*/site-packages"))
        self.variables = {"HOME": str(home), "PATH": str(home / "no-programs")}
        self.commands_used = set()

    def run(self, line, code=0):
        print(f"$ {line.splitlines()[0]}", flush=True)
        program, *arguments = shlex.split(line)
        ended = subprocess.run(
            [self.programs / program, *arguments], env=self.variables, capture_output=True, text=True
        )
        assert ended.returncode == code, ended.stderr
        self.commands_used.add(arguments[0])
        return ended

    def forbid_caching(self):
        """Permissions do not hold for root, so a file takes the place of each folder that numba would use."""
        for package in (self.packages / "morselflow").rglob("__init__.py"):
            shutil.rmtree(package.with_name("__pycache__"), ignore_errors=True)
            package.with_name("__pycache__").touch()


def viewer_files(packages):
    folder = packages / "planscope/render/html/viewer"
    return {path.relative_to(folder) for path in folder.rglob("*")}


def check_contents(install):
    for package in ("morselflow", "planscope", "planscope_gallery"):
        assert (install.packages / package / "py.typed").exists()
    assert viewer_files(install.packages) == viewer_files(Path(planscope.__file__).parents[1])
    assert "No module named 'polars'" in install.run("python -c 'import polars'", code=1).stderr
    assert install.run("planscope --version").stdout.startswith("planscope ")


def check_page(install, browser):
    with serving("ui", program=install.programs / "planscope", env=install.variables) as server:
        tab = Tab(browser, server.url)
        compiling = tab.page.get_by_text("Compiling the engine's kernels")
        compiling.wait_for(timeout=SLOW)
        tab.page.locator("[data-node]").first.wait_for()
        assert compiling.is_visible(), "The plan waited for the compiler."
        tab.wait_for("examples/three_colours")
        assert "<svg" in tab.download("SVG")
        tab.pick("sql/q03")
        tab.choose("lessons/04")
        tab.wait_for("Build and probe")
        tab.button("Present").click()
        tab.page.get_by_role("heading", name="Phase 1").first.wait_for()
        tab.close()
    install.commands_used.add("ui")


def check_commands(install):
    Path("job.py").write_text(SCRIPT)
    Path("sales.csv").write_text("shop,amount\nnorth,3\nnorth,4\n")
    Path("totals.sql").write_text("select shop, sum(amount) as total from sales group by shop")

    script = install.run("python job.py")
    assert (script.stdout, script.stderr) == ("[(1,), (2,)]\n", ""), "The kernels were not kept."
    install.run("planscope run totals.sql --table sales=sales.csv -o totals.csv")
    assert Path("totals.csv").read_text().split() == ['"shop","total"', '"north",7']
    install.run("planscope run findings/full_sort --record before.json")
    install.run("planscope record job.py -o runs")
    (after,) = Path("runs").glob("*.json")
    assert "sort" in install.run(f"planscope diff before.json {after}").stdout
    assert "full-sort" in install.run("planscope check before.json --fail-on all", code=1).stdout
    assert "sort" in install.run("planscope show runs").stdout
    install.run("planscope fix runs")
    install.run("planscope recorder -o recorder.pyz")
    assert Path("recorder.pyz").exists()
    install.run("planscope plan tpch/q03 -o plan.png")
    assert Path("plan.png").read_bytes().startswith(b"\x89PNG")
    install.run("planscope export before.json -o phase.svg --phase 1")
    assert "sort" in Path("phase.svg").read_text()
    install.run("planscope export before.json -o run.trace.json")
    assert json.loads(Path("run.trace.json").read_text())["traceEvents"]
    install.run("planscope export before.json -o run.html")
    install.run("planscope lessons -o site")
    assert Path("site/slides/01-morsels/phase-1.svg").exists()
    assert Path("site/handouts/01-morsels.html").exists()

    names = [*planscope_gallery.names(), *planscope_gallery.sql_names()]
    install.run(f"python -c {shlex.quote(RUN_EACH)} {' '.join(names)}")


def check_written_pages(browser):
    for page in ("run.html", "site/13-spilling.html"):
        tab = Tab(browser, Path(page).absolute().as_uri(), offline=True)
        tab.button("Last phase").click()
        assert tab.position.text_content() == "End"
        tab.close()


def check_with_no_cache_at_all(install):
    install.variables["HOME"] = os.devnull
    script = install.run("python job.py")
    assert script.stdout == "[(1,), (2,)]\n"
    assert COMPILING in script.stderr and "NUMBA_CACHE_DIR" in script.stderr


def main():
    environment = Path(sys.argv[1]).absolute()
    with TemporaryDirectory() as home, launched(find_browser() or sys.exit(NO_BROWSER)) as browser:
        os.chdir(home)
        install = Install(environment, Path(home))
        install.forbid_caching()
        check_contents(install)
        check_page(install, browser)
        check_commands(install)
        check_written_pages(browser)
        check_with_no_cache_at_all(install)
        assert install.commands_used >= set(commands())
    print("The install works.")


if __name__ == "__main__":
    main()
