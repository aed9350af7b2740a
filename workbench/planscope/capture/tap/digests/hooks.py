"""Making a digest after each call that runs one of Polars' queries."""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..wire import Sender
from ..wrapping import Intercepted, intercepting, replace
from .outcomes import BatchOutput, Digest, FileOutput, digests_of, note_outputs, outputs_of

_FORMATS = ("parquet", "ipc", "csv", "ndjson")
_this_thread = threading.local()


@contextmanager
def reporting(sender: Sender) -> Iterator[list[Digest]]:
    """Around a call that runs a query. The recorder keeps that query open for the digests in the list."""
    digests: list[Digest] = []
    _this_thread.is_reporting = True
    sender.send("digesting", thread=threading.get_ident())
    try:
        yield digests
    finally:
        _this_thread.is_reporting = False
        sender.send("digested", thread=threading.get_ident(), digests=digests)


def is_reporting() -> bool:
    """Whether this thread is inside `reporting`. What it runs there is a part of that query."""
    return getattr(_this_thread, "is_reporting", False)


def digest_results(undo: ExitStack, sender: Sender) -> None:
    """Until `undo` is closed. Polars must be imported."""
    polars: Any = sys.modules["polars"]
    note_sinks(undo, sender)
    for owner, name in ((polars.LazyFrame, "collect"), (polars, "collect_all")):
        context = functools.partial(_collecting, sender, name == "collect_all")
        replace(undo, owner, name, intercepting(getattr(owner, name), context))


def note_sinks(undo: ExitStack, sender: Sender | None = None) -> None:
    """Have each lazy sink remember what it writes. With a `sender`, the others are digested at once."""
    frames = sys.modules["polars"].LazyFrame
    for format in (*_FORMATS, "batches"):
        name, context = f"sink_{format}", functools.partial(_sinking, sender, format)
        replace(undo, frames, name, intercepting(getattr(frames, name), context))


@contextmanager
def _collecting(sender: Sender, are_several: bool, call: Intercepted) -> Iterator[None]:
    flags = getattr(call.options.get("optimizations"), "_pyoptflags", None)
    given = call.first("lazy_frames", 0)
    if is_reporting() or given is None or getattr(flags, "eager", False) or call.options.get("background"):
        yield
        return
    frames = [given]
    if are_several:
        frames = call.arguments[0] = list(given)
    outputs = [output for frame in frames for output in outputs_of(frame)]
    if call.options.get("lazy"):
        yield
        note_outputs(call.result, outputs)
        return
    for output in outputs:
        output.begin()
    with reporting(sender) as digests:
        yield
        digests += digests_of(frames, call.result if are_several else [call.result])


@contextmanager
def _sinking(sender: Sender | None, format: str, call: Intercepted) -> Iterator[None]:
    target = call.first("function" if format == "batches" else "path", 1)
    if is_reporting() or target is None or not (sender or call.options.get("lazy")):
        yield
        return
    if isinstance(target, str) and ".pieces-" in target:  # A file of a fix's, which is no result.
        yield
        return
    output: BatchOutput | FileOutput
    if format == "batches":
        output = BatchOutput()
        call.arguments[1] = output.watching(target)
    else:
        output = FileOutput(format, call.arguments[0], target, call.options)
    output.begin()
    if call.options.get("lazy"):
        yield
        note_outputs(call.result, [output])
        return
    assert sender
    with reporting(sender) as digests:
        yield
        digests.append(output.digest())
