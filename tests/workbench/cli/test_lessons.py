"""`planscope lessons`, on a teacher's folder."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.workbench.lessons.writing import LESSON, changed


@pytest.fixture
def course(command):
    Path("course").mkdir()
    Path("course/sorting.md").write_text(LESSON)
    return Path("course")


def files_of(site):
    return sorted(path.relative_to(site).as_posix() for path in Path(site).rglob("[!.]*.*"))


def test_a_folder_becomes_pages_handouts_slides_and_a_worksheet(command, course):
    Path("course/sorting.md").write_text(changed("# Sorting", "# Sorting <a> & </script>"))
    assert command("lessons course -o new/site") == (0, "Wrote 1 lesson. Open new/site/index.html\n", "")
    site = Path("new/site")
    assert files_of(site) == [
        "handouts/sorting.html",
        "index.html",
        "print/answer-key.html",
        "print/worksheet.html",
        *(f"slides/sorting/{name}.svg" for name in ("end", "phase-1", "phase-2")),
        "sorting.html",
    ]
    slide = " ".join(ElementTree.parse(site / "slides/sorting/phase-1.svg").getroot().itertext())
    assert all(words in slide for words in ("Sorting <a> & </script>", "Phase 1: collect", "collecting"))
    assert (site / "sorting.html").read_text().count("</script>") == 2
    assert "It sends them." in (site / "handouts/sorting.html").read_text()

    sheet, key = ((site / f"print/{name}.html").read_text() for name in ("worksheet", "answer-key"))
    assert "Why?" in sheet and "Why?" in key
    for answer in ("Because.", "The sink collects the result. Rows come from the sort by n."):
        assert answer in key and answer not in sheet


def test_data_beside_a_lesson_is_found_and_no_path_is_published(command, tmp_path):
    course = tmp_path / "my course"
    course.mkdir()
    Path("link").symlink_to(course)
    for file in (course / "near.parquet", course / "full.parquet", tmp_path / "far.parquet"):
        pq.write_table(pa.table({"page": ["/home/index.html"]}), file)
    (course / "helper.py").write_text("def tidy(frame):\n    return frame.sort('page')\n")
    paths = ["near.parquet", str(course / "full.parquet"), str(tmp_path / "far.parquet")]
    scans = f"pl.concat([pl.scan_parquet(path) for path in {paths}])"
    code = f"import morselflow as pl\nfrom helper import tidy\nquery = tidy({scans})"
    (course / "paths.md").write_text(f"# Paths\n\nSee {paths[2]}.\n\n## Question\n\n```python\n{code}\n```\n")

    assert command("lessons link -o site").code == 0
    for name in files_of("site"):
        text = Path("site", name).read_text()
        assert tmp_path.name not in text and "my course" not in text, name
    view = json.loads(re.search(r'id="view">(.*?)</script>', Path("site/paths.html").read_text())[1])
    assert view["results"][0]["columns"][0]["cells"] == ["/home/index.html"] * 3
    assert "helper.py" in {node["source"]["file"] for node in view["recording"]["nodes"] if node["source"]}


def test_no_answer_is_printed_for_the_students(command, course):
    text = changed("## Question", "## Questions").replace(
        "It sends them.", "When?\n\nAnswer: Because it can."
    )
    (course / "sorting.md").write_text(text)
    assert command("lessons course -o site").code == 0
    handout, sheet, key, page = (
        Path(f"site/{name}.html").read_text()
        for name in ("handouts/sorting", "print/worksheet", "print/answer-key", "sorting")
    )
    assert "Why?" in handout and "When?" in handout and "Why?" in sheet
    assert "Because" not in handout + sheet
    assert "Because." in key and "Because it can." in page


def test_a_warning_is_printed_and_is_not_published(command, course):
    (course / "sorting.md").write_text(changed("That is all.", "[The data](fruit.csv)"))
    ended = command("lessons course -o site")
    assert ended.code == 0
    assert ended.err.startswith("Warning: course/sorting.md, line 29: a link leads nowhere: fruit.csv is not")
    assert "leads nowhere" not in Path("site/sorting.html").read_text()


def test_every_false_claim_is_told_and_nothing_is_written(command, course):
    for name in ("a.md", "b.md"):
        (course / name).write_text(changed("= 3", "= 4"))
    ended = command("lessons course -o site")
    assert ended.code == 1 and not Path("site").exists()
    assert re.findall(r"course/\w\.md, line \d+", ended.err) == [
        "course/a.md, line 20",
        "course/b.md, line 20",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lessons gone -o site", "gone: there is no such folder or file."),
        ("lessons q.py -o site", "q.py: a lesson's name ends in .md."),
        ("lessons . -o site", "the folder holds no lessons"),
        ("lessons course -o q.py", "q.py: it is a file."),
        ("lessons bad -o site", "bad/index.md, line 23: phases count from 1."),
        ("ui bad", "bad/index.md, line 23: phases count from 1."),
    ],
)
def test_wrong_usage_gets_one_message(command, course, line, message):
    Path("bad").mkdir()
    Path("bad/index.md").write_text(changed("Phase 2", "Phase 0"))
    ended = command(line)
    assert ended.code == 2 and message in ended.err and ended.err.count("\n") == 1


def test_a_site_replaces_only_what_an_earlier_one_wrote(command, course):
    assert command("lessons course -o site").code == 0
    Path("site/slides/mine.svg").write_text("Mine.")
    (course / "sorting.md").rename(course / "renamed.md")
    assert command("lessons course/renamed.md -o site").code == 0
    assert "slides/mine.svg" in files_of("site") and "renamed.html" in files_of("site")
    assert [path for path in Path("site").rglob("*") if "sorting" in path.name] == []

    Path("index.html").write_text("Mine.")
    ended = command("lessons course -o .")
    assert ended.code == 2 and "index.html: it is not from an earlier site" in ended.err
    assert Path("index.html").read_text() == "Mine." and not Path("renamed.html").exists()
