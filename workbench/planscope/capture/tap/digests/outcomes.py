"""The digests of what one of Polars' frames gives when it is collected: its rows, or what its sinks write."""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..outputs import listing
from .files import Sink, digest_of_files
from .polars_vectors import PolarsVectors
from .sums import Digester

Digest = dict[str, Any]
"""The fields of the recording's `Digest`."""
_MOST_FILES = 1_000_000
_SINKS = "_planscope_sinks"


def attempted(make: Callable[[], Digest], target: str | None = None) -> Digest:
    """The digest, or why there is none. No failure here may reach the job."""
    try:
        return {"target": target, **make()}
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Polars' panics are not Exceptions.
        return {"target": target, "problem": str(error).strip().partition("\n")[0] or type(error).__name__}


class FileOutput:
    """What a call of `sink_parquet` or one of its kin writes."""

    def __init__(self, format: str, frame: Any, target: object, options: dict[str, Any]) -> None:
        partition = getattr(target, "_pl_partition_by", None)
        path = partition.base_path if partition else target
        self._is_partitioned = partition is not None
        self._sink = None
        if isinstance(path, (str, os.PathLike)):
            self._sink = Sink(format, os.fspath(path), frame.collect_schema, options)
        self._before: dict[Path, tuple[int, int]] = {}

    def begin(self) -> None:
        """Note the files that a partitioned sink's folder holds already."""
        self._before = self._listing() if self._is_partitioned else {}

    def digest(self) -> Digest:
        return attempted(self._read_back, self._sink and self._sink.path)

    def _read_back(self) -> Digest:
        files = [file for file, state in self._listing().items() if self._before.get(file) != state]
        if self._sink is None or "://" in self._sink.path or not (files or self._is_partitioned):
            raise ValueError("it was not written to a file on this machine, so it cannot be read back")
        return digest_of_files(
            sys.modules["polars"], PolarsVectors(), self._sink, sorted(files, key=_in_order)
        )

    def _listing(self) -> dict[Path, tuple[int, int]]:
        return (self._sink and listing(str(Path(self._sink.path).expanduser()), _MOST_FILES)) or {}


class BatchOutput:
    """What `sink_batches` hands to the job's function."""

    def __init__(self) -> None:
        self.begin()

    def begin(self) -> None:
        self._digester = Digester(PolarsVectors())
        self._failure: Digest | None = None

    def watching(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """The function, with each batch added to the digest first."""

        @functools.wraps(function)
        def wrapper(batch: Any) -> Any:
            outcome = attempted(lambda: self._digester.add(batch) or {})  # type: ignore[func-returns-value]
            if "problem" in outcome:
                self._failure = outcome
            return function(batch)

        return wrapper

    def digest(self) -> Digest:
        return self._failure or self._digester.fields()


def outputs_of(frame: object) -> list[FileOutput | BatchOutput]:
    """Those of a frame that a sink returned for `lazy=True`. Any other frame has none."""
    return list(getattr(frame, _SINKS, ()))


def note_outputs(frame: object, outputs: Sequence[FileOutput | BatchOutput]) -> None:
    """Have `outputs_of` give these for the frame."""
    setattr(frame, _SINKS, outputs)


def digests_of(frames: Sequence[Any], results: Sequence[Any]) -> list[Digest]:
    """Of LazyFrames that have just been collected, and gave these DataFrames."""
    digests = []
    for frame, result in zip(frames, results):  # noqa: B905 (for Python 3.9)
        outputs = outputs_of(frame)
        digests += [output.digest() for output in outputs] or [attempted(functools.partial(_of_rows, result))]
    return digests


def _of_rows(frame: Any) -> Digest:
    digester = Digester(PolarsVectors())
    digester.add(frame)
    return digester.fields()


def _in_order(file: Path) -> list[Any]:
    """`part-9` comes before `part-10`."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", str(file)))]
