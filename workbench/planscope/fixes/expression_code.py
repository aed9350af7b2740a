"""A recorded expression as Python that computes the same, where the recording has enough for that.

A plan's text is made to be read, and not to be run. It hides options, and has names that the API lacks. So
only the calls that are listed here are written, and a test runs each against the call that it came from.
"""

from typing import Any

from planscope.recording.expressions import Call, Choice, Column, Expression, Literal, Over, PythonCall, walk
from planscope.recording.spelling import spelt
from planscope.recording.trees import transformed

_SHOWN_IN_FULL = """
    approx_n_unique arg_max arg_min count first implode last len max max_by mean median min min_by n_unique
    null_count product quantile std sum var
    cum_count cum_max cum_min cum_prod cum_sum diff drop_nulls filter is_duplicated is_first_distinct
    is_last_distinct is_unique pct_change rank reverse shift
    abs cast ceil eq_missing exp fill_null floor is_between is_in is_nan is_not_null is_null ne_missing pow
    round sqrt
    coalesce max_horizontal min_horizontal otherwise then when
    dt.date dt.day dt.hour dt.minute dt.month dt.quarter dt.truncate dt.week dt.weekday dt.year
    str.contains str.ends_with str.len_chars str.starts_with str.to_lowercase str.to_uppercase
"""
_FUNCTIONS = frozenset(_SHOWN_IN_FULL.split())
_TYPES_WITH_PARAMETERS = frozenset(
    ("Array", "Categorical", "Datetime", "Decimal", "Duration", "Enum", "List", "Struct", "Unknown")
)


def expression_code(expression: Expression) -> str | None:
    """Such as `pl.col("x").sum()`, or None."""
    parts = list(walk([expression]))
    is_constant = all(isinstance(part, Literal) or getattr(part, "form", None) == "list" for part in parts)
    if is_constant or not all(map(_is_shown_in_full, parts)):  # A constant's type is not recorded.
        return None
    return spelt(transformed(expression, _with_literals_marked), "pl.")


def _is_shown_in_full(part: Expression) -> bool:
    match part:
        case Literal(value=str(), is_text=False) | Literal(value=None) | Call(options=None):
            return False
        case Literal(value=float(number)):  # Polars rounds a float in its plan, so only plain ones are sure.
            return abs(number) < 1e6 and (4 * number).is_integer()
        case Choice(value=value):
            return value not in _TYPES_WITH_PARAMETERS
        case Call(function="cast", args=[_, Choice(value=str(dtype))]) if part.options and "Int" in dtype:
            return False  # Polars writes a cast that wraps around as one that gives nulls.
        case Call(function="cum_count", args=[Call(function="is_not_null")]):
            return False  # The engine may have added that test.
        case Call(function=function, form=form):
            return form in ("operator", "list") or function in _FUNCTIONS
        case Over(order_by=order):
            return not order  # Its direction is not recorded.
        case PythonCall(method=str(), name=str(name), args=[_]):
            return name.isidentifier()
    return isinstance(part, Column | Literal)


def _with_literals_marked(part: Any) -> Any:
    """A bare value has no methods, and a function or `then` would take bare text for a column's name."""
    if not isinstance(part, Call) or part.form in ("operator", "list"):
        return part
    takes_names = part.form == "function" or part.function in ("then", "otherwise")
    args = [_marked(arg) if takes_names or place == 0 else arg for place, arg in enumerate(part.args)]
    return part.model_copy(update={"args": args})


def _marked(part: Expression) -> Expression:
    return Call(function="lit", form="function", args=[part]) if isinstance(part, Literal) else part
