"""Planning a frame a second time, to look at it, without the job noticing."""

from __future__ import annotations

import _thread
import gc
import re
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from types import FrameType
from typing import Any

_NOT_THE_JOBS = {"polars", *getattr(sys, "stdlib_module_names", ())}
_IGNORE_OUR_WARNINGS = ("ignore", None, Warning, re.compile(re.escape(__name__)), 0)


def planned_again(frames: Sequence[Any], method: str) -> list[Any]:
    """What a method of each frame's native plan gives, such as `visit` for Polars' visitor.

    A frame is left out if planning calls a function of the job's, as `pipe_with_schema` does. A profile
    function stops that call before its first line. It is set on a new thread, since the job may have its own.
    """
    results: list[Any] = []
    done = threading.Lock()

    def plan() -> None:
        for frame in frames:
            with suppress(BaseException):  # Polars' panics are not Exceptions.
                try:
                    sys.setprofile(_refuse_the_jobs_functions)
                    results.append(getattr(frame._ldf, method)())
                finally:
                    sys.setprofile(None)
        done.release()

    with ExitStack() as undo:
        filters: Any = warnings.filters  # `filterwarnings` would make Python forget what it has shown.
        filters.insert(0, _IGNORE_OUR_WARNINGS)
        undo.push(suppress(ValueError))
        undo.callback(filters.remove, _IGNORE_OUR_WARNINGS)
        if gc.isenabled():  # It could call a finalizer of the job's on that thread.
            gc.disable()
            undo.callback(gc.enable)
        done.acquire()
        _thread.start_new_thread(plan, ())
        done.acquire()
    return results


def _refuse_the_jobs_functions(frame: FrameType, event: str, _argument: object) -> None:
    if event == "call" and frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_JOBS:
        raise RuntimeError("This function has been called for the query already.")
