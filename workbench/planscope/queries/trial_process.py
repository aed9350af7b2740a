"""The process that runs trials. Each measures one run, and leaves its results in a folder.

It reads the folders' names from stdin, and answers each with a line. Loading the engine takes seconds, so on
Linux it does that once and forks for each trial. Elsewhere it runs one trial and ends.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

import psutil
import pyarrow as pa

import morselflow
from planscope.capture.tap.importing import on_import
from planscope.data.frames import table_of
from planscope.fixes.verify import Trial
from planscope.queries.evaluation import Query
from planscope.queries.job import Job, warm_up_process
from planscope.queries.scratch_sinks import ScratchSinks
from planscope.queries.trials import ORDER, RECORDING, TRIAL, Order
from planscope.recording import writing
from planscope.recording.model import Recording, frames_of

_SAMPLE_SECONDS = 0.002


class _TimedJob(Job):
    """A fix may run queries while the file builds its frame, so that time counts too."""

    built_at = 0

    def _execute(self, query: Query) -> Recording:
        self.built_at = time.perf_counter_ns()
        return super()._execute(query)


def main(scratch: Path) -> None:
    """Serve until stdin is closed."""
    orders, answers = open(os.dup(0)), open(os.dup(1), "w")  # noqa: SIM115, PTH123
    with Path(os.devnull).open("r+") as nowhere:  # The query's file may read and print.
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    for line in orders:
        folder = scratch / line.strip()
        order = Order.model_validate_json((folder / ORDER).read_bytes())
        if not _is_on_polars(order):
            warm_up_process()
        if sys.platform != "linux" or not (child := os.fork()):
            (folder / TRIAL).write_text(_trial(order, folder).model_dump_json(), encoding="utf-8")
            return
        os.waitpid(child, 0)
        print("done", file=answers, flush=True)


def _is_on_polars(order: Order) -> bool:
    return order.options.engine == "polars" or (not order.file.is_sql and "polars" in order.file.text)


def _trial(order: Order, folder: Path) -> Trial:
    _import_instead(order.modules)
    sinks = ScratchSinks(folder)
    with ExitStack() as undo:
        sinks.redirect(morselflow)
        on_import(undo, "polars", lambda: sinks.redirect(sys.modules["polars"]))
        if _is_on_polars(order):  # Its threads would not outlast a fork.
            with suppress(ImportError):  # The file's own import then says what is missing.
                __import__("polars")
        job = _TimedJob(order.file, order.options)
        with _watching_memory() as sizes:
            start = time.perf_counter_ns()
            recording = job.run()
    if recording.outcome.status != "ok":
        return Trial(error=recording.outcome.message or recording.outcome.status)
    writing.save(recording, folder / RECORDING)
    results = []
    for number, frame in enumerate(each for each in frames_of(recording) if each is not None):
        table = table_of(frame)
        results.append(folder / f"result-{number}.arrows")
        with pa.ipc.new_stream(results[-1], table.schema) as stream:
            stream.write_table(table)
    wall_ns = job.built_at - start + (recording.wall_ns or 0)
    return Trial(wall_ns=wall_ns, peak_bytes=max(sizes) - sizes[0], results=results, sinks=sinks.files)


def _import_instead(modules: dict[str, str]) -> None:
    texts = {os.path.realpath(name): text for name, text in modules.items()}
    get_code = SourceFileLoader.get_code

    def get_edited_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        text = texts.get(os.path.realpath(loader.path))
        return (
            get_code(loader, fullname)
            if text is None
            else compile(text, loader.path, "exec", dont_inherit=True)
        )

    if texts:
        SourceFileLoader.get_code = get_edited_code  # type: ignore[method-assign,assignment]


@contextmanager
def _watching_memory() -> Iterator[list[int]]:
    """Gives the process's size at the start, and each larger one after that."""
    process, is_over = psutil.Process(), threading.Event()
    sizes = [_held_by(process)]

    def watch() -> None:
        while not is_over.wait(_SAMPLE_SECONDS):
            if (resident := _held_by(process)) > sizes[-1]:
                sizes.append(resident)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield sizes
    finally:
        is_over.set()
        thread.join()


def _held_by(process: psutil.Process) -> int:
    """Less the pages of files where the system counts them, since a fork has to map its libraries anew."""
    memory = process.memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
