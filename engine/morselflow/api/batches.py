"""Turning a query that pushes its batches into an iterator that pulls them."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from morselflow.interruption import LONGEST_WAIT_SECONDS

T = TypeVar("T")

Run = Callable[[threading.Event], object]


def pulled(start: Callable[[Callable[[T], bool]], Run]) -> Iterator[T]:
    """`start(deliver)` plans the query now. It runs, on a thread of its own, once a batch is asked for."""
    batches: SimpleQueue[T | None] = SimpleQueue()
    taken, cancelled = threading.Semaphore(0), threading.Event()
    outcome: Future[object] = Future()

    def deliver(batch: T) -> bool:
        batches.put(batch)
        taken.acquire()
        return cancelled.is_set()

    run = start(deliver)

    def produce() -> None:
        try:
            outcome.set_result(run(cancelled))
        except BaseException as error:
            outcome.set_exception(error)
        batches.put(None)

    def next_batch() -> T | None:
        while True:
            with suppress(Empty):
                return batches.get(timeout=LONGEST_WAIT_SECONDS)

    def consume() -> Iterator[T]:
        producer = threading.Thread(target=produce, name="morselflow-batches", daemon=True)
        producer.start()
        try:
            while (batch := next_batch()) is not None:
                yield batch
                taken.release()
            outcome.result()
        finally:
            cancelled.set()
            taken.release()
            if not sys.is_finalizing():  # By then the thread has been frozen.
                producer.join()

    return consume()
