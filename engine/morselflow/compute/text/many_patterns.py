"""Searching for many plain texts in one pass, by a trie of their bytes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, lists
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Bytes, Words, WordsOut, kernel, subroutine
from morselflow.compute.text.spans import Matches

_ROOT = 0
_NO_PATTERN = -1


class Trie:
    """A state for each prefix of a pattern. No pattern may be empty.

    Matches do not overlap. The one that ends first is taken, and of those the longest. With `leftmost` it is
    the one that starts first, and of those the earliest in the list.
    """

    def __init__(self, patterns: Sequence[str], *, ascii_case_insensitive: bool, leftmost: bool) -> None:
        every_byte = bytes(range(256))
        folding = every_byte.lower() if ascii_case_insensitive else every_byte
        edges: dict[int, int] = {}
        ending: dict[int, int] = {}
        for number, pattern in enumerate(patterns):
            state = _ROOT
            for byte in pattern.encode().translate(folding):
                state = edges.setdefault(256 * state + byte, len(edges) + 1)
            ending.setdefault(state, number)
        self._leftmost = leftmost
        self._folding = np.frombuffer(folding, np.uint8)
        self._first_steps = np.array([edges.get(byte, _ROOT) for byte in folding], np.int64)
        self._edges = np.array(sorted(edges), np.int64)
        """Each is a state times 256, plus a byte. `_targets` has the state that it leads to."""
        self._targets = np.array([edges[edge] for edge in sorted(edges)], np.int64)
        self._ending = np.array([ending.get(state, _NO_PATTERN) for state in range(len(edges) + 1)], np.int64)

    def replaced(self, texts: Array, replacements: Array) -> Array:
        """The texts, with each match replaced by the text that has its pattern's number."""
        offsets, data = buffers.bytes_of(texts)
        firsts = np.zeros(len(offsets), np.int64)
        found = buffers.allocate(3 * int(offsets[-1] - offsets[0]), np.int64)
        tables = self._folding, self._first_steps, self._edges, self._targets, self._ending
        _search(offsets, data, *tables, self._leftmost, firsts, found)
        matches = found[: 3 * firsts[-1]].reshape(-1, 3)
        pieces = Matches(texts, firsts, matches[:, :2]).pieces_between().values
        nothing = pa.scalar("", types.STRING)
        # A row's last piece has no match after it.
        numbers = np.insert(matches[:, 2], firsts[1:], len(replacements))
        following = pa.concat_arrays([replacements, pa.repeat(nothing, 1)]).take(numbers)
        rows = lists.of_sizes(pc.binary_join_element_wise(pieces, following, nothing), np.diff(firsts) + 1)
        return pc.if_else(texts.is_valid(), pc.binary_join(rows, nothing), None)


@kernel
def _search(
    offsets: Words,
    data: Bytes,
    folding: Bytes,
    first_steps: Words,
    edges: Words,
    targets: Words,
    ending: Words,
    leftmost: bool,
    firsts: WordsOut,
    found: WordsOut,
) -> None:
    """`found` gets the start, the end and the pattern of each match."""
    count = 0
    for row in range(len(offsets) - 1):
        start, row_end = offsets[row], offsets[row + 1]
        while start < row_end:
            best_start, best_end, best = start, row_end + 1, _NO_PATTERN
            while start < min(best_end, row_end) and not (leftmost and best != _NO_PATTERN):
                state, end = first_steps[data[start]], start + 1
                while state != _ROOT:
                    is_better = (best == _NO_PATTERN or ending[state] < best) if leftmost else end < best_end
                    if ending[state] != _NO_PATTERN and is_better:
                        best_start, best_end, best = start, end, ending[state]
                    state = (
                        _step(edges, targets, 256 * state + folding[data[end]]) if end < row_end else _ROOT
                    )
                    end += 1
                start += 1
            if best != _NO_PATTERN:
                found[3 * count], found[3 * count + 1], found[3 * count + 2] = best_start, best_end, best
                start, count = best_end, count + 1
        firsts[row + 1] = count


@subroutine
def _step(edges: Words, targets: Words, edge: int) -> int:
    """The state that an edge leads to, by bisection, or the root if there is no such edge."""
    low, high = 0, len(edges)
    while low < high:
        middle = (low + high) // 2
        if edges[middle] < edge:
            low = middle + 1
        else:
            high = middle
    return int(targets[low]) if low < len(edges) and edges[low] == edge else _ROOT
