"""arbitrary-row: `unique` or `first` chooses among rows that differ, and no order says which."""

from collections.abc import Iterator

from planscope.analysis.findings.audited import about_step, is_sql, quoted_list
from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import names
from planscope.analysis.units import plural
from planscope.recording.audits import RowChoice
from planscope.recording.model import Step
from planscope.recording.operators import Aggregate


@rule(needs=("audit",), on_results=True)
def arbitrary_row(plan: Plan) -> Iterator[Diagnostic]:
    """Rows that differ only in columns which the query drops later do not count."""
    for step in plan.recording.steps:
        for choice in step.choices:
            is_distinct_on = is_sql(step) and choice.function == "unique"
            title = (
                f"{'DISTINCT ON' if is_distinct_on else f'the call of {choice.function}()'} "
                f"picks an arbitrary row for {plural(choice.groups, 'key')}"
            )
            evidence = (
                f"{plural(choice.rows, 'row')} share {plural(choice.groups, 'value')} of "
                f"{names(choice.keys)} "
                f"and differ in {names(choice.columns)}. One is kept for each, and {_why(choice)}."
            )
            yield about_step(plan, step, Aggregate, title, evidence, _advice(step, choice))


def _why(choice: RowChoice) -> str:
    if choice.ties_in:
        return f"they tie in the sort by {names(choice.ties_in)}"
    return 'keep="any" is free to ignore the sort' if choice.is_sorted else "the query gives them no order"


def _advice(step: Step, choice: RowChoice) -> str:
    if choice.ties_in:
        return f"Add a column that tells these rows apart to the {'ORDER BY' if is_sql(step) else 'sort'}."
    if is_sql(step):
        if choice.function == "unique":
            return "Say which row you want, with an ORDER BY that goes beyond the keys."
        return f"Say which row you want: {choice.function}(x ORDER BY ...), or arg_max(x, ...)."
    if choice.is_sorted:
        return 'Pass keep="first" or keep="last".'
    if choice.function == "unique":
        return (
            f'Say which row you want: .sort(...).unique({quoted_list(choice.keys)}, keep="first"). '
            "If the order of the input is meant, number its rows with with_row_index() and sort by that."
        )
    return f"Say which row you want: .sort_by(...).{choice.function}(). Or take min() or max()."
