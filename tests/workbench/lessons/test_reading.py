"""A lesson's file, as people type it, and with their mistakes."""

import random
import re
from contextlib import suppress

import pytest

from planscope.lessons.folder import lessons_at
from planscope.lessons.lesson import LessonError
from tests.workbench.lessons.writing import LESSON, changed, read


def gist(lesson):
    steps = [(s.heading, s.phases, s.is_end, s.html, list(map(str, s.claims))) for s in lesson.steps]
    return lesson.title, lesson.query.text, lesson.options, lesson.summary, steps, lesson.questions


def test_the_parts_of_a_lesson():
    lesson = read(LESSON)
    assert (lesson.name, lesson.title, lesson.summary) == ("sorting", "Sorting", "A sort waits.")
    assert (lesson.options.morsel_rows, lesson.options.lanes, lesson.options.threads) == (2, 2, 1)
    assert LESSON.splitlines()[lesson.query_line - 1] == lesson.query.text.splitlines()[0]
    assert gist(lesson)[4] == [
        ("Phase 1: collect", range(1), False, "<p>It takes the rows.</p>\n", ["sort: rows_in = 3"]),
        ("Phase 2", range(1, 2), False, "<p>It sends them.</p>\n", []),
        ("End", None, True, "<p>That is all.</p>\n", []),
    ]
    assert [(each.html, each.answer) for each in lesson.questions] == [("<p>Why?</p>\n", "<p>Because.</p>\n")]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LESSON.replace("\n", "\r\n"),
        LESSON.replace("\n", "\r"),
        "\n\n" + LESSON.rstrip(),
        LESSON.replace(" ", "\N{NO-BREAK SPACE}"),
        LESSON.replace("```", "~~~"),
        LESSON.replace("## ", "### "),
        LESSON.replace("## ", "# "),
        LESSON.replace("# ", "#"),
        re.sub(r"^## (.*)", r"**\1**", LESSON, flags=re.MULTILINE),
        changed("# Sorting", "Sorting\n======="),
        changed("---\n\n# Sorting", 'title: "Sorting"\n---'),
        changed("morsel_rows: 2", "Format: 1.0\n\n# Small.\n  Morsel Rows = '2'  # Two."),
        changed("```python", "``` Py"),
        changed("```python", "```"),
        changed("```check", "```Checks"),
        changed("```check", "```claims"),
        changed("```check", "```Assert"),
        changed("## Question", "## Questions"),
        changed("## Question", "## Q1"),
        changed("Phase 1: collect", "PHASE 1 \N{EN DASH} collect"),
        changed("Phase 1: collect", "Phase one. collect"),
        changed("Phase 2", "phase2:"),
        changed("## End", "## The end"),
        changed("sort: rows_in = 3", "- sort : rows_in==3;"),
        changed("sort: rows_in = 3", "sort: rows_in is 3"),
        changed("Why?\n\nAnswer: Because.", "Why?\n**Answer:** Because."),
        changed("Answer: Because.", "## Answer\n\nBecause."),
        changed("## Question", "## Question 1"),
        changed("It sends them.", "It sends them.\n\n<!-- Ask the class. -->"),
    ],
    ids=lambda text: "",
)
def test_other_ways_to_type_it_give_the_same_lesson(text):
    assert gist(read(text)) == gist(read(LESSON))


@pytest.mark.parametrize(
    ("heading", "phases"),
    [
        ("Phases 2-4", range(1, 4)),
        ("Phases 2 - 4", range(1, 4)),
        ("Phase 2 to 4: more", range(1, 4)),
        ("Phases 2 and 3", range(1, 3)),
        ("Phase 2 - 3 joins at once", range(1, 2)),
        ("Phase 2: 10 rows", range(1, 2)),
    ],
)
def test_a_heading_may_name_several_phases(heading, phases):
    assert read(changed("Phase 2", heading)).steps[1].phases == phases


@pytest.mark.parametrize(
    "heading", ["Phases and ports", "End of file", "Questions to take home", "Part 2", "Case 2"]
)
def test_any_other_heading_comes_after_the_phases(heading):
    lesson = read(changed("Phase 2", heading))
    assert (len(lesson.steps), lesson.closing) == (2, f"<h2>{heading}</h2>\n<p>It sends them.</p>\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "sorting.md: it is empty."),
        ("x" * 1_000_001, "larger than 1 MB"),
        (changed("A sort", "A café").encode("cp1252"), "line 7: this is not UTF-8 text"),
        (LESSON.encode("utf-16"), "line 1: this is not UTF-8 text"),
        (
            changed("morsel_rows: 2", "new setting\nformat: 2"),
            "line 3: this lesson is in format 2, which needs a later",
        ),
        (
            changed("morsel_rows", "morsel_row"),
            'line 2: there is no setting "morsel_row". Did you mean "morsel_rows"?',
        ),
        (changed("rows: 2", "rows: 1.000"), 'line 2: morsel_rows: "1.000" is not a whole number.'),
        (changed("rows: 2", "rows: 0"), "line 2: morsel_rows must be a whole number from 1"),
        (changed("rows: 2", "rows: 2\nmorsel_rows: 3"), "line 3: morsel_rows is already set, on line 2."),
        (changed("rows: 2", "rows: 2\n\n# Note.\nlanes 3"), 'line 5: a setting looks like "morsel_rows: 10"'),
        (changed("rows: 2", "rows: 2\n[lanes]"), "line 3: a setting looks like"),
        (changed("rows: 2", "rows: 2\n\n  - 3"), "line 4: a setting looks like"),
        ("\n\n" + changed("rows: 2", "rows: 2\n  Lanes = none"), 'line 5: lanes: "none" is not a whole'),
        (changed("morsel_rows: 2", "audit: please"), 'line 2: audit: "please" is neither yes nor no'),
        (changed("morsel_rows: 2", "keep_rows: 999"), "line 2: keep_rows must be"),
        (changed("morsel_rows: 2", "memory_limit: lots"), "line 2: memory_limit"),
        (changed("morsel_rows: 2", "scale: 0,1"), 'line 2: scale: "0,1" is not a number'),
        (
            changed("morsel_rows: 2", "disabled_rules:\n  - topk"),
            'line 2: disabled_rules: there is no rule "topk". Did',
        ),
        (changed("2\n---", "2"), "line 1: the settings that start here need a line of ---"),
        ("# Title\n" + LESSON, "line 3: settings go at the very top"),
        (changed("query =", "result ="), "line 9: no block of Python sets `query`"),
        (changed("import morselflow", "import polars"), "line 10: a lesson runs on morselflow."),
        ("# Words alone", "line 1: the lesson has no query"),
        (changed('"n")\n```', '"n")'), "line 9: the block that starts here needs a line of ```"),
        (changed("= 3\n```", "= 3"), "line 19: the block that starts here needs a line of ```"),
        (changed("Phase 2", "Phse 2"), 'line 23: "Phse 2" names no phase'),
        (changed("Phase 2", "Phase 0"), "line 23: phases count from 1"),
        (changed("Phase 2", "Phases 2 and 5"), "is not a run of phases"),
        (changed("Phase 2", "Phase 1"), "line 23: Phase 1 already has its text, on line 15."),
        (changed("```check", "```chekc"), 'line 19: a block marked "chekc" would not be checked'),
        (changed("rows_in = 3", "takes three"), "line 20: a claim looks like"),
        (changed("sort: rows_in", "source -> sort rows"), "line 20: a claim looks like"),
        (changed("= 3", "> many"), "line 20: > needs a whole number"),
        (
            changed("all.", "![](https://example.com/a.png)"),
            "line 29: the image https://example.com/a.png is on the web",
        ),
        (changed("all.", "![](a.png)"), "line 29: the image a.png is not there"),
        (changed("all.", "[more](more.md)"), "line 29: there is a link to more.md, but no such file"),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_mistake_names_the_file_and_the_line(text, message, tmp_path):
    with pytest.raises(LessonError, match=r"^sorting\.md") as caught:
        read(text, tmp_path)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("settings", "byline"),
    [
        ("author: Joins: a course, 100% [draft]", "Joins: a course, 100% [draft]"),
        ("author:\n- Ann\n\n    - 'Bo'\n  date = 2026-03-01  # Spring.", "Ann, Bo · 2026-03-01"),
        ("Author: “#1 teacher”; no", "“#1 teacher”; no"),
        ("", ""),
    ],
)
def test_settings_are_text_and_not_yaml(settings, byline):
    assert read(changed("morsel_rows: 2", settings)).byline == byline


def test_a_damaged_lesson_is_read_or_refused():
    chance = random.Random(5)
    scraps = ["", "\n", "#", "```", "---", ":", "=", "->", ";", "[a](//[)", "![](\0.png)", "²", "\n## ", "> "]
    read_whole = 0
    for _ in range(400):
        start = chance.randrange(len(LESSON))
        with suppress(LessonError):
            read(LESSON[:start] + chance.choice(scraps) + LESSON[start + chance.randrange(12) :])
            read_whole += 1
    assert 100 < read_whole < 400


def test_markup_stays_text_and_an_image_is_taken_in(tmp_path):
    (tmp_path / "a b.png").write_bytes(b"picture")
    text = "<script>x</script>\n\n<b onclick=x>y</b> [z](javascript:x) ![](<a b.png>)"
    html = read(changed("That is all.", text), tmp_path).steps[-1].html
    assert set(re.findall(r"<(\w+)", html)) == {"p", "img"}
    assert "&lt;script&gt;x" in html and 'src="data:image/png;base64,cGljdHVyZQ=="' in html


@pytest.mark.parametrize(
    "block",
    [
        "```claims\nIt takes three rows.",
        "```\nsort: rows_in = 3",
        "```text\nsort: rows_in = 3",
        "```cliams\nphases = 2",
    ],
)
def test_a_block_that_may_be_meant_as_claims_is_shown_with_a_warning(block):
    lesson = read(changed("```check\nsort: rows_in = 3", block))
    [warning] = lesson.warnings
    assert re.match(r"sorting\.md, line (19|20): this block is shown, and not checked", warning)
    assert block.split("\n")[1] in lesson.steps[0].html and lesson.steps[0].claims == []


def test_a_linked_file_is_taken_in_and_a_linked_lesson_is_not(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("data/my fruit.csv", "next.md", "README.md"):
        (tmp_path / name).write_text("fig")
    text = (
        "[a](data/my%20fruit.csv) [b](README.md) [c](./next.md) [d](next.html) [e](https://example.com/a.csv)"
    )
    lesson = read(changed("That is all.", text), tmp_path)
    taken = "data:application/octet-stream;base64,Zmln"
    hrefs = re.findall(r'href="(.*?)"', lesson.steps[-1].html)
    assert hrefs == [taken, taken, "next.html", "next.html", "https://example.com/a.csv"]
    assert 'download="my fruit.csv"' in lesson.steps[-1].html and lesson.warnings == []


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("gone.csv", "is not there"),
        ("large.csv", "is larger than 2 MB"),
        ("../private.csv", "is outside the lesson's folder"),
        ("C:/data/a.csv", "is outside the lesson's folder"),
        ("#phase-2", "is a place in a page"),
    ],
)
def test_a_link_that_leads_nowhere_gets_a_warning(tmp_path, target, problem):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/large.csv").write_bytes(bytes(2_000_001))
    (tmp_path / "private.csv").write_text("fig")
    lesson = read(changed("That is all.", f"That is all.\nSee [this]({target})."), tmp_path / "course")
    [warning] = lesson.warnings
    assert warning.startswith(f"sorting.md, line 30: a link leads nowhere: {target} {problem}")
    assert "base64" not in lesson.steps[-1].html


def test_a_folder_is_read_in_order_and_without_its_other_files(tmp_path):
    for name in ("10 last.md", "2 First.MD", "9.markdown"):
        (tmp_path / name).write_text(LESSON)
    for name in ("README.md", "._9.md", "~$9.md", "_draft.md", "notes.txt"):
        (tmp_path / name).write_text("No lesson.")
    assert [lesson.name for lesson in lessons_at(tmp_path)] == ["2 First", "9", "10 last"]

    (tmp_path / "9.md").write_text(LESSON)
    (tmp_path / "empty.md").touch()
    with pytest.raises(LessonError, match=r"9\.md: it has the same name as .*\n.*empty\.md: it is empty"):
        lessons_at(tmp_path)
