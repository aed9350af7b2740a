"""The worker's side. It runs queries on its main thread, and exits when the page closes its pipe."""

import gc
import os
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

import pyarrow as pa

from morselflow.compute.jit import load_next_kernel
from morselflow.query import not_collecting
from planscope.capture.processes import kill_family
from planscope.queries.job import warm_up_process
from planscope.worker.messages import Cancel, Command, Start, Warm, receive, send
from planscope.worker.query_task import QueryTask
from planscope.worker.question_task import QuestionTask

# Compiling takes a core from the page as it opens, and a task has to wait for the kernel that is under way.
_SECONDS_BEFORE_COMPILING = 5


class _TaskWaitsError(Exception):
    """A task has come, so a kernel is left for later."""


def serve() -> None:
    requests, replies = _take_pipes()
    tasks: SimpleQueue[QueryTask | QuestionTask] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    with suppress(BrokenPipeError):  # The page was stopped as it started, and `_listen` ends this process.
        send(replies, Warm())
    is_loaded, compile_from = False, time.monotonic() + _SECONDS_BEFORE_COMPILING
    while True:
        is_loaded = is_loaded or _load_while_idle(tasks, compile_from)
        send(replies, tasks.get().run(replies))
        if not is_loaded:
            gc.unfreeze()  # The task may have loaded the engine, and frozen its own objects with it.
        # Or the next run would fill memory that is resident already, and seem to need none.
        gc.collect()
        pa.default_memory_pool().release_unused()
        if not is_loaded:
            gc.freeze()


def _load_while_idle(tasks: SimpleQueue[QueryTask | QuestionTask], compile_from: float) -> bool:
    """Whether all was loaded before a task came. A task can draw its plan, or run on Polars, without."""

    def give_way() -> None:
        while tasks.empty() and time.monotonic() < compile_from:
            time.sleep(0.02)
        if not tasks.empty():
            raise _TaskWaitsError

    with not_collecting(), suppress(_TaskWaitsError):
        while tasks.empty():
            if not load_next_kernel(on_compiling=give_way):
                warm_up_process()
                return True
    return False


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the messages off stdin and stdout, where a query's `input` and `print` would disturb them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


def _listen(requests: IO[bytes], tasks: SimpleQueue[QueryTask | QuestionTask]) -> None:
    task: QueryTask | QuestionTask | None = None
    try:
        for message in receive(requests):
            if isinstance(message, Start):
                tasks.put(task := QuestionTask(message) if message.question else QueryTask(message))
            elif isinstance(message, Command) and isinstance(task, QueryTask):
                task.handle_order(message.order)
            elif isinstance(message, Cancel) and task:
                task.cancel()
    finally:
        kill_family(os.getpid())
