"""`PartitionBy`, which makes a sink write a folder of files."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from morselflow import types
from morselflow.api.arguments import as_expressions, whole_number
from morselflow.api.dataframe import DataFrame
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.binding import bind_distinct
from morselflow.expressions.ops.cast import can_cast
from morselflow.io.partitioned import PartitionedTarget
from morselflow.io.paths import PathArgument
from morselflow.io.sinks import FileTarget
from morselflow.logical.node import LogicalNode
from morselflow.logical.plan import Sink, WithColumns
from morselflow.source import Source

_AUTO_BYTES = 2**32 - 1


@dataclass(frozen=True, kw_only=True)
class FileProviderArgs:
    """What a `file_path_provider` is told: a file's number in its partition, and one row with the keys."""

    index_in_partition: int
    partition_keys: DataFrame


class PartitionBy:
    """Given to a sink in the place of a path, it spreads the rows over files under `base_path`.

    Each value of `key` gets a folder such as `year=2024`. The files keep the key's columns unless
    `include_key` is False. A new file starts at `max_rows_per_file`, or when the rows have taken
    `approximate_bytes_per_file` in memory. `file_path_provider` gives each file another path in the folder.
    """

    def __init__(
        self,
        base_path: PathArgument,
        *,
        file_path_provider: Callable[[FileProviderArgs], PathArgument] | None = None,
        key: Any = None,
        include_key: bool | None = None,
        max_rows_per_file: int | None = None,
        approximate_bytes_per_file: int | Literal["auto"] | None = "auto",
    ) -> None:
        if key is None and max_rows_per_file is None and approximate_bytes_per_file == "auto":
            raise ValueError("PartitionBy needs a `key`, `max_rows_per_file` or `approximate_bytes_per_file`")
        if key is None and include_key is not None:
            raise ValueError("`include_key` needs a `key`")
        if approximate_bytes_per_file == "auto":
            approximate_bytes_per_file = _AUTO_BYTES if max_rows_per_file is None else None
        self._base_path, self._provider = base_path, file_path_provider
        self._keys = None
        if key is not None:
            self._keys = as_expressions([], key) if isinstance(key, Mapping) else as_expressions([key])
        self._include_key = include_key is None or bool(include_key)
        self._max_rows = _limit("max_rows_per_file", max_rows_per_file)
        self._max_bytes = _limit("approximate_bytes_per_file", approximate_bytes_per_file)

    def _sink(
        self, node: LogicalNode, files: FileTarget, maintain_order: bool, source: Source | None
    ) -> Sink:
        """The sink, over a node that works out the keys which are not columns already."""
        keys = bind_distinct(self._keys or [], node.schema)
        if self._keys is not None and not keys:
            raise InvalidOperationError("the `key` of PartitionBy names no column")
        for name, key in keys.items():
            if not key.elementwise:
                raise InvalidOperationError(
                    f"a partition's key must depend on its own row alone, unlike {key}"
                )
            if not can_cast(key.dtype, types.STRING):
                raise InvalidOperationError(
                    f'"{name}" is {types.type_name(key.dtype)}, which cannot name a folder'
                )
        if computed := {name: key for name, key in keys.items() if key.column_name != name}:
            node = WithColumns((node,), computed, source=source)
        provider = None if self._provider is None else self._provided_path
        target = PartitionedTarget(
            files, (*keys,), self._include_key, self._max_rows, self._max_bytes, provider
        )
        return Sink((node,), target, maintain_order, source=source)

    def _provided_path(self, number: int, keys: pa.Table) -> Path:
        assert self._provider is not None
        path = self._provider(FileProviderArgs(index_in_partition=number, partition_keys=DataFrame(keys)))
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"`file_path_provider` must return a path here, not {path!r}")
        return Path(path)


def _limit(name: str, given: int | None) -> int | None:
    return None if given is None else whole_number(name, given, 1)
