"""The process of one trial: it runs a query's file once, measures it, and leaves its results in a folder."""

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


def run_trial(folder: Path) -> Trial:
    """Carry out the order in the folder."""
    order = Order.model_validate_json((folder / ORDER).read_bytes())
    _import_instead(order.modules)
    sinks = ScratchSinks(folder)
    with ExitStack() as undo:
        sinks.redirect(morselflow)
        on_import(undo, "polars", lambda: sinks.redirect(sys.modules["polars"]))
        if order.options.engine == "polars" or "polars" in order.file.text:
            with suppress(ImportError):  # The file's own import then says what is missing.
                __import__("polars")
        else:
            warm_up_process()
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
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not is_over.wait(_SAMPLE_SECONDS):
            if (resident := process.memory_info().rss) > sizes[-1]:
                sizes.append(resident)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield sizes
    finally:
        is_over.set()
        thread.join()


if __name__ == "__main__":
    _folder = Path(sys.argv[1]).absolute()
    (_folder / TRIAL).write_text(run_trial(_folder).model_dump_json(), encoding="utf-8")
