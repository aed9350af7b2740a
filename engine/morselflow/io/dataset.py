"""What a scan needs from a file format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Protocol

from morselflow.compute.frame import Frame
from morselflow.types import Schema


class Piece(Protocol):
    """Rows that can be decoded without the others, such as a Parquet row group."""

    @property
    def rows(self) -> int: ...

    def read(self, columns: Sequence[str]) -> Frame: ...


class Dataset(ABC):
    """Files of one format and one schema. Two datasets over the same files are equal."""

    format: ClassVar[str]
    piece_name: ClassVar[str]

    def __init__(self, paths: Sequence[Path], schema: Schema) -> None:
        self.paths = tuple(paths)
        self.schema = schema

    @abstractmethod
    def pieces(self) -> list[Piece]:
        """All the rows, in order."""

    @property
    def name(self) -> str:
        """What a person would call the table."""
        first = self.paths[0]
        return first.stem if len(self.paths) == 1 else first.absolute().parent.name

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.paths == self.paths

    def __hash__(self) -> int:
        return hash(self.paths)
