"""How a command ends when something is wrong: one message on stderr, and an exit code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from morselflow.exceptions import ConfigError
from planscope.data.frames import FrameError
from planscope.lessons.lesson import LessonError
from planscope.queries.query_file import UnreadableQueryError
from planscope.recording.model import Recording
from planscope.recording.reading import RecordingError
from planscope.render.graphviz.limits import TooLargeError
from planscope_gallery import DataError
from plantext import printable

QUERY_FAILED = 1
WRONG_USAGE = 2
INTERRUPTED = 130


def fail(message: str, code: int = WRONG_USAGE) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(code)


def stop_if_failed(recording: Recording) -> None:
    status, message = recording.outcome.status, recording.outcome.message
    if status in ("error", "cancelled"):
        fail(message or status, INTERRUPTED if status == "cancelled" else QUERY_FAILED)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """Turn an error about an argument, an option or a file into a message."""
    try:
        yield
    except (
        ConfigError,
        DataError,
        FrameError,
        LessonError,
        RecordingError,
        TooLargeError,
        UnreadableQueryError,
    ) as error:
        fail(str(error))
    except OSError as error:
        fail(printable(f"{error.filename}: {error.strerror}." if error.filename else str(error)))
