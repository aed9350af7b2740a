"""Hive partitions: columns whose values are in the names of folders, as in `year=2024/city=Oslo/`."""

import os
import string
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote, unquote

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting
from morselflow.compute.buffers import Array
from morselflow.exceptions import ComputeError, SchemaError
from morselflow.io.text import values
from morselflow.io.text.inference import Inference
from morselflow.types import Schema
from plantext import listing, printable

_NULL = "__HIVE_DEFAULT_PARTITION__"
_ESCAPED = "/=%" + ('\\:*?"<>|' if os.name == "nt" else "")
_PLAIN_IN_NAMES = "".join(each for each in string.punctuation + " " if each not in _ESCAPED)
_PLAIN_IN_VALUES = _PLAIN_IN_NAMES.replace(" ", "").replace(":", "")
_LONGEST_NAME = 255


def columns(
    paths: Sequence[Path], below: Path | None, known: Schema, parse_dates: bool, as_table: bool
) -> dict[str, Array]:
    """Each key's value for each path. A key has the type that is `known` for it, or else an inferred one."""
    keyed = [keys_of(path.relative_to(below) if below else path) for path in paths]
    for path, keys in zip(paths, keyed, strict=True):
        if keys.keys() != keyed[0].keys():
            one, two = (listing(each) or "nothing" for each in (keyed[0], keys))
            raise SchemaError(
                f'"{paths[0]}" is partitioned by {one}, but "{path}" by {two}. '
                "Move one of them, or pass hive_partitioning=False"
            )
    texts = {name: pa.array([keys[name] for keys in keyed], types.STRING) for name in keyed[0]}
    # Among numbers or dates, an empty value is null to Polars, and `NULL` is to DuckDB.
    word = "null" if as_table else ""
    nulled = {
        name: pc.if_else(pc.equal(pc.ascii_lower(each), word), None, each) for name, each in texts.items()
    }
    inference = Inference(parse_dates=parse_dates, lossless=as_table)
    inference.see({name: each for name, each in nulled.items() if name not in known})
    found = {}
    for name, each in nulled.items():
        spelling = inference.given(name, known[name]) if name in known else inference.spelling(name)
        if name not in known and (spelling.is_undecided(each) or pc.equal(each, "").true_count):
            spelling = values.Spelling(types.STRING)
        found[name] = values.convert(texts[name] if types.is_text(spelling.dtype) else each, spelling)
        if (row := values.first_misfit(each, found[name])) is not None:
            raise ComputeError(
                f'the partition "{name}" of "{paths[row]}" is not {types.type_name(spelling.dtype)}. '
                "Give its type in hive_schema="
            )
    return found


def keys_of(path: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in path.parts[:-1] if "=" in folder[1:])
    return {unquote(key): None if value == _NULL else unquote(value) for key, value in pairs}


def folders_of(keys: Mapping[str, Array]) -> list[str]:
    """The path of each row's folder. Separators are escaped, so that no key can lead to another place."""
    levels = [
        [_folder(name, text) for text in casting.cast(buffers.plain(key), types.STRING).to_pylist()]
        for name, key in keys.items()
    ]
    return ["/".join(row) for row in zip(*levels, strict=True)]


def _folder(name: str, text: str | None) -> str:
    value = _NULL if text is None else quote(text, _PLAIN_IN_VALUES)
    if text == _NULL:
        value = "%5F" + value[1:]  # So that it does not share the folder of null.
    key = "".join(each if not each.isascii() else quote(each, _PLAIN_IN_NAMES) for each in name)
    if len((folder := f"{key}={value}").encode()) > _LONGEST_NAME:
        raise ComputeError(
            f'the value "{printable(text or "", 40)}" of "{name}" is too long for the name of a folder, '
            f"which can have {_LONGEST_NAME} bytes"
        )
    return folder
