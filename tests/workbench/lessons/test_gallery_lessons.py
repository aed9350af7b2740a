"""The gallery's lessons say what really happens."""

import html
import re
from dataclasses import replace

import pytest

import morselflow as pl
import planscope
from morselflow.config import DEFAULT_MORSEL_ROWS
from planscope.fixes import findings_with_fixes
from planscope.fixes.choosing import edited_texts
from planscope.lessons.claims import read_claims, verdict_on
from planscope.lessons.diagnosis_values import Diagnosis
from planscope.lessons.folder import built_in_lessons
from planscope.lessons.run_values import RunValues
from planscope.lessons.running import run_lesson
from planscope.queries.job import Job

LESSONS = {lesson.name[:2]: lesson for lesson in built_in_lessons()}
every_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=lambda lesson: lesson.name)


def numbers_in(text):
    return {int(number.replace(",", "")) for number in re.findall(r"(?<![a-z])\d+(?:,\d{3}\b)*", text)}


def words_of(markup):
    """A section's prose, without its blocks of code."""
    return " ".join(re.sub(r"<pre.*?</pre>", "", markup, flags=re.DOTALL).split())


def run_with(lesson, text, **settings):
    query = lesson.query.model_copy(update={"text": text})
    return run_lesson(replace(lesson, query=query, options=lesson.options.model_copy(update=settings)))


def rows_of(lesson_run):
    return sorted(lesson_run.recording.result.rows())


def course_of(recording):
    moves = [move.model_dump(exclude={"t_ns"}) for move in recording.kept.moves]
    return [(phase.running, phase.ports, phase.states, phase.flows) for phase in recording.phases], moves


@every_lesson
def test_its_claims_hold_in_a_run_that_repeats(lesson):
    _, recording, _, guide = run_lesson(lesson)
    assert guide.mistakes == []
    assert [step.entries for step in guide.steps] == [[index] for index in range(len(recording.phases))]
    assert all(step.html and step.verdicts for step in guide.steps)
    assert recording.engine.threads == 1
    assert course_of(run_lesson(lesson).recording) == course_of(recording)


@every_lesson
def test_each_number_in_its_text_is_claimed(lesson):
    claimed = {DEFAULT_MORSEL_ROWS}
    for step in [lesson.introduction] * lesson.opens_on_overview + lesson.steps:
        claimed |= numbers_in(" ".join(claim.value for claim in step.claims))
        assert numbers_in(words_of(step.html)) <= claimed, step.heading


@pytest.mark.parametrize(
    "term",
    [
        *("plan", "morsel", "node", "pipe", "scan", "sink", "phase", "lane", "consume token", "port"),
        *("inspector", "state update", "pipeline blocker", "hash table", "source token", "partition"),
        *("row group", "thread", "distributor", "linearizer", "optimizer", "spill", "overview", "audit"),
    ],
)
def test_a_term_is_explained_in_the_paragraph_that_first_uses_it(term):
    sections = (section for lesson in LESSONS.values() for section in (lesson.introduction, *lesson.steps))
    paragraphs = (text for section in sections for text in words_of(section.html).split("</p>"))
    first = next(text for text in paragraphs if re.search(rf"\b{term}s?\b", text))
    assert re.search(f"<strong>{term}s?</strong>", first)


@pytest.mark.parametrize("number", ["01", "03", "04", "05", "06", "08", "09", "12", "13", "14"])
def test_its_sql_gives_the_same_rows(number):
    lesson = LESSONS[number]
    [shown] = re.findall(r"<pre>(.*?)</pre>", lesson.introduction.html, flags=re.DOTALL)
    text = html.unescape(re.sub(r"<[^>]*>", "", shown))
    sql = lesson.query.model_copy(update={"file": "q.sql", "text": text, "reads_tpch": True})
    ours, theirs = rows_of(run_lesson(lesson)), rows_of(run_lesson(replace(lesson, query=sql)))
    if number == "14":  # In SQL, the median of decimals is a decimal.
        theirs = [(mode, pytest.approx(float(price), abs=0.01)) for mode, price in theirs]
    assert len(ours) > 0 and theirs == ours


def test_back_pressure_shows_within_half_a_minute_and_rests_on_no_time():
    [claim] = [claim for claim in LESSONS["07"].steps[1].claims if claim.figure == "fullest_at_move"]
    assert int(claim.value) * 0.64 < 30  # A move of the animation takes that many seconds.
    assert not any("Output wait" in step.html for step in LESSONS["07"].steps)


def test_the_fix_of_the_job_that_ran_out_of_memory_keeps_the_result_and_the_limit():
    lesson = LESSONS["14"]
    before = run_lesson(lesson)
    files = {lesson.query.file: lesson.query.text}
    findings = findings_with_fixes(before.recording, files)
    [fix] = [finding.fix for finding in findings if finding.fix]
    after = run_with(lesson, edited_texts(files, fix.edits)[lesson.query.file])
    assert rows_of(after) == rows_of(before)
    assert max(node.metrics.peak_bytes for node in after.recording.nodes) <= 1_000_000


def test_the_slow_function_and_the_expression_give_the_same_months():
    lesson = LESSONS["15"]
    after = run_with(
        lesson, lesson.query.text.replace("map_elements(month_of, pl.String)", 'dt.strftime("%Y-%m")')
    )
    assert rows_of(after) == rows_of(run_lesson(lesson))
    assert findings_with_fixes(after.recording, {}) == []


def test_the_total_that_was_too_high_is_traced_to_the_customer_who_moved():
    lesson = LESSONS["16"]

    def repeated_rows(query):
        [join] = [step for step in planscope.why(query, pl.col("total") == 150).steps if step.has_repeats]
        return join.repeated().sources[1].rows.rows()

    assert Job(lesson.query, lesson.options).ask(repeated_rows) == [(2, "S", 2020), (2, "E", 2024)]
    guarded = run_with(lesson, lesson.query.text.replace('how="left"', 'how="left", validate="m:1"'))
    assert "m:1" in guarded.recording.outcome.message


@every_lesson
def test_it_asks_a_question_and_suggests_an_experiment(lesson):
    assert [bool(question.answer) for question in lesson.questions] == [True]
    assert "Try this" in lesson.closing


@pytest.mark.parametrize(
    ("number", "edits", "claims"),
    [
        ("01", {"morsel_rows": 1}, "filter: morsels_out = 8"),
        ("01", {"<= 5": "<= 7"}, "filter: morsels_out = 5"),
        ("02", {'"n_name"),': '"n_name"), pl.LazyFrame({"name": ["x"]}),'}, "phases = 3"),
        ("03", {".len()": '.len().filter(pl.col("len") > 2)'}, "phases = 3\nfilter: count = 1"),
        ("03", {"True)": "True).head(3)"}, "sort: count = 0\ntop-k: colour = plain"),
        ("04", {"force_right": "force_left"}, "join: build side = left"),
        (
            "04",
            {"nation.join(": "nation.head(3).join(", "    region,": '    region, how="right",'},
            "phases = 3",
        ),
        ("05", {"9900": "5000"}, "join: build side = right"),
        ("05", {"    supplier,": '    supplier, maintain_order="left",'}, "join: chosen because has order"),
        ("06", {"o_orderstatus": "o_orderkey"}, "group-by: peak_bytes > 200000"),
        ("06", {".mean()": ".median()"}, "in-memory-map: colour = red"),
        ("07", {"lanes": 2}, "nation -> join: most_queued = 11"),
        ("07", {"13": "25"}, "nation -> join: most_queued = 6"),
        ("08", {"head(3)": "head(1000)"}, "customer: row groups read = 150 of 150"),
        (
            "08",
            {"lucky.select": 'lucky.sort("c_acctbal").select'},
            "customer: row groups read = 150 of 150",
        ),
        ("08", {"lucky.select": "customer.select"}, "slice: count = 0\ncustomer: detail has slice"),
        ("09", {"balance.mean()": "4000"}, "multiplexer: count = 0"),
        ("09", {"balance.mean()": "supplier.select(balance.mean()).collect().item()"}, "result: rows = 13"),
        ("10", {"lanes": 2}, "result: rows = 34"),
        ("10", {".with_row_index()": ""}, "map -> sink: morsels = 18"),
        ("11", {"maintain_order=True,": ""}, "in-memory-map: count = 0"),
        ("12", {"disabled_rules": ["predicate_pushdown"]}, "join: rows_out = 25\nfilter: count = 1"),
        ("12", {"joined.": "joined.with_row_index().", '"n_name"': '"n_name", "index"'}, "filter: count = 1"),
        ("13", {"memory_limit": "10MB"}, "sort: spilled_bytes = 0; peak_bytes > 1400000"),
        ("13", {"sort(price)": "sort(price).head(10)"}, "top-k: spilled_bytes = 0"),
        ("14", {"median()": "mean()"}, "group-by: peak_bytes < 20000\nfindings = none"),
        ("15", {"items.with": 'items.filter(pl.col("l_quantity") > 45).with'}, "select: rows_in < 7000"),
        (
            "16",
            {"    customers, on": '    customers.sort("since").unique("customer", keep="last"), on'},
            "result: column total = 100\nfindings = none",
        ),
        ("16", {"sales.select": "sales.unique().select"}, "result: column total = 150"),
    ],
)
def test_its_experiments_and_answers_come_out_as_meant(number, edits, claims):
    lesson, text = LESSONS[number], LESSONS[number].query.text
    settings = {key: value for key, value in edits.items() if hasattr(lesson.options, key)}
    for old in edits.keys() - settings.keys():
        assert old in text
        text = text.replace(old, edits[old])
    _, recording, results, _ = run_with(lesson, text, **settings)
    assert recording.outcome.message is None
    values = RunValues(recording, results, Diagnosis(recording, {}))
    verdicts = [verdict_on(claim, values) for claim in read_claims(claims, 1)]
    assert [verdict for verdict in verdicts if not verdict.holds] == []
