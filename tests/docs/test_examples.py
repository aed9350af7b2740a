"""The examples in the README, the docs and the commands' help run, and the links lead somewhere."""

import re
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import morselflow as pl
import planscope
from planscope.cli import main
from tests.promises.surface import commands
from tests.workbench.jobs.building import joined, query, save_run

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

JOB = 'import polars as pl\npl.LazyFrame({"n": [2, 1]}).sort("n").collect(engine="streaming")\n'
QUERY = 'import morselflow as pl\nquery = pl.LazyFrame({"n": [2, 1]}).sort("n")\n'
SALES = "shop,amount\nnorth,3\nsouth,5\n"
READERS_FILES = {
    "job.py": JOB,
    "etl/nightly.py": JOB,
    "report.py": QUERY,
    "totals.sql": "select shop, sum(amount) from sales group by shop",
    "sales.csv": SALES,
    "exports/sales.csv": SALES,
    "my-course/sorting.md": f"# Sorting\n\n```python\n{QUERY}```\n",
}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    # The examples in contributing.md are changes to the source, and have a test of their own.
    pages = [page for page in PAGES if blocks(page, language) and page.name != "contributing.md"]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The working folder has the files that the examples take for granted."""
    for name, text in READERS_FILES.items():
        (tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "work" / name).write_text(text)
    (tmp_path / "etl").mkdir()
    (tmp_path / "etl" / ".venv").symlink_to(sys.prefix)
    monkeypatch.chdir(tmp_path / "work")
    pl.LazyFrame({"status": ["open"]}).sink_parquet("orders.parquet")


@pytest.fixture
def shell(readers_folder, monkeypatch, capfd):
    """Run a line, and give what it printed. The page is not served: the browser tests do that."""
    monkeypatch.setattr("planscope.app.server.serve", lambda listener, *_, **__: listener.close())

    def shell(line):
        words = shlex.split(re.sub(r"--port \d+", "--port 0", line.removeprefix("uv run ")), comments=True)
        if words[:1] == ["planscope"]:
            monkeypatch.setattr(sys, "argv", words)
            with pytest.raises(SystemExit) as ended:
                main()
            printed = capfd.readouterr()
            assert ended.value.code == 0, (line, printed.err)
            return printed.out
        if words[:1] == ["python"]:
            subprocess.run([sys.executable, *words[1:]], check=True)
        if words and words[0].startswith("POLARS_"):
            subprocess.run(
                line.replace(" python ", f" {shlex.quote(sys.executable)} "), shell=True, check=True
            )
        return None

    return shell


@pages_with("python")
def test_its_python_runs(page, readers_folder):
    for number, example in enumerate(blocks(page, "python")):
        file = Path(f"example_{number}.py").resolve()  # A recording reads the lines of its query.
        file.write_text(example, encoding="utf-8")
        exec(compile(example, file, "exec"), {})


@pages_with("sh")
def test_its_commands_run(page, shell):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        shell(line)


@pytest.mark.parametrize("name", commands())
def test_a_commands_help_has_examples_that_run(name, shell):
    recording = planscope.record(pl.LazyFrame({"n": [2, 1]}).sort("n"))
    for file in ("q03.json", "before.json", "after.json"):
        recording.save(file)
    for folder in ("accepted", "runs", "runs", "runs"):
        save_run(folder, query(joined()))
    examples = shell(f"planscope {name} --help").partition("Examples:")[2].strip().splitlines()
    assert {example.split()[1] for example in examples} == {name}
    for example in examples:
        shell(example)


def test_the_version_is_the_distributions(shell):
    assert shell("planscope --version") == f"planscope {version('planscope')}\n"


def test_every_flag_is_in_the_docs():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    options = [each.opts for command in commands().values() for each in command.params]
    assert [
        flags for flags in options if flags[0][0] == "-" and not any(flag in text for flag in flags)
    ] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\(([\w./-]+\.\w+)?(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    tables = PAGES[0].read_text(encoding="utf-8").partition("\n## Docs\n")[2]
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in tables] == []
