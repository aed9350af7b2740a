"""Sending what a query's file writes to a scratch folder, for as long as the process lasts."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

_FORMATS = {"parquet": "parquet", "csv": "csv", "ipc": "arrow", "ndjson": "ndjson"}
"""The suffix of each format's files."""
_TARGET_NAMES = ("path", "file", "source")
_FIX_FOLDER = ".pieces-"


class ScratchSinks:
    """Each sink writes one file in the folder, and a later scan of its path reads that file."""

    def __init__(self, folder: Path) -> None:
        self.files: list[Path] = []
        self._folder = folder
        self._moved: dict[str, Path] = {}
        self._is_writing = False

    def redirect(self, engine: ModuleType) -> None:
        """Replace the engine's writers and readers. A writer whose output cannot be compared is refused."""
        for owner in (engine.LazyFrame, engine.DataFrame):
            for name in (each for each in dir(owner) if each.startswith(("sink_", "write_"))):
                suffix = _FORMATS.get(name.partition("_")[2])
                setattr(owner, name, self._writer(getattr(owner, name), suffix) if suffix else _refusal(name))
        for name in (f"{verb}_{each}" for verb in ("scan", "read") for each in _FORMATS):
            if hasattr(engine, name):
                setattr(engine, name, self._reader(getattr(engine, name)))

    def _writer(self, write: Callable[..., Any], suffix: str) -> Callable[..., Any]:
        @functools.wraps(write)
        def wrapper(frame: object, *arguments: Any, **options: Any) -> Any:
            target, rest = _split(arguments, options)
            is_own = _FIX_FOLDER in (_path_of(target) or "")  # A fix's files are no result.
            if target is None or is_own or self._is_writing:
                return write(frame, target, *rest, **options)
            self.files.append(file := self._folder / f"sink-{len(self.files)}.{suffix}")
            self._is_writing = True  # One writer may call another.
            try:
                return write(frame, str(file), *rest, **options)
            finally:
                self._is_writing = False
                if path := _path_of(target):
                    self._moved[path] = file

        return wrapper

    def _reader(self, read: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            source, rest = _split(arguments, options)
            return read(self._moved.get(_path_of(source) or "", source), *rest, **options)

        return wrapper


def _split(arguments: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, tuple[Any, ...]]:
    """The first argument and the others. If it was given by name, it is taken out of the options."""
    if arguments:
        return arguments[0], arguments[1:]
    return next((options.pop(name) for name in _TARGET_NAMES if name in options), None), ()


def _path_of(target: object) -> str | None:
    return os.path.realpath(target) if isinstance(target, str | os.PathLike) else None


def _refusal(name: str) -> Callable[..., Any]:
    def refuse(*_: object, **__: object) -> None:
        raise RuntimeError(
            f"{name}() cannot be sent to a scratch folder, so this query is not run to prove a fix"
        )

    return refuse
