"""The tables of one browser tab: its uploads, and the files of a folder on this machine."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO

from morselflow.api.tables import named_tables, tables_in
from morselflow.exceptions import PolarsError
from morselflow.io.formats import CODECS, FORMATS, PLAIN_TEXT
from planscope.app.read_options import in_the_controls_words, python_scan
from planscope.queries.job import Options, ReadOptions
from planscope.queries.query_file import QueryFile
from planscope.worker.client import Run, Worker
from planscope.worker.messages import Finished
from plantext import printable

MAX_UPLOAD_MEGABYTES = 1_000
SUFFIXES = (*FORMATS, *PLAIN_TEXT, *CODECS)
FIRST_ROWS = 100


class CatalogError(Exception):
    """A file or a folder cannot be added. The tables are as they were."""


@dataclass
class TableCatalog:
    """The files that a SQL query can name as tables, and the options for reading each."""

    given: Mapping[str, Path] = field(default_factory=dict)
    """The tables that the command line named."""
    folder: Path | None = None
    read_options: dict[Path, ReadOptions] = field(default_factory=dict)
    uploads_made: int = 0
    _uploads: list[Path] = field(default_factory=list)
    _storage: TemporaryDirectory[str] | None = None
    _previews: dict[str, tuple[object, Run]] = field(default_factory=dict)

    @property
    def tables(self) -> dict[str, Path]:
        """Each table's path.

        The folder is listed anew each time, and an upload hides its file of that name.
        """
        try:
            in_folder = tables_in(self.folder) if self.folder else {}
        except (PolarsError, OSError):
            in_folder = {}
        files = {path.name: path for path in (*in_folder.values(), *self._uploads)}
        return {**self.given, **named_tables(list(files.values()))}

    @property
    def uploads(self) -> dict[str, Path]:
        """Each upload's path, by its file's name."""
        return {path.name: path for path in self._uploads}

    def is_upload(self, path: Path) -> bool:
        return path in self._uploads

    def add_upload(self, file_name: str, content: IO[bytes]) -> str:
        """Store an uploaded file, in place of any of the same name, and return its table's name."""
        self._storage = self._storage or TemporaryDirectory(prefix="planscope-uploads-")
        path = Path(self._storage.name, printable(PureWindowsPath(file_name).name).lstrip("."))
        draft = path.with_name(".draft")
        try:
            with draft.open("wb") as file:
                shutil.copyfileobj(content, file)
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise CatalogError(f"{printable(file_name)} cannot be kept: {error.strerror}.") from None
        self.read_options.pop(path, None)  # They were chosen for the old file.
        self.uploads_made += 1
        self._uploads = [*(each for each in self._uploads if each != path), path]
        return next(name for name, each in self.tables.items() if each == path)

    def remove_upload(self, path: Path) -> None:
        self._uploads.remove(path)
        self.read_options.pop(path, None)
        path.unlink(missing_ok=True)

    def choose_folder(self, typed: str) -> None:
        """Use a folder's files as tables. Empty text means no folder, and quotes around it are dropped."""
        typed = typed.strip().strip("\"'")
        try:
            if typed and not tables_in(typed):
                raise CatalogError(f'"{printable(typed)}" has no Parquet, CSV, NDJSON or Arrow file.')
        except (PolarsError, OSError, ValueError, RuntimeError) as error:
            raise CatalogError(f"That folder cannot be used: {printable(str(error))}") from None
        self.folder = Path(typed).expanduser().absolute() if typed else None

    def added_to(self, options: Options) -> Options:
        """A copy of the options with these tables and their read options."""
        tables = self.tables
        read = {name: self.read_options[path] for name, path in tables.items() if path in self.read_options}
        return options.model_copy(update={"tables": tables, "read_options": read, "uploads": self.uploads})

    def reworded(self, finished: Finished, *, is_sql: bool) -> Finished:
        """A run's messages for the page. An upload goes by its name, and SQL's tables by their controls."""
        paths = [f'"{path}' for path in self.tables.values()]

        def reword(message: str) -> str:
            if is_sql and any(path in message for path in paths):
                message = in_the_controls_words(message)
            return message.replace(self._storage.name + os.sep, "") if self._storage else message

        recording, outcome = finished.recording, finished.recording.outcome
        outcome = outcome.model_copy(update={"message": outcome.message and reword(outcome.message)})
        nodes = [
            each.model_copy(update={"warnings": [*map(reword, each.warnings)]}) for each in recording.nodes
        ]
        recording = recording.model_copy(update={"outcome": outcome, "nodes": nodes})
        return finished.model_copy(
            update={"recording": recording, "warnings": [*map(reword, finished.warnings)]}
        )

    def preview_run(self, name: str, worker: Worker | None) -> Run | None:
        """The run that reads a table's first rows. With no `worker`, there is one only if it was made before.

        It is a query like any other, so a file that crashes a reader takes only the worker with it.
        """
        path = self.tables[name]
        state = path.stat() if path.exists() else None
        version = (path, state and (state.st_mtime_ns, state.st_size), self.read_options.get(path))
        known, run = self._previews.get(name, (None, None))
        if run is not None and known == version and not run.cancelled:
            return run
        if worker is None:
            return None
        file = QueryFile(name=name, file="first rows.sql", text=first_rows_of(name))
        self._previews[name] = version, worker.start(file, self.added_to(Options()))
        return self._previews[name][1]

    def close(self) -> None:
        if self._storage:
            self._storage.cleanup()


def first_rows_in_python(name: str, catalog: TableCatalog) -> str:
    """A query that reads a table. An upload goes by its file's name, so the text also runs beside that."""
    path = catalog.tables[name]
    source = path.name if catalog.is_upload(path) else str(path)
    scan = python_scan(source, path, catalog.read_options.get(path, {}))
    return f"import morselflow as pl\n\ntable = {scan}\n\nquery = table.head({FIRST_ROWS})\n"


def first_rows_of(name: str) -> str:
    return f"SELECT *\nFROM {sql_name(name)}\nLIMIT {FIRST_ROWS}\n"


def sql_name(name: str) -> str:
    """A table's name as SQL spells it, in quotes if it needs them."""
    from sqlglot.dialects.duckdb import DuckDB

    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name.upper() not in DuckDB.Tokenizer.KEYWORDS
    return name if is_plain else '"' + name.replace('"', '""') + '"'
