"""Claims held against real runs."""

from dataclasses import replace
from pathlib import Path

import pytest

from planscope.lessons.folder import built_in_lessons, lessons_at
from planscope.lessons.lesson_view import changes_to, guide_to, outcome_in
from planscope.lessons.running import run_lesson
from tests.workbench.lessons.writing import LESSON, changed, read


@pytest.fixture(scope="module")
def lesson_run():
    return run_lesson(read(LESSON))


def test_a_lesson_in_the_first_format_still_opens_and_holds():
    [lesson] = lessons_at(Path(__file__).with_name("format-1.md"))
    _, recording, _, guide = run_lesson(lesson)
    assert guide.mistakes == []
    assert sum(len(step.verdicts) for step in (guide.introduction, *guide.steps)) == 26
    assert [step.entries for step in guide.steps] == [[0], [0, 1], [2]]
    assert (lesson.title, lesson.byline) == ("All of format 1", "The planscope project · 2026")
    assert "An aside" in guide.steps[0].html and "Sort the other way" in guide.closing
    assert (recording.engine.lanes, recording.engine.morsel_rows, recording.kept.rows_per_pipe) == (3, 2, 4)


def test_the_example_in_the_docs_holds():
    page = (Path(__file__).parents[3] / "docs" / "teaching.md").read_text("utf-8")
    _, _, _, guide = run_lesson(read(page.split("````")[1].removeprefix("markdown")))
    assert guide.mistakes == [] and sum(len(step.verdicts) for step in guide.steps) == 5
    assert all(f"`{lesson.name}`" in page for lesson in built_in_lessons())


@pytest.mark.parametrize(
    ("claim", "found"),
    [
        ("sort: rows_in = 4", "3."),
        ("sort: rows in > 3", "3."),
        ("sort: rows_out = 3", "0."),
        ("sort: state = emitting", "collecting."),
        ("sort: color = red", "yellow."),
        ("sort: detail has descending", "by: n."),
        ("sort: count = 0", "1."),
        ("phases = 1", "2."),
        ("running = sort", "in-memory-source (n1), sort n (n2)."),
        ("running = none", "in-memory-source (n1), sort n (n2)."),
        ("blockers has sink", "sort n (n2)."),
        ("sort -> sink: send = ready", "blocked."),
        ("source → sort: sent_order = 1, 0", "0, 1."),
        ("result: column n = 3, 1, 2", "1, 2, 3."),
        ("result 2: rows = 3", "no result 2."),
        ("sort: rows_im = 3", 'no figure named "rows_im". Did you mean "rows_in"?'),
        (
            "join: state = building",
            'no node "join", only in-memory-source (n1), sort n (n2), in-memory-sink (n3).',
        ),
        (
            "memory: rows_in = 0",
            'several nodes that "memory" fits: in-memory-source (n1), in-memory-sink (n3).',
        ),
        ("source -> sink: rows = 0", "no pipes from source to sink."),
        ("most_memory = source", "sort n (n2)."),
        ("findings has spill", "none."),
        ("finding spill: node = sort", 'no findings of the rule "spill".'),
        ("finding spil: node = sort", 'no findings of the rule "spil". Did you mean "spill"?'),
        ("step sort: rows = 3", 'no counts of steps. They need the setting "audit: yes".'),
        ("step join: rows = 3", 'no step "join", only LazyFrame (s1), sort (s2).'),
        ("sort: state > 1", 'collecting, which ">" does not apply to.'),
    ],
)
def test_a_false_claim_is_told_with_what_the_run_has(lesson_run, claim, found):
    guide = guide_to(read(changed("sort: rows_in = 3", claim)), lesson_run.recording, lesson_run.results)
    said = claim.replace("→", "->")
    assert guide.mistakes == [f'sorting.md, line 20: the lesson says "{said}", but the run has {found}']


def test_a_claim_about_several_phases_must_hold_in_each(lesson_run):
    guide = guide_to(read(changed("Phase 1:", "Phases 1-2:")), lesson_run.recording, lesson_run.results)
    assert guide.mistakes == ['sorting.md, line 20: the lesson says "sort: rows_in = 3", but the run has 0.']


def test_text_for_a_phase_that_never_comes_is_a_mistake(lesson_run):
    guide = guide_to(read(changed("Phase 2", "Phase 3")), lesson_run.recording, lesson_run.results)
    assert guide.mistakes == [
        'sorting.md, line 23: there is no phase 3: the run has 2 phases, and then "End".'
    ]
    assert guide.steps[1].entries == []


@pytest.mark.parametrize(("code", "cause"), [('sort("m")', '"m"'), ("sort(“n”)", "SyntaxError")])
def test_a_query_fails_on_its_line_of_the_lesson(code, cause):
    [mistake] = run_lesson(read(changed('sort("n")', code))).guide.mistakes
    assert mistake.startswith("sorting.md, line 12: the query failed.") and cause in mistake
    assert ".py" not in mistake


@pytest.mark.parametrize(
    "code", ['sort("m")', "sort(“n”)", 'sort("n").nothing', 'sort("n"); del query', "height"]
)
def test_a_failure_names_no_file_that_does_not_exist(code):
    lesson, recording, _, guide = run_lesson(read(changed('sort("n")', code)))
    as_written, edited = (
        outcome_in(lesson, recording.outcome, lesson.query.text + more) for more in ("", "#")
    )
    assert "sorting.py" in recording.outcome.message
    assert (
        "sorting.py" not in f"{guide.mistakes} {as_written} {edited}" and "sorting.md" not in edited.message
    )
    if "line 3" in recording.outcome.message:
        assert "at line 3 of the query (sorting.md, line 12)" in as_written.message


def test_a_lesson_may_be_in_sql():
    text = "# SQL\n\n```sql\nSELECT count(*) AS n\nFROM {}\n```\n\n```check\nresult: column n = 25\n```\n"
    guide = run_lesson(read(text.format("nation"))).guide
    assert guide.mistakes == [] and [verdict.holds for verdict in guide.introduction.verdicts] == [True]
    [mistake] = run_lesson(read(text.format("notion"))).guide.mistakes
    assert mistake.startswith("sorting.md, line 5: the query failed.") and "notion" in mistake


def test_a_learners_changes_are_named_and_are_no_mistakes(lesson_run):
    lesson = lesson_run.lesson
    assert changes_to(lesson, lesson.query.text + "\n", lesson.options) == []
    text = lesson.query.text.replace("[3, ", "[")
    options = lesson.options.model_copy(update={"morsel_rows": 1, "disabled_rules": ["top_k"]})
    changes = changes_to(lesson, text, options)
    assert changes == ["the query", "the morsel size", "the optimizer's rules"]

    other = run_lesson(replace(lesson, query=lesson.query.model_copy(update={"text": text}), options=options))
    guide = guide_to(lesson, other.recording, other.results, changes)
    assert guide.mistakes == []
    assert [(verdict.holds, verdict.found) for verdict in guide.steps[0].verdicts] == [(False, "2")]
