"""The worker's side. It runs queries on its main thread, and exits when the page closes its pipe."""

import gc
import os
import sys
import threading
from queue import SimpleQueue
from typing import IO

import pyarrow as pa

from morselflow.compute.jit import load_kernels
from planscope.capture.processes import kill_family
from planscope.queries.job import warm_up_process
from planscope.worker.messages import Cancel, Command, Compiling, Start, Warm, receive, send
from planscope.worker.query_task import QueryTask
from planscope.worker.question_task import QuestionTask


def main() -> None:
    requests, replies = _take_pipes()
    tasks: SimpleQueue[QueryTask | QuestionTask] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    load_kernels(on_compiling=lambda: send(replies, Compiling()))
    warm_up_process()
    send(replies, Warm())
    while True:
        send(replies, tasks.get().run(replies))
        # Or the next run would fill memory that is resident already, and seem to need none.
        gc.collect()
        pa.default_memory_pool().release_unused()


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


if __name__ == "__main__":
    main()
