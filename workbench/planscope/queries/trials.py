"""Running versions of a query's file, each in a new process, with its sinks sent to a scratch folder."""

import subprocess
import sys
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from morselflow.exceptions import QueryCancelledError
from planscope.capture.opening import load
from planscope.fixes.verify import Texts, Trial
from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile
from planscope.recording.model import Recording
from plantext import printable

ORDER, TRIAL, RECORDING = "order.json", "trial.json", "recording.json"
"""The files in a trial's folder."""


class Order(BaseModel):
    """What the process is to run."""

    file: QueryFile
    options: Options
    modules: dict[str, str]
    """The text to import in place of a file's own, by the file's path."""


class Trials:
    """The runs of one query. Their results stay in `scratch`, which the caller deletes."""

    def __init__(self, file: QueryFile, options: Options, scratch: Path) -> None:
        self._file, self._options, self._scratch = file, options, scratch
        self._numbers = count()
        self._folder = scratch
        self._process: subprocess.Popen[str] | None = None
        self._is_cancelled = False
        self.finished = 0
        """How many runs have ended."""

    def run(self, texts: Texts) -> Trial:
        """Run the query with these texts in place of its files'. Raises QueryCancelledError."""
        self._folder = folder = self._scratch / str(next(self._numbers))
        folder.mkdir()
        file = self._file.model_copy(update={"text": texts.get(self._file.file, self._file.text)})
        modules = {name: text for name, text in texts.items() if name != file.file}
        order = Order(file=file, options=self._options, modules=modules)
        (folder / ORDER).write_text(order.model_dump_json(), encoding="utf-8")
        command = [sys.executable, "-P", "-m", "planscope.queries.trial_process", str(folder)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, errors="replace", **pipes) as process:  # type: ignore[call-overload]
            self._process = process
            try:
                errors = "" if self._is_cancelled else process.communicate()[1]
            finally:
                process.kill()
        if self._is_cancelled:
            raise QueryCancelledError("The runs were cancelled.")
        self.finished += 1
        if not (folder / TRIAL).exists():
            last_words = printable(errors.strip().rpartition("\n")[2], 300)
            return Trial(error=f"its process ended with code {process.returncode}. {last_words}".rstrip())
        return Trial.model_validate_json((folder / TRIAL).read_bytes())

    def last_recording(self) -> Recording:
        """Of the latest run, if that ended without an error."""
        return load(self._folder / RECORDING)

    def cancel(self) -> None:
        """End the run that is under way, from another thread."""
        self._is_cancelled = True
        if self._process:
            self._process.kill()
