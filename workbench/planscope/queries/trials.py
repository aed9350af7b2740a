"""Running versions of a query's file, each in its own process, with its sinks sent to a scratch folder."""

import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from morselflow.exceptions import QueryCancelledError
from planscope.capture.opening import load
from planscope.capture.processes import kill_family
from planscope.fixes.verify import Texts, Trial
from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile
from planscope.recording.model import Recording
from plantext import printable

ORDER, TRIAL, RECORDING = "order.json", "trial.json", "recording.json"
"""The files in a trial's folder."""
_ERRORS = "stderr.txt"


class Order(BaseModel):
    """What the process is to run."""

    file: QueryFile
    options: Options
    modules: dict[str, str]
    """The text to import in place of a file's own, by the file's path."""


class Trials:
    """The runs of one query, for a `with` block. Their results stay in `scratch`."""

    def __init__(self, file: QueryFile, options: Options, scratch: Path) -> None:
        self._file, self._options, self._scratch = file, options, scratch
        self._numbers = count()
        self._folder = scratch
        self._process: subprocess.Popen[str] | None = None
        self._is_cancelled = False
        self.finished = 0
        """How many runs have ended."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        self._stop()

    def run(self, texts: Texts) -> Trial:
        """Run the query with these texts in place of its files'. Raises QueryCancelledError."""
        self._folder = folder = self._scratch / str(next(self._numbers))
        folder.mkdir()
        file = self._file.model_copy(update={"text": texts.get(self._file.file, self._file.text)})
        modules = {name: text for name, text in texts.items() if name != file.file}
        order = Order(file=file, options=self._options, modules=modules)
        (folder / ORDER).write_text(order.model_dump_json(), encoding="utf-8")
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        if not self._is_cancelled:
            with suppress(BrokenPipeError):
                print(folder.name, file=process.stdin, flush=True)
            if not process.stdout.readline():  # It could not fork, and has ended with its one trial.
                self._stop()
        if self._is_cancelled:
            raise QueryCancelledError("The runs were cancelled.")
        self.finished += 1
        if not (folder / TRIAL).exists():
            last_words = (self._scratch / _ERRORS).read_text(errors="replace").strip().rpartition("\n")[2]
            return Trial(
                error=f"its process ended early, as for want of memory. {printable(last_words, 300)}"
            )
        return Trial.model_validate_json((folder / TRIAL).read_bytes())

    def _start(self) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", "-m", "planscope.queries.trial_process", str(self._scratch)]
        with (self._scratch / _ERRORS).open("w") as errors:
            return subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
            )

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.communicate()

    def last_recording(self) -> Recording:
        """Of the latest run, if that ended without an error."""
        return load(self._folder / RECORDING)

    def cancel(self) -> None:
        """End the run that is under way, from another thread."""
        self._is_cancelled = True
        if (process := self._process) and process.poll() is None:
            kill_family(process.pid)
