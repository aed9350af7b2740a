"""A lesson as the viewer shows it beside a run: its text, its checked claims and the learner's changes."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from planscope.analysis.units import plural
from planscope.capture.morselflow.preview import Preview
from planscope.lessons.claims import verdict_on
from planscope.lessons.diagnosis_values import Diagnosis
from planscope.lessons.lesson import Lesson, Question, Section, located
from planscope.lessons.links import link_to
from planscope.lessons.questions import folded_answer
from planscope.lessons.run_values import RunValues
from planscope.queries.job import Options
from planscope.recording.model import Outcome, Recording, phase_count
from planscope.render.html.guide import Guide, Step, Verdict

_SETTINGS = {
    "morsel_rows": "the morsel size",
    "lanes": "the lanes",
    "memory_limit": "the memory limit",
    "disabled_rules": "the optimizer's rules",
    "build_sides": "a build side",
}


def changes_to(lesson: Lesson, text: str, options: Options) -> list[str]:
    """What the learner has changed from the lesson's own run, in words."""

    def setting(of: Options, key: str) -> object:
        value = getattr(of, key)
        return set(value) if isinstance(value, list) else value

    changed = [
        words for key, words in _SETTINGS.items() if setting(options, key) != setting(lesson.options, key)
    ]
    if text.rstrip() != lesson.query.text.rstrip():
        changed.insert(0, "the query")
    return changed


def guide_to(
    lesson: Lesson,
    recording: Recording,
    results: Sequence[Preview],
    changes: Sequence[str] = (),
    text: str | None = None,
) -> Guide:
    """Check a lesson against a run. With no `changes`, whatever does not fit the run is a mistake.

    `text` is the query that ran, if the learner may have changed it.
    """
    diagnosis = Diagnosis(recording, {lesson.query.file: text or lesson.query.text})
    mistakes: list[tuple[int, str]] = []
    count = phase_count(recording)
    finished = recording.outcome.status == "ok"

    def verdicts(section: Section) -> list[Verdict]:
        if section.phases and section.phases.stop > count:
            phases = plural(count, "phase")
            problem = f'there is no phase {section.phases.stop}: the run has {phases}, and then "End".'
            mistakes.append((section.line, problem))
            return [Verdict(claim=f"phases >= {section.phases.stop}", holds=False, found=str(count))]
        judged = []
        for claim in section.claims:
            # A claim about several phases must hold in each.
            each = [
                verdict_on(claim, RunValues(recording, results, diagnosis, index))
                for index in section.phases or [None]
            ]
            judged.append(verdict := min(each, key=lambda verdict: verdict.holds))
            if not verdict.holds:
                stop = "" if verdict.found.endswith((".", "?")) else "."
                mistakes.append(
                    (claim.line, f'the lesson says "{claim}", but the run has {verdict.found}{stop}')
                )
        return judged

    def step(section: Section) -> Step:
        entries = (
            [count]
            if section.is_end
            else [index for index in range(count) if index in (section.phases or ())]
        )
        judged = verdicts(section) if finished else []
        return Step(heading=section.heading, html=section.html, entries=entries, verdicts=judged)

    introduction, steps = step(lesson.introduction), list(map(step, lesson.steps))
    if recording.outcome.status == "error":
        mistakes.append(_failure(lesson, recording.outcome.message or ""))
    elif not finished:
        mistakes.append((lesson.query_line, "the query did not run to its end, so the text may not fit."))
    return Guide(
        title=lesson.title,
        opens_on_overview=lesson.opens_on_overview,
        introduction=introduction,
        steps=steps,
        closing="".join(map(_question_html, [] if changes else lesson.questions)) + lesson.closing,
        changes=list(changes),
        mistakes=[] if changes else [located(lesson.file, *mistake) for mistake in sorted(mistakes)],
        warnings=lesson.warnings,
    )


def _question_html(question: Question) -> str:
    answer = question.answer and folded_answer(question.answer)
    return f"<h2>Question</h2>{question.html}{answer or ''}"


def _failure(lesson: Lesson, message: str) -> tuple[int, str]:
    """The query's error counts lines from the start of the query, and a teacher from the top of the file."""
    place = re.search(rf"\s*at {re.escape(lesson.query.file)}, line (\d+).*", message)
    rest = message.replace(place[0], "") if place else message
    cause = " ".join(_with_real_places(lesson, rest, is_edited=False).split())
    return lesson.query_line + (int(place[1]) - 1 if place else 0), f"the query failed. {cause}"


def outcome_in(lesson: Lesson, outcome: Outcome, text: str) -> Outcome:
    """How a run of `text` ended, with places that exist. A lesson's query has no file of its own."""
    if outcome.message is None:
        return outcome
    message = _with_real_places(
        lesson, outcome.message, is_edited=text.rstrip() != lesson.query.text.rstrip()
    )
    is_ours = outcome.source is not None and outcome.source.file == lesson.query.file
    return outcome.model_copy(update={"message": message, "source": None if is_ours else outcome.source})


def _with_real_places(lesson: Lesson, message: str, *, is_edited: bool) -> str:
    def place(found: re.Match[str]) -> str:
        if found[1] is None:
            return "The query" if found.start() == 0 else "the query"
        in_file = f"{PurePath(lesson.file).name}, line {lesson.query_line + int(found[1]) - 1}"
        return f"line {found[1]} of the query" + ("" if is_edited else f" ({in_file})")

    return re.sub(rf"(?<![\w/\\.-]){re.escape(lesson.query.file)}(?:(?:, line |:)(\d+))?", place, message)


def with_link_to(following: Lesson | None, guide: Guide) -> Guide:
    """The guide with a link to the following lesson at its end, if there is one."""
    link = following and f"<p>Next lesson: {link_to(following.name, following.title)}</p>"
    return guide.model_copy(update={"closing": guide.closing + (link or "")})
