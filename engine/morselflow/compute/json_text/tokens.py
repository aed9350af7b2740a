"""A column of JSON texts as one array of tokens.

A kernel checks the texts and notes where each token lies. All that follows works on arrays of token numbers,
a level of the documents at a time, and never on one row.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Bytes, BytesOut, Words, WordsOut, kernel, subroutine
from morselflow.compute.segments import offsets_of
from morselflow.compute.text.spans import cut, texts_of

NULL, FALSE, TRUE, INTEGER, FLOAT, TEXT, ARRAY, OBJECT, KEY, CLOSE = range(10)
"""The kinds of token. A key's value is the token after it, and CLOSE is the bracket that ends a container."""
MISSING = 0
"""Token 0 is a null that lies in no text. It stands for a value that is not there."""

_QUOTE, _BACKSLASH, _COMMA, _COLON, _POINT, _PLUS, _MINUS, _ZERO, _NINE, _E, _U, _SPACE = b'"\\,:.+-09eu '
_OPEN_ARRAY, _CLOSE_ARRAY, _OPEN_OBJECT, _CLOSE_OBJECT, _TAB, _NEWLINE, _RETURN = b"[]{}\t\n\r"
_LOWERCASE_BIT = 0x20
_WORDS = np.frombuffer(b"null falsetrue ", np.uint8).reshape(3, 5)
"""The spelling of NULL, FALSE and TRUE."""
_ESCAPED = np.zeros(256, np.uint8)
_ESCAPED[[*b'"\\/bfnrt']] = [*b'"\\/\b\f\n\r\t']
_HEX_DIGITS = np.full(256, -1)
_HEX_DIGITS[[*b"0123456789abcdefABCDEF"]] = [*range(16), *range(10, 16)]
_INVALID = -1


@dataclass(frozen=True)
class Tokens:
    """The tokens of all rows, in the order in which they are written."""

    texts: Array
    roots: Words
    """Each row's first token, or MISSING if the row is null or is not JSON."""
    kinds: Bytes
    starts: Words
    ends: Words
    """For a container, `ends` holds the number of the token after its closing bracket."""
    parents: Words

    @classmethod
    def of(cls, texts: Array) -> Self:
        """Check and split each text."""
        offsets, data = buffers.bytes_of(texts)
        most = _most_tokens(offsets, data)
        roots, kinds = np.zeros(len(texts), np.int64), np.zeros(most, np.uint8)
        starts, ends, parents = np.zeros((3, most), np.int64)
        rows = np.flatnonzero(buffers.valid_flags(texts))
        count = _split(offsets, data, rows, roots, kinds, starts, ends, parents)
        return cls(texts, roots, kinds[:count], starts[:count], ends[:count], parents[:count])

    def children(self, containers: Words) -> tuple[Words, Words]:
        """The items of arrays and the keys of objects, end to end, and how many each container has."""
        sizes, children = np.zeros(len(containers), np.int64), buffers.allocate(len(self.kinds), np.int64)
        return children[: _list_children(self.kinds, self.ends, containers, children, sizes)], sizes

    def only(self, tokens: Words, *kinds: int) -> Words:
        """The tokens, with MISSING in the place of those of any other kind."""
        return np.where(np.isin(self.kinds[tokens], kinds), tokens, MISSING)

    def written(self, tokens: Words) -> Array:
        """Numbers and words as they are spelt in the text. MISSING gives null."""
        return cut(self.texts, self.starts[tokens], self.ends[tokens], valid=tokens != MISSING)

    def unquoted(self, tokens: Words) -> Array:
        """What texts and keys stand for. MISSING gives null."""
        starts, ends = self.starts[tokens], self.ends[tokens]
        offsets = offsets_of(ends - starts)
        data = buffers.allocate(offsets[-1], np.uint8)
        _unquote(buffers.bytes_of(self.texts)[1], starts, ends, offsets, data)
        return texts_of(offsets, data[: offsets[-1]], tokens != MISSING)


@kernel
def _most_tokens(offsets: Words, data: Bytes) -> int:
    """A token is the first of its row, follows a mark, or is a closing bracket."""
    count = len(offsets)
    for byte in data[offsets[0] : offsets[-1]]:
        count += (byte == _COMMA) | (byte == _COLON) | (byte == _OPEN_ARRAY) | (byte == _OPEN_OBJECT)
        count += (byte == _CLOSE_ARRAY) | (byte == _CLOSE_OBJECT)
    return count


@kernel
def _split(
    offsets: Words,
    data: Bytes,
    rows: Words,
    roots: WordsOut,
    kinds: BytesOut,
    starts: WordsOut,
    ends: WordsOut,
    parents: WordsOut,
) -> int:
    """Returns the number of tokens. A row that is not JSON leaves none."""
    count = 1
    for row in rows:
        after = _split_row(data, offsets[row], offsets[row + 1], count, kinds, starts, ends, parents)
        if after != _INVALID:
            roots[row], count = count, after
    return count


@subroutine
def _split_row(
    data: Bytes,
    at: int,
    end: int,
    count: int,
    kinds: BytesOut,
    starts: WordsOut,
    ends: WordsOut,
    parents: WordsOut,
) -> int:
    """Each turn takes one token, and the comma or colon before it. `parents` serves as the stack."""
    root, parent = count, np.int64(MISSING)
    while count == root or parent != MISSING:
        at = _after_space(data, at, end)
        if at == end:
            return _INVALID
        follows_key = count > root and kinds[count - 1] == KEY
        closer = _CLOSE_OBJECT if kinds[parent] == OBJECT else _CLOSE_ARRAY
        if parent != MISSING and not follows_key and data[at] == closer:
            kinds[count], starts[count], ends[count], parents[count] = CLOSE, at, at + 1, parent
            at, count = at + 1, count + 1
            ends[parent] = count
            parent = parents[parent]
            continue
        if parent != MISSING and parent != count - 1:
            if data[at] != (_COLON if follows_key else _COMMA):
                return _INVALID
            at = _after_space(data, at + 1, end)
        kind, after = _token_at(data, at, end)
        is_key = kinds[parent] == OBJECT and not follows_key
        if after == _INVALID or (is_key and kind != TEXT):
            return _INVALID
        kinds[count], starts[count], ends[count], parents[count] = KEY if is_key else kind, at, after, parent
        if kind in (ARRAY, OBJECT):
            parent = np.int64(count)
        at, count = after, count + 1
    return count if _after_space(data, at, end) == end else _INVALID


@subroutine
def _after_space(data: Bytes, at: int, end: int) -> int:
    while at < end and data[at] in (_SPACE, _TAB, _NEWLINE, _RETURN):
        at += 1
    return at


@subroutine
def _token_at(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """Its kind, and where it ends."""
    if at == end:
        return NULL, _INVALID
    if data[at] == _QUOTE:
        return TEXT, _after_text(data, at + 1, end)
    if data[at] == _OPEN_ARRAY:
        return ARRAY, at + 1
    if data[at] == _OPEN_OBJECT:
        return OBJECT, at + 1
    for kind in range(len(_WORDS)):
        length, matched = 5 if kind == FALSE else 4, 0
        while matched < length and at + matched < end and data[at + matched] == _WORDS[kind, matched]:
            matched += 1
        if matched == length:
            return kind, at + length
    return _number_at(data, at, end)


@subroutine
def _number_at(data: Bytes, at: int, end: int) -> tuple[int, int]:
    if data[at] == _MINUS:
        at += 1
    whole = at = at + 1 if at < end and data[at] == _ZERO else _after_digits(data, at, end)
    if at != _INVALID and at < end and data[at] == _POINT:
        at = _after_digits(data, at + 1, end)
    if at != _INVALID and at < end and data[at] | _LOWERCASE_BIT == _E:
        has_sign = at + 1 < end and data[at + 1] in (_PLUS, _MINUS)
        at = _after_digits(data, at + 1 + has_sign, end)
    return INTEGER if at == whole else FLOAT, at


@subroutine
def _after_digits(data: Bytes, start: int, end: int) -> int:
    """There must be at least one."""
    at = start
    while at < end and _ZERO <= data[at] <= _NINE:
        at += 1
    return at if at > start else _INVALID


@subroutine
def _after_text(data: Bytes, at: int, end: int) -> int:
    while at < end and data[at] >= _SPACE:
        if data[at] == _QUOTE:
            return at + 1
        if data[at] != _BACKSLASH:
            at += 1
            continue
        code, at = _escape_at(data, at, end)
        if code == _INVALID:
            break
    return _INVALID


@subroutine
def _escape_at(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The code point that an escape stands for, and where it ends. Half a surrogate pair is invalid."""
    if at + 1 < end and _ESCAPED[data[at + 1]]:
        return int(_ESCAPED[data[at + 1]]), at + 2
    code = _code_unit_at(data, at, end)
    if not 0xD800 <= code < 0xE000:
        return code, at + 6
    low = _code_unit_at(data, at + 6, end)
    if code < 0xDC00 <= low < 0xE000:
        return 0x10000 + ((code - 0xD800) << 10) + low - 0xDC00, at + 12
    return _INVALID, at


@subroutine
def _code_unit_at(data: Bytes, at: int, end: int) -> int:
    if at + 6 > end or data[at] != _BACKSLASH or data[at + 1] != _U:
        return _INVALID
    code = 0
    for place in range(at + 2, at + 6):
        if _HEX_DIGITS[data[place]] < 0:
            return _INVALID
        code = 16 * code + _HEX_DIGITS[data[place]]
    return code


@kernel
def _unquote(data: Bytes, starts: Words, ends: Words, new_offsets: WordsOut, new_data: BytesOut) -> None:
    size = 0
    for place in range(len(starts)):
        at, end = starts[place] + 1, ends[place] - 1
        while at < end:
            if data[at] == _BACKSLASH:
                code, at = _escape_at(data, at, end)
                size = _put_utf8(code, new_data, size)
            else:
                new_data[size] = data[at]
                at, size = at + 1, size + 1
        new_offsets[place + 1] = size


@subroutine
def _put_utf8(code: int, target: BytesOut, size: int) -> int:
    if code < 0x80:
        target[size] = code
        return size + 1
    more = 1 + (code >= 0x800) + (code >= 0x10000)
    target[size] = (0xFF80 >> more) & 0xFF | code >> 6 * more
    for place in range(1, more + 1):
        target[size + place] = 0x80 | (code >> 6 * (more - place)) & 0x3F
    return size + more + 1


@kernel
def _list_children(kinds: Bytes, ends: Words, containers: Words, children: WordsOut, sizes: WordsOut) -> int:
    """No container may be given twice. Any other kind of token has no children."""
    count = 0
    for place, container in enumerate(containers):
        if kinds[container] != ARRAY and kinds[container] != OBJECT:
            continue
        child = container + 1
        while kinds[child] != CLOSE:
            children[count] = child
            count += 1
            sizes[place] += 1
            value = child + 1 if kinds[child] == KEY else child
            child = ends[value] if kinds[value] == ARRAY or kinds[value] == OBJECT else value + 1
    return count
