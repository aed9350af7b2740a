"""Any exception from a query as one message: the cause, then the user's line."""

import traceback
from typing import NamedTuple

from morselflow.exceptions import PolarsError
from morselflow.source import Source
from planscope.data.frames import FrameError
from planscope.queries.evaluation import NoQueryError
from planscope_gallery import DataError
from plantext import did_you_mean, printable


class Explanation(NamedTuple):
    message: str
    line: int | None
    """The line of the query's own file to look at."""


def explain(error: BaseException, file: str) -> Explanation:
    own_lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file
    ]
    place = Source(file, own_lines[-1]) if own_lines else None

    match error:
        case PolarsError(source=Source() as source):
            return Explanation(
                _safe(str(error)), source.line if source.file == file else place and place.line
            )
        case SyntaxError(filename=str(broken), lineno=int(line)) if broken == file or place is None:
            cause, place = f"{type(error).__name__}: {error.msg}", Source(broken, line)
        case PolarsError() | NoQueryError() | DataError() | FrameError():
            cause = str(error)
        case _ if isinstance(step := vars(error).get("source"), Source):  # Polars' error, by the adapter.
            cause = str(error).removesuffix(f"\n  at {step}").partition("\n\nResolved plan")[0]
            own_line = step.line if step.file == file else place and place.line
            return Explanation(_safe(f"{cause}\n  at {step}"), own_line)
        case SystemExit():
            cause = "The file called exit() before its end"
        case _:
            cause = f"{type(error).__name__}: {error}".removesuffix(": ") + _suggestion(error)
    return Explanation(_safe(f"{cause}\n  at {place}" if place else cause), place and place.line)


def _suggestion(error: BaseException) -> str:
    match error:
        case AttributeError(name=str(name)) if "Did you mean" not in str(error):
            known = [attribute for attribute in dir(error.obj) if not attribute.startswith("_")]
        case ModuleNotFoundError(name="polars"):
            return ". Install planscope with its extra: planscope[polars]."
        case NameError(name="pl"):
            return ". Start the file with `import morselflow as pl`."
        case NameError(name=str(name)):
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            known = [*frame.f_globals, *frame.f_locals]
        case _:
            return ""
    question = did_you_mean(name, known)
    return question and f".{question}"


def _safe(message: str) -> str:
    """A message can quote the user's data, which must not steer a terminal or fill a page."""
    lines = message.expandtabs(4).split("\n")  # Polars indents with tabs.
    if len(lines) > 12:
        lines = [*lines[:10], "…", lines[-1]]
    return "\n".join(printable(line, 1000) for line in lines)
