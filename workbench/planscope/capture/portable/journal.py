"""Writing a run's journal: lines of JSON, each handed to the system at once, so that a kill loses none.

After the header, a line is one of:
    {"t": nanoseconds, "memory": [resident, mapped] or null, "parts": [events and passages of the log]}
    {"code": path, "lines": [...]}, the text of a source file
    {"data": path, "size": [...]}, the `FileSize` of a file that is scanned
"""

import json
import linecache
import os
import shutil
import threading
import time
import uuid
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from planscope.capture.polars.stream import Echo, Part, TapStream
from planscope.capture.portable import JOURNAL_FORMAT, JOURNAL_VERSION, SUFFIX, WHAT_IT_HOLDS, footers
from planscope.capture.resident import Resident
from planscope.capture.tap.outputs import paths_in

_SCAN = rb"\xacfirst_source"
_SAMPLES_RESOLUTION = 0.01
_FIGURES_RESOLUTION = 0.05


class _Thinning:
    """Says when a report that keeps coming is worth a line, so that a long query has a short journal."""

    def __init__(self, resolution: float) -> None:
        self._resolution = resolution
        self._written_ns = self._written_bytes = 0

    def is_due(self, t_ns: int, since_ns: int, nbytes: int) -> bool:
        """True once the time since `since_ns`, or the bytes, have changed by the resolution's share."""
        is_late = t_ns - self._written_ns >= self._resolution * (t_ns - since_ns)
        if is_late or abs(nbytes - self._written_bytes) > self._resolution * nbytes:
            self._written_ns, self._written_bytes = t_ns, nbytes
            return True
        return False


class Journal:
    """The file. Once a write has failed, as on a full disk, nothing more is written."""

    def __init__(self, folder: Path, script: str) -> None:
        now, run = datetime.now(timezone.utc), uuid.uuid4().hex[:12]  # noqa: UP017 (for Python 3.10)
        self.path = folder.absolute() / f"{now:%Y%m%d-%H%M%S}-{run}{SUFFIX}"
        self.error: OSError | None = None
        self._lock = threading.Lock()
        self._file = self.path.open("x+b", buffering=0)
        started = now.isoformat(timespec="milliseconds")
        self.write(
            format=JOURNAL_FORMAT,
            version=JOURNAL_VERSION,
            notice=WHAT_IT_HOLDS,
            job={"run": run, "script": script, "started": started, "start_ns": 0},
            t=time.monotonic_ns(),
        )

    def write(self, **fields: object) -> None:
        """Add a line. Any thread may."""
        line = memoryview(json.dumps(fields).encode() + b"\n")
        with self._lock:
            try:
                while line and not self.error:
                    line = line[self._file.write(line) :]
            except OSError as error:
                self.error = error

    def close(self) -> None:
        """If the job has cleared the folder meanwhile, the journal is put back."""
        with self._file:
            try:
                if not os.fstat(self._file.fileno()).st_nlink:
                    self.path.parent.mkdir(parents=True, exist_ok=True)
                    self._file.seek(0)
                    with self.path.open("xb") as copy:
                        shutil.copyfileobj(self._file, copy)
            except OSError as error:
                self.error = error


class Scribe:
    """Writes what comes from the tap into a journal, with what another machine cannot look up."""

    def __init__(self, journal: Journal, echo: Echo) -> None:
        self.pid: int | None = None
        self.is_over = False
        self.queries = 0
        """How many have streamed or failed."""
        self.resident = 0
        self._journal, self._stream = journal, TapStream(echo)
        self._copied: set[str] = set()
        self._folders: dict[object, str] = {}
        self._dot_files: dict[object, str] = {}
        self._held: dict[object, dict[str, Any]] = {}
        """Each query's latest figures, if they are not written yet. They come ten times a second."""
        self._samples, self._figures = _Thinning(_SAMPLES_RESOLUTION), _Thinning(_FIGURES_RESOLUTION)
        self._started_ns = time.monotonic_ns()
        """Of the latest query."""
        self._peak = 0
        """Since then."""
        self._scanned: dict[Path, None] = {}
        self._measured: dict[Path, object] = {}

    def take(self, data: bytes, t_ns: int, resident: Resident | None) -> None:
        """`data` has just arrived, and may be nothing. `resident` is the memory now, if it was read."""
        parts = [kept for part in self._stream.take(data) for kept in self._kept(part)]
        self.resident = resident.total if resident else self.resident
        is_a_peak, self._peak = self.resident > self._peak, max(self._peak, self.resident)
        if self._held and self._figures.is_due(t_ns, self._started_ns, self._peak):
            parts += self._held.values()
            self._held.clear()
        if parts or is_a_peak or (resident and self._samples.is_due(t_ns, self._started_ns, self.resident)):
            self._journal.write(t=t_ns, memory=resident, parts=parts)

    def measure_files(self) -> None:
        """Note the sizes that explain a killed query. It is slow, so it is not for the pipe's threads."""
        for path in list(self._scanned):
            self._scanned.pop(path)
            with suppress(OSError, ValueError):
                status = path.stat()
                if self._measured.get(path) != (stamp := (status.st_size, status.st_mtime_ns)):
                    self._measured[path] = stamp
                    self._journal.write(data=path.as_posix(), size=footers.size_of(path))

    def _kept(self, part: Part) -> list[Part]:
        if isinstance(part, str):
            return [part]
        query = part.get("query")
        match part["event"]:
            case "hello":
                self.pid = part["pid"]
            case "started" | "eager":
                self._started_ns, self._peak = part["at_ns"], 0
                self._folders[query] = part.get("folder") or ""
                self._copy_code(part)
            case "planned":
                self.queries += 1
                if dot_file := part.pop("dot_file", None):
                    self._dot_files[query] = dot_file
                for source in paths_in(part.get("physical", "").encode("latin-1"), _SCAN):
                    self._scanned[Path(self._folders.get(query, "")) / source] = None
            case "failed":
                self.queries += 1
            case "measured" | "reported":
                self._held.setdefault(query, {}).update(part)
                return []
            case "ended":
                self._folders.pop(query, None)
                self._dot_files.pop(query, None)
                return [self._held.pop(query), part] if query in self._held else [part]
            case "over":
                self.is_over = True
                held, self._held = self._held, {}
                return [*held.values(), *self._last_drawings(), part]
        return [part]

    def _copy_code(self, event: dict[str, Any]) -> None:
        """A call on a DataFrame has no recording, and so needs none."""
        steps = event.get("steps", [])
        files = {step["place"]["file"] for step in steps if step["place"]}
        files |= {step["caller"][0] for step in steps if step["caller"]}
        if event["source"] and event["event"] == "started":
            files.add(event["source"]["file"])
        for file in sorted(files - self._copied):
            self._journal.write(code=file, lines=linecache.getlines(file))
        self._copied |= files

    def _last_drawings(self) -> list[Part]:
        """A Polars without an observer leaves its plan in a file, which the tap reads only afterwards."""
        events: list[Part] = []
        for query, file in self._dot_files.items():
            with suppress(OSError):
                events.append({"event": "drawn", "query": query, "dot": Path(file).read_text("latin-1")})
        return events
