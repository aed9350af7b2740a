"""What a scan needs from a file format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from morselflow.compute.frame import Frame
from morselflow.types import Schema


class Piece(Protocol):
    """Rows that can be decoded without the others, such as a Parquet row group."""

    @property
    def rows(self) -> int: ...

    def read(self, columns: Sequence[str]) -> Frame: ...


@dataclass(frozen=True)
class _PartOfPiece:
    piece: Piece
    offset: int
    rows: int

    def read(self, columns: Sequence[str]) -> Frame:
        return self.piece.read(columns).slice(self.offset, self.rows)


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

    def pieces_within(self, window: tuple[int, int | None] | None) -> list[Piece]:
        """Only the rows from an offset, and of a length."""
        if window is None:
            return self.pieces()
        (skip, wanted), kept = window, list[Piece]()
        for piece in self.pieces():
            rows = piece.rows - skip if wanted is None else min(piece.rows - skip, wanted)
            if rows > 0:
                kept.append(_PartOfPiece(piece, skip, rows))
                wanted = None if wanted is None else wanted - rows
            skip = max(skip - piece.rows, 0)
        return kept

    @property
    def name(self) -> str:
        """What a person would call the table."""
        first = self.paths[0]
        return first.stem if len(self.paths) == 1 else first.absolute().parent.name

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.paths == self.paths

    def __hash__(self) -> int:
        return hash(self.paths)
