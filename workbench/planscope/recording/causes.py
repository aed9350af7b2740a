"""Why a red node does not stream. Where the engine does not say, it follows from what the node does."""

from planscope.recording.expressions import (
    Call,
    Choice,
    Column,
    Expression,
    Literal,
    PythonCall,
    children,
    column_name,
    walk,
)
from planscope.recording.operators import Aggregate, FallbackCause, Function, Join, Operator, Other, Project

_STREAMING_REDUCTIONS = {
    *("all", "any", "approx_n_unique", "count", "first", "item", "kurtosis", "last", "len", "max", "mean"),
    *("min", "n_unique", "nan_max", "nan_min", "null_count", "skew", "std", "sum", "var"),
}
_NEED_THE_GROUP = {
    *("arg_max", "arg_min", "diff", "implode", "median", "mode", "product", "quantile", "rank", "shift"),
    *("slice", "str.join"),
}
_ROW_BY_ROW = {"abs", "cast", "fill_null", "is_not_null", "is_null", "otherwise", "round", "then", "when"}


def inferred_causes(op: Operator) -> list[FallbackCause]:
    """For the operator of a red node."""
    match op:
        case Project(columns=columns) if columns:
            computed = [each for each in columns.values() if column_name(each) is None]
            return [_of_expression(each) for each in computed]
        case Aggregate(time_windows=None):
            return _of_aggregates(list(op.aggregates.values()))
        case Aggregate(time_windows=windows) if windows and windows.index is not None and op.keys:
            return [FallbackCause(type="sorted-within-groups")]
        case Join(how="asof") if len(op.keys) > 1:
            return [FallbackCause(type="sorted-within-groups")]
        case Join(validation=str()):
            return [FallbackCause(type="join-validation")]
        case Function():
            return [FallbackCause(type="python-function")]
        case Other(operation="unique", keep="last"):
            return [FallbackCause(type="keep-last")]
    return [FallbackCause(type="no-streaming-node")]


def _of_expression(expression: Expression) -> FallbackCause:
    is_python = isinstance(expression, PythonCall)
    return FallbackCause(type="python-function" if is_python else "whole-column", expression=expression)


def _of_aggregates(aggregates: list[Expression]) -> list[FallbackCause]:
    """One aggregate that does not stream takes the others with it, and Polars does not say which it was.

    It is each that is known never to stream, or else the only one that is not known to stream always.
    """
    causes = [each for each in aggregates if never_streams(each)]
    if not causes:
        doubtful = [each for each in aggregates if not _always_streams(each)]
        causes = doubtful if len(doubtful) == 1 else []
    return [_of_aggregate(each) for each in causes] or [FallbackCause(type="whole-group")]


def _of_aggregate(aggregate: Expression) -> FallbackCause:
    calls_python = any(isinstance(part, PythonCall) for part in walk([aggregate]))
    return FallbackCause(type="python-function" if calls_python else "whole-group", expression=aggregate)


def never_streams(aggregate: Expression) -> bool:
    """Whether it is known to need its whole group at once."""
    parts = list(walk([aggregate]))
    functions = [part.function for part in parts if isinstance(part, Call)]
    if any(name in _NEED_THE_GROUP or name.startswith(("cum_", "ewm_", "rolling_")) for name in functions):
        return True
    is_nested = any(_reduces(below) for part in parts if _reduces(part) for below in walk(children(part)))
    is_a_list = all(isinstance(part, Column | Literal) or _is_plain(part) for part in parts)
    return is_nested or (is_a_list and any(isinstance(part, Column) for part in parts))


def _always_streams(aggregate: Expression) -> bool:
    parts = walk([aggregate])
    return all(
        isinstance(part, Column | Literal | Choice) or _reduces(part) or _is_plain(part) for part in parts
    )


def _reduces(part: Expression) -> bool:
    return isinstance(part, Call) and part.function in _STREAMING_REDUCTIONS


def _is_plain(part: Expression) -> bool:
    return isinstance(part, Call) and (part.form == "operator" or part.function in _ROW_BY_ROW)
