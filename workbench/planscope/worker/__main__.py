"""The worker's side. It runs queries on its main thread, and exits when the page closes its pipe."""

import gc
import os
import sys
import threading
import time
from queue import SimpleQueue
from typing import IO

import pyarrow as pa

from planscope.capture.preview import preview
from planscope.queries.job import Job, warm_up_process
from planscope.worker.messages import Cancel, Finished, Start, Update, Warm, receive, send
from planscope.worker.processes import kill_family

UPDATE_SECONDS = 0.25
# A report holds the GIL, so a large one is sent less often, lest it slow the run that it describes.
_REPORTING_SHARE = 0.03


def main() -> None:
    requests, replies = _take_pipes()
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    warm_up_process()
    send(replies, Warm())
    while True:
        send(replies, _run(jobs.get(), replies))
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


def _listen(requests: IO[bytes], jobs: SimpleQueue[Job]) -> None:
    job = None
    try:
        for message in receive(requests):
            if isinstance(message, Start):
                jobs.put(job := Job(message.file, message.options))
            elif isinstance(message, Cancel) and job:
                job.cancel()
    finally:
        kill_family(os.getpid())


def _run(job: Job, replies: IO[bytes]) -> Finished:
    over, reporting = threading.Event(), threading.Lock()

    def report() -> None:
        with reporting:
            activity, share = job.progress()
            send(replies, Update(activity=activity, share=share, snapshot=job.snapshot()))

    def keep_reporting() -> None:
        pause = UPDATE_SECONDS
        while not over.wait(pause):
            started = time.thread_time()
            report()
            pause = max(UPDATE_SECONDS, (time.thread_time() - started) / _REPORTING_SHARE)

    job.on_start = report  # However soon the process dies, the page then has the plan.
    reporter = threading.Thread(target=keep_reporting, daemon=True)
    reporter.start()
    recording = job.run()
    over.set()
    reporter.join()

    result = recording.result
    frames = [] if result is None else result if isinstance(result, list) else [result]
    return Finished(
        recording=recording, results=[preview(frame) for frame in frames], error_line=job.error_line
    )


if __name__ == "__main__":
    main()
