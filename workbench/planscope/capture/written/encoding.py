"""Polars' binary form of plans and expressions, which is MessagePack, to plain values and back.

A plan is a header and a map of three entries: `dataframes` and `dsl_plans` are lists of slots, and `root` is
the key of the last step's slot. A step holds the keys of its inputs, so a shared input is written once.
"""

import functools
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgpack
import polars as pl
from polars._plr import PyLazyFrame

from planscope.capture.written.references import Reference, by_reference, callback_like, reference_to

Tree = Any
"""An expression, a type or an option as plain values: a name, or a dict from one name to its contents."""

_MAP_START = b"\x83\xa4root"
_LONGEST_HEADER = 256
_BLOCK_BYTES = 1 << 20
_BYTE_MARK = b"\xcc"
"""In MessagePack it comes before each number from 128 to 255."""


class UnreadableError(Exception):
    """The plan has a part that Polars cannot write, or a form that is not known here."""


class _Holding(dict[str, Any]):
    """A part of a tree that keeps the tree's Python functions alive."""

    references: list[Reference]


@dataclass
class Document:
    """One serialized plan."""

    header: bytes
    root: int
    plans: list[Tree]
    tables: list[pl.DataFrame | None]


def document_of(frame: pl.LazyFrame) -> Document:
    """Raises `UnreadableError`."""
    try:
        with by_reference() as references:
            data = frame.serialize()
        start = data.index(_MAP_START, 0, _LONGEST_HEADER)
        return _unpacked(data, start, references)
    except (pl.exceptions.PolarsError, msgpack.UnpackException, ValueError, KeyError, TypeError) as error:
        raise UnreadableError(" ".join(str(error).split()) or "the plan is nested too deeply") from error


def tree_of(expression: pl.Expr) -> Tree:
    """The expression in the form that a step's fields have."""
    with by_reference() as references:
        data = expression.meta.serialize()
    return msgpack.unpackb(data, strict_map_key=False, object_hook=_holder_of(references))


def expression_of(tree: Tree) -> pl.Expr:
    """The Polars expression that a tree stands for."""
    return pl.Expr.deserialize(io.BytesIO(msgpack.packb(tree)))


def _key_of(slot: int) -> dict[str, int]:
    """What a step holds to refer to the plan or the table in a slot."""
    return {"idx": slot, "version": 1}


class Graft:
    """The callback of a step that stands for a whole frame, so that the frame need not be serialized."""

    def __init__(self, frame: pl.LazyFrame, origin: object = None) -> None:
        self.frame = frame
        self.origin = origin
        """The step or the table that the frame was made from, if there is one."""

    def __call__(self, _inputs: object) -> PyLazyFrame:
        return self.frame._ldf


class Writer:
    """Puts steps together into a frame."""

    def __init__(self) -> None:
        self._sample = _sample()
        self._plans: list[Tree] = []
        self._keys: dict[int, dict[str, int]] = {}
        self._tables: list[bytes] = []
        self._references: list[Reference] = []
        self._nothing = self.add(
            {"DataFrameScan": {**self._sample.plans[1]["DataFrameScan"], "df": self.table(pl.DataFrame())}}
        )

    def add(self, plan: Tree) -> dict[str, int]:
        """Returns the step's key. A step that is added twice is written once."""
        if id(plan) not in self._keys:
            self._plans.append(plan)
            self._keys[id(plan)] = _key_of(len(self._plans))
        return self._keys[id(plan)]

    def table(self, table: pl.DataFrame) -> dict[str, int]:
        """Returns the table's key. Only for a small one: a large one is grafted."""
        self._tables.append(table.serialize())
        return _key_of(len(self._tables))

    def graft(self, graft: Graft) -> Tree:
        """A step that Polars replaces with the graft's frame when it resolves the plan."""
        self._references.append(reference_to(graft))
        sample = self._sample.plans[self._sample.root]["PipeWithSchema"]
        callback = callback_like(sample["callback"], self._references[-1])
        return {"PipeWithSchema": {"input": [self._nothing], "callback": callback}}

    def frame(self, last: Tree) -> pl.LazyFrame:
        """The frame that ends with this step."""
        document = {
            "root": self.add(last),
            "dataframes": _slots([[list(table)] for table in self._tables]),
            "dsl_plans": _slots(self._plans),
        }
        data = self._sample.header + msgpack.packb(document)
        return untraced(PyLazyFrame.deserialize_binary(io.BytesIO(data)))


def untraced(native: Any) -> pl.LazyFrame:
    """A frame around one of Polars' native plans. The tracer does not take it for a call of the user's."""
    frame = pl.LazyFrame.__new__(pl.LazyFrame)
    frame._ldf = native
    return frame


@functools.cache
def _sample() -> Document:
    return document_of(pl.LazyFrame().pipe_with_schema(lambda frame, _: frame))


def _slots(values: Sequence[Tree]) -> list[Tree]:
    return [{"value": None, "version": 0}, *({"value": value, "version": 1} for value in values)]


def _holder_of(references: list[Reference]) -> Callable[[dict[str, Any]], Tree] | None:
    def holding(entries: dict[str, Any]) -> Tree:
        part = _Holding(entries)
        part.references = references
        return part

    return holding if references else None


def _unpacked(data: bytes, start: int, references: list[Reference]) -> Document:
    file = io.BytesIO(data)
    file.seek(start)
    unpacker = msgpack.Unpacker(
        file, strict_map_key=False, object_hook=_holder_of(references), max_buffer_size=0
    )
    entries: dict[str, Any] = {}
    for _ in range(unpacker.read_map_header()):
        name = unpacker.unpack()
        entries[name] = (
            _tables(unpacker, memoryview(data)[start:]) if name == "dataframes" else unpacker.unpack()
        )
    plans = [slot["value"] for slot in entries["dsl_plans"]]
    return Document(data[:start], entries["root"]["idx"], plans, entries["dataframes"])


def _tables(unpacker: Any, data: memoryview) -> list[pl.DataFrame | None]:
    """Polars writes a table as lists of numbers, one for each byte. They never become Python objects."""
    tables: list[pl.DataFrame | None] = []
    for slot in range(unpacker.read_array_header()):
        table = None
        for _ in range(unpacker.read_map_header()):
            if unpacker.unpack() == "value" and slot:
                table = _next_table(unpacker, data)
            else:
                unpacker.skip()
        tables.append(table)
    return tables


def _next_table(unpacker: Any, data: memoryview) -> pl.DataFrame:
    encoded = io.BytesIO()
    for _ in range(unpacker.read_array_header()):
        _copy_bytes(unpacker, data, encoded)
    encoded.seek(0)
    return pl.DataFrame.deserialize(encoded)


def _copy_bytes(unpacker: Any, data: memoryview, into: io.BytesIO) -> None:
    """The next list of numbers as bytes, a block at a time."""
    start = unpacker.tell()
    unpacker.skip()
    start, end = start + {0xDC: 3, 0xDD: 5}.get(data[start], 1), unpacker.tell()
    while start < end:
        block = bytes(data[start : min(start + _BLOCK_BYTES, end)])
        if (len(block) - len(block.rstrip(_BYTE_MARK))) % 2:  # It ends between a mark and its number.
            block = block[:-1]
        start += len(block)
        # Two marks in a row are the number that equals the mark.
        into.write(_BYTE_MARK.join(part.translate(None, _BYTE_MARK) for part in block.split(_BYTE_MARK * 2)))
