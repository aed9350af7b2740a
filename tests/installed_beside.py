"""Use installs that have old libraries: `uv run python -m tests.installed_beside ENVIRONMENT...`.

`.ci/check-versions` makes them and runs this. Each runs the gallery, records Polars and serves the page.
Its answers to the TPC-H queries must be those of this environment, which the tests check.
"""

import json
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import planscope
import planscope_gallery
from tests.installed import Install
from tests.workbench.browser.driving import NO_BROWSER, Tab, find_browser, launched
from tests.workbench.serving import serving

NAMES = [*planscope_gallery.names(), *planscope_gallery.sql_names()]
TPCH = [name for name in NAMES if name.startswith(("tpch/", "sql/q"))]
RUN_EACH = """# the gallery
import sys
from planscope.cli import main

folder, *names = sys.argv[1:]
for name in names:
    sys.argv = ["planscope", "run", name]
    if name.startswith(("tpch/", "sql/q")):
        sys.argv += ["--scale", "0.01", "-o", f"{folder}/{name.replace('/', '-')}.parquet"]
    try:
        main()
    except SystemExit as ended:
        assert ended.code == 0, name
"""
JOB = """
import polars as pl

sales = pl.LazyFrame({"shop": ["north", "south", "north"], "amount": [3, 5, 4]})
print(sales.group_by("shop").agg(pl.col("amount").sum()).sort("shop").collect(engine="streaming").rows())
"""


def run_gallery(install, folder, names):
    install.run(shlex.join(["python", "-c", RUN_EACH, str(folder), *names]))


def check_recording(install, folder):
    (folder / "job.py").write_text(JOB)
    ended = install.run(f"planscope record {folder}/job.py -o {folder}/runs")
    assert ended.stdout.startswith("[('north', 7), ('south', 5)]\n")
    (file,) = (folder / "runs").glob("*.json")
    recording = planscope.load(file)
    assert recording.engine.name == "polars" and recording.outcome.status == "ok"
    assert "group-by" in [node.kind for node in recording.nodes]
    assert recording.phases or recording.engine.version.startswith("1.31.")  # Its log has too few lines.
    assert "group-by" in install.run(f"planscope show {file}").stdout
    assert json.loads(install.run(f"planscope diff {file} {file} --json").stdout)
    for command in ("check", "fix"):
        install.run(f"planscope {command} {folder}/runs")
    for picture in ("run.html", "run.svg", "run.png"):
        install.run(f"planscope export {file} -o {folder}/{picture}")
        assert (folder / picture).stat().st_size > 1000


def check_commands(install, folder):
    check_recording(install, folder)
    run_gallery(install, folder, NAMES)


def check_answers(folder, expected):
    files = sorted(expected.glob("*.parquet"))
    assert len(files) == len(TPCH) >= 44
    for file in files:
        comparison = planscope.compare(file, folder / file.name)
        assert comparison.same, f"{file.stem}: {comparison.summary}"


def check_page(install, browser):
    with serving("ui", program=install.programs / "planscope", env=install.variables) as server:
        tab = Tab(browser, server.url)
        tab.wait_for("examples/three_colours")
        assert "<svg" in tab.download("SVG")
        tab.close()


def main():
    environments = [Path(argument).absolute() for argument in sys.argv[1:]]
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        os.chdir(home)
        installs = {home / each.name: Install(each, home) for each in environments}
        expected = home / "expected"
        for folder in (expected, *installs):
            folder.mkdir()
        run_gallery(Install(Path(sys.prefix), home), expected, TPCH)
        with ThreadPoolExecutor() as pool:
            list(pool.map(check_commands, installs.values(), installs))
        with launched(find_browser() or sys.exit(NO_BROWSER)) as browser:
            for folder, install in installs.items():
                check_answers(folder, expected)
                check_page(install, browser)
    print("planscope works beside the old libraries.")


if __name__ == "__main__":
    main()
