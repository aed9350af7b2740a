"""Picking a value out of each JSON text by a path such as `$.items[0].price`."""

import json
import re
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting, lists
from morselflow.compute.buffers import Array
from morselflow.compute.hashing.grouping import group_rows
from morselflow.compute.jit import Words
from morselflow.compute.json_text import encoding
from morselflow.compute.json_text.tokens import (
    ARRAY,
    CLOSE,
    FALSE,
    FLOAT,
    INTEGER,
    KEY,
    MISSING,
    NULL,
    OBJECT,
    TEXT,
    TRUE,
    Tokens,
)
from morselflow.compute.reshaping import ranges
from morselflow.compute.segments import Segments
from morselflow.compute.text.spans import cut
from morselflow.exceptions import ComputeError
from plantext import printable

Step: TypeAlias = str | int | slice | None
"""A key, a position, a stretch of positions, or None for every child."""

_POSITION = r"-?[0-9]{1,18}"
_STEP = re.compile(
    rf"""\.(?P<name>\w[\w-]*) | \['(?P<single>[^'\\]*)'\] | \["(?P<double>[^"\\]*)"\] | \.\* | \[\*\]
    | \[(?P<position>{_POSITION})\] | \[(?P<stretch>(?:{_POSITION})?:(?:{_POSITION})?)\]""",
    re.VERBOSE,
)


def steps_of(path: str) -> list[Step]:
    """The steps after the `$`. Filters, unions and the descent `..` are refused."""
    if not path.startswith("$") or _STEP.sub("", path[1:]):
        raise ComputeError(
            f'"{printable(path, 80)}" is not a JSON path that morselflow can follow. It takes $, and '
            "then any of .key, ['key'], [0], [1:3], [*] and .*"
        )
    return [_step(match) for match in _STEP.finditer(path, 1)]


def _step(match: re.Match[str]) -> Step:
    if match.lastgroup == "position":
        return int(match["position"])
    if match.lastgroup == "stretch":
        return slice(*(int(end) if end else None for end in match["stretch"].split(":")))
    return None if match.lastgroup is None else match[match.lastgroup]


def first_matches(texts: Array, path: str) -> Array:
    """The first value that the path finds in each text. A string is unquoted, and any other value is JSON.

    It is null if the text is not JSON, or if the value is absent or null.
    """
    steps, tokens = steps_of(path), Tokens.of(texts)
    values = _first_values(tokens, steps)
    opens_objects = None in steps or tokens.only(values, ARRAY, OBJECT).any()
    if opens_objects and (rewritten := _without_repeated_keys(tokens)) is not None:
        tokens = Tokens.of(rewritten)
        values = _first_values(tokens, steps)
    others = _as_json(tokens, tokens.only(values, FALSE, TRUE, INTEGER, FLOAT, ARRAY, OBJECT))
    return pc.coalesce(tokens.unquoted(tokens.only(values, TEXT)), others)


def _first_values(tokens: Tokens, steps: list[Step]) -> Words:
    rows, found = np.arange(len(tokens.roots)), tokens.roots
    for step in steps:
        owners, found = _follow(tokens, found, step)
        rows = rows[owners]
    values = np.full(len(tokens.roots), MISSING)
    values[rows[::-1]] = found[::-1]
    return values


def _follow(tokens: Tokens, values: Words, step: Step) -> tuple[Words, Words]:
    """The children that a step leads to, each after the place of its parent in `values`."""
    kinds = (ARRAY, OBJECT) if step is None else (OBJECT,) if isinstance(step, str) else (ARRAY,)
    children, sizes = tokens.children(tokens.only(values, *kinds))
    owners = np.repeat(np.arange(len(values)), sizes)
    if step is None:
        return owners, children + (tokens.kinds[children] == KEY)
    if isinstance(step, str):
        chosen = np.flatnonzero(buffers.true_flags(pc.equal(tokens.unquoted(children), step)))
        chosen = chosen[np.diff(owners[chosen], append=-1) != 0]  # Of two keys alike, the last wins.
        return owners[chosen], children[chosen] + 1

    def counted(position: int) -> Words:
        """As in Polars, a position before the first item stands for the first."""
        return np.maximum(sizes[owners] + position, 0) if position < 0 else np.full(len(owners), position)

    places = Segments.of_sizes(pa.nulls(len(children)), sizes).places
    if isinstance(step, int):
        is_chosen = places == counted(step)
    else:
        stops = sizes[owners] if step.stop is None else counted(step.stop)
        is_chosen = (places >= counted(step.start or 0)) & (places < stops)
    return owners[is_chosen], children[is_chosen]


def _without_repeated_keys(tokens: Tokens) -> Array | None:
    """The texts with one value for each key of an object, or None if that is so already."""
    keys = np.flatnonzero(tokens.kinds == KEY)
    _, firsts = group_rows([buffers.column_of(tokens.parents[keys], types.INT64), tokens.unquoted(keys)])
    if len(firsts) == len(keys):
        return None
    offsets, _ = buffers.bytes_of(tokens.texts)
    has_repeats = np.zeros(len(tokens.texts), np.bool_)
    has_repeats[np.searchsorted(offsets, tokens.starts[np.delete(keys, firsts)], "right") - 1] = True
    rewritten = [*map(_rewritten, tokens.texts.filter(has_repeats).to_pylist())]
    return pc.replace_with_mask(tokens.texts, has_repeats, pa.array(rewritten, types.STRING))


def _rewritten(text: str) -> str | None:
    """None if it is nested too deeply. Polars gives up sooner."""

    def number(digits: str) -> float:
        return float(digits) if digits == "-0" or len(digits) > 20 else int(digits)

    try:
        return json.dumps(json.loads(text, parse_int=number))
    except RecursionError:
        return None


def _as_json(tokens: Tokens, values: Words) -> Array:
    """Each value written anew, with no white space, and with one spelling for each number and string."""
    containers = tokens.only(values, ARRAY, OBJECT)
    sizes = np.where(containers == MISSING, values != MISSING, tokens.ends[containers] - containers)
    parts = ranges(values, sizes).astype(np.int64)
    kinds, starts = tokens.kinds[parts], tokens.starts[parts]
    spelt = pc.coalesce(
        encoding.quoted(tokens.unquoted(tokens.only(parts, TEXT, KEY))),
        _number_texts(tokens, parts),
        tokens.written(tokens.only(parts, NULL, FALSE, TRUE)),
        cut(tokens.texts, starts, starts + 1, valid=np.isin(kinds, (ARRAY, OBJECT, CLOSE))),
    )
    before = tokens.kinds[parts - 1]
    has_no_mark = (parts == np.repeat(values, sizes)) | (kinds == CLOSE) | np.isin(before, (ARRAY, OBJECT))
    marks = pa.array(["", ":", ","], types.STRING).take(np.select([has_no_mark, before == KEY], [0, 1], 2))
    pieces = lists.of_sizes(encoding.joined(marks, spelt), sizes, values != MISSING)
    return pc.binary_join(pieces, pa.scalar("", types.STRING))


def _number_texts(tokens: Tokens, values: Words) -> Array:
    """A whole number that 64 bits cannot hold counts as a float, and so does -0."""
    integers = tokens.written(tokens.only(values, INTEGER))
    is_whole = buffers.true_flags(pc.not_equal(integers, "-0"))
    if len(long := np.flatnonzero(np.diff(buffers.bytes_of(integers)[0]) > 18)):
        signed, unsigned = (casting.cast(integers.take(long), each) for each in (types.INT64, types.UINT64))
        is_whole[long] = buffers.valid_flags(signed) | buffers.valid_flags(unsigned)
    floats = tokens.written(np.where(is_whole, MISSING, tokens.only(values, INTEGER, FLOAT))).cast(
        types.FLOAT64
    )
    return pc.if_else(is_whole, integers, encoding.float_texts(floats))
