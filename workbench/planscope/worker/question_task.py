"""A question about a query's rows in the worker, and what a run keeps so that one can be asked."""

import _thread
import base64
from typing import IO

import pyarrow as pa

from morselflow import types
from planscope.capture.morselflow.digests import digest_of_rows
from planscope.capture.morselflow.preview import MAX_ROWS
from planscope.capture.tap.digests.outcomes import attempted
from planscope.data.frames import Frame, FrameError, table_of
from planscope.queries.answering import answer
from planscope.queries.job import ended
from planscope.recording.digests import Digest
from planscope.worker.messages import Finished, Start

_LARGEST_COLUMN_BYTES = 200_000
_MOST_DIGESTED_CELLS = 2_000_000


class QuestionTask:
    """Answers one question on the main thread."""

    def __init__(self, start: Start) -> None:
        self._start = start
        self._is_running = self._is_cancelled = False

    def cancel(self) -> None:
        """As by Ctrl-C, on which either engine stops and clears up."""
        self._is_cancelled = True
        if self._is_running:
            _thread.interrupt_main()

    def run(self, _replies: IO[bytes]) -> Finished:
        start, found = self._start, None
        assert start.question
        try:
            self._is_running = True
            found = None if self._is_cancelled else answer(start.question, start.file, start.options)
            self._is_running = False
        except KeyboardInterrupt:
            self._is_running = False
        return Finished(recording=ended(None, "not-run", "The question was cancelled."), answer=found)


def first_rows(frame: Frame) -> str:
    """The rows that a preview shows, with their types, so that one of them can be found again."""
    try:
        head = table_of(frame.head(MAX_ROWS))
    except FrameError:
        return ""
    is_plain = [
        not types.is_nested(each.type) and each.nbytes <= _LARGEST_COLUMN_BYTES for each in head.columns
    ]
    head = head.select([number for number, keep in enumerate(is_plain) if keep])
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, head.schema) as writer:
        writer.write_table(head)
    return base64.b64encode(stream.getvalue()).decode()


def digest_of(frame: Frame) -> Digest:
    """By which the Compare tab tells at once whether a result has changed. A large one would hold it up."""
    if not frame.width:
        return Digest(problem="its rows went to a sink")
    if frame.height * frame.width > _MOST_DIGESTED_CELLS:
        return Digest(problem="it is too large to be compared unasked")
    return Digest.model_validate(attempted(lambda: digest_of_rows(table_of(frame))))
