"""Answering the page's questions about a query's rows. Each evaluates the query's file again."""

import base64
import datetime
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

import morselflow
import plantext
from planscope.capture.morselflow.preview import Preview, preview
from planscope.data.comparing.comparison import ResultComparison
from planscope.data.frames import Frame, FrameError, table_of
from planscope.data.places import mentions_of, place_of
from planscope.data.tracing.picking import same_values
from planscope.data.tracing.trace import Trace, TracedStep
from planscope.data.tracing.why import trace_rows
from planscope.data.tracing.why_not import follow_rows, losses_of
from planscope.data.written.operations import Operation, WrittenQuery
from planscope.data.written.reading import as_written, leading_to
from planscope.queries.comparing import compare_sides, disagreements_in
from planscope.queries.job import Job, Options, QueryFailedError
from planscope.queries.query_file import QueryFile
from planscope.queries.questions import (
    Answer,
    Card,
    Question,
    SameOnEachEngine,
    SameRows,
    Tables,
    Why,
    WhyNot,
)
from planscope.recording.model import Source
from plantext import printable

SHOWN_ROWS = 50
_MOST_CARDS_WITH_ROWS = 60


def answer(question: Question, file: QueryFile, options: Options) -> Answer:
    """A failure is an answer too."""
    job = Job(file, options)
    try:
        match question:
            case SameRows(baseline=baseline):
                assert baseline
                return _differences(
                    compare_sides(Job(*baseline), job), ["A is the other run, and B this one."]
                )
            case SameOnEachEngine():
                engines, found = disagreements_in(file, options)
                if not found:
                    return Answer(sentences=[f"The results are the same on {', '.join(engines)}."])
                comparison = found[0].comparison
                return _differences([] if comparison is None else [comparison], found[0].sentences)
        return job.ask(lambda query: _about_rows(question, as_written(query)))
    except (FrameError, QueryFailedError) as error:
        return Answer(error=str(error))


def _about_rows(question: Why | Tables | WhyNot, written: WrittenQuery) -> Answer:
    output = written.outputs[question.result]
    if isinstance(question, Why):
        return _with_unlit(_why(question, written, output), written)
    ordered = leading_to(output)
    tables = [each for each in ordered if not each.inputs and mentions_of(each, ordered)[0] is each]
    if isinstance(question, WhyNot):
        return _with_unlit(_why_not(question, written, output, tables[question.table]), written)
    cards = [_card(written, table, None) for table in tables]
    heads = written.collect([table.frame.head(SHOWN_ROWS) for table in tables[:_MOST_CARDS_WITH_ROWS]])
    for card, head in zip(cards, heads, strict=False):
        card.rows, card.row_numbers = _preview(head), list(range(len(head)))
    return Answer(
        sentences=["Click a row of a table to see where it goes, or give a condition."], cards=cards
    )


def _with_unlit(found: Answer, written: WrittenQuery) -> Answer:
    steps = {operation.step for operation in written.operations} - {card.step for card in found.cards}
    return found.model_copy(update={"unlit": sorted(filter(None, steps))})


def _why(question: Why, written: WrittenQuery, output: Operation) -> Answer:
    if question.condition is not None:
        condition = _expression(question.condition, written.engine)
    else:
        assert question.values and question.row is not None
        rows = pa.ipc.open_stream(base64.b64decode(question.values)).read_all()
        condition = same_values(written.engine, rows.slice(question.row, 1))
    columns = [question.column] if question.column in output.schema and question.column else None
    trace = trace_rows(written, output, condition, columns)
    count = trace.steps[-1].count
    if not count:
        is_clicked = question.condition is None
        return Answer(sentences=["The query did not give this row again." if is_clicked else repr(trace)])
    sentence = f"The rows behind the {plantext.rows(count)} of the result with that condition."
    if question.row is not None:
        alike = f", and behind the {plantext.rows(count - 1)} like it" if count > 1 else ""
        sentence = f"The rows behind row {question.row + 1} of the result{alike}."
    for number in question.repeats:
        join = _shown(trace)[number]
        trace = join.repeated() or trace
        sentence = f"One row that the {join.method} repeated, and the rows that it met."
    cards = {step: _traced_card(step) for step in _shown(trace)}
    for step, card in cards.items() if question.repeats else ():  # The table that has a row for each copy.
        card.is_to_blame |= step.is_a_table and step.count == trace.steps[-1].count
    telling_first = sorted(cards, key=lambda step: not (step.is_a_table or cards[step].is_to_blame))
    with_rows = telling_first[:_MOST_CARDS_WITH_ROWS]
    for step, head in zip(with_rows, trace.heads(SHOWN_ROWS, with_rows), strict=True):
        cards[step].rows = _preview(head, step.count)
        if numbers := step.row_numbers:
            cards[step].row_numbers = numbers[:SHOWN_ROWS]
    return Answer(sentences=[sentence], cards=list(cards.values()))


def _shown(trace: Trace) -> list[TracedStep]:
    return [step for step in trace.steps if step.count]


def _traced_card(step: TracedStep) -> Card:
    return Card(
        title=printable(step.name or step.method),
        count=step.count,
        step=step.id,
        place=_short(step.source),
        table=(step.name or "") if step.is_a_table else None,
        notes=step.notes,
        is_to_blame=step.stops_the_trace or step.inflates,
        has_repeats=step.has_repeats,
    )


def _why_not(question: WhyNot, written: WrittenQuery, output: Operation, table: Operation) -> Answer:
    engine = written.engine
    if question.condition is None:
        condition = engine.int_range(engine.len()) == question.row
    else:
        condition = _expression(question.condition, engine)
    descent = follow_rows(written, output, table, condition)
    losses = losses_of(descent)
    if not len(descent.picks):
        return Answer(sentences=[loss.reason for loss in losses])
    # The last operation of a step stands for it.
    cards = {
        each.step if each.step and each.inputs else each: _card(written, each, int(flags.sum()))
        for each, flags in descent.present.items()
    }
    sentences = []
    for loss in losses:
        operation = loss._operation
        card = cards.setdefault(operation.step or operation, _card(written, operation, None))
        card.notes, card.is_to_blame = ["The rows that got no further, as they are in their table:"], True
        sentences.append(
            f"The {card.title}{f' at {card.place}' if card.place else ''} {loss.fate}: {loss.reason}"
        )
        card.rows = _preview(descent.picked_rows(loss._flags, SHOWN_ROWS), loss.count)
    shown = [card for card in cards.values() if card.count or card.is_to_blame]
    shown[0].rows = _preview(descent.picked_rows(descent.present[table], SHOWN_ROWS), len(descent.picks))
    arriving = "The row arrives" if len(descent.picks) == 1 else f"All {len(descent.picks):,} rows arrive"
    return Answer(sentences=sentences or [f"{arriving} in the result."], cards=shown)


def _card(written: WrittenQuery, operation: Operation, count: int | None) -> Card:
    place = place_of(written, operation)
    name = None if operation.inputs else getattr(operation, "name", None) or ""
    title = printable(name or place.method)
    return Card(title=title, count=count, step=place.step, place=_short(place.source), table=name)


def _differences(comparisons: Sequence[ResultComparison], opening: list[str]) -> Answer:
    found = Answer(sentences=opening)
    for number, comparison in enumerate(comparisons, start=1):
        which = f"Result {number}: " if len(comparisons) > 1 else ""
        found.sentences += [which + comparison.summary, *comparison.differences, *comparison.terms]
        for title, rows in comparison.tables.items():
            head = _preview(rows.head(SHOWN_ROWS), len(rows))
            found.cards.append(Card(title=which + title, count=len(rows), rows=head))
    return found


def _preview(head: Frame, height: int | None = None) -> Preview:
    shown = preview(morselflow.DataFrame(table_of(head)))
    return shown if height is None else shown.model_copy(update={"height": height})


def _short(source: Source | None) -> str | None:
    return printable(f"{source.file.rpartition('/')[2]}:{source.line}") if source else None


def _expression(text: str, engine: Any) -> Any:
    names = {"pl": engine, "col": engine.col, "datetime": datetime, "date": datetime.date}
    try:
        found = eval(compile(text.strip(), "the condition", "eval"), names)
    except (SyntaxError, NameError) as error:
        problem = error.msg if isinstance(error, SyntaxError) else str(error)
    else:
        if isinstance(found, engine.Expr):
            return found
        problem = f"it gives {printable(repr(found), 60)}"
    raise FrameError(f'This is not an expression such as pl.col("id") == 7: {problem}.')
