"""One run of a scan: cut its files into splits, skip those that cannot matter, and decode the rest."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from weakref import WeakSet

import numpy as np
import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Flags, Rows
from morselflow.exceptions import ComputeError
from morselflow.expressions.condition import Condition
from morselflow.expressions.ops.logic import AND, joined, terms
from morselflow.expressions.program import Program
from morselflow.expressions.tree import Expression
from morselflow.io.notes import Count, Notes
from morselflow.io.reading import FEW_ROWS, MANY_FILES, OpenFile, Split
from morselflow.logical.plan import Scan
from morselflow.scanning import wide_text
from morselflow.scanning.key_filter import FilteredColumn, KnownKeys
from morselflow.scanning.report import ScanReport, Share
from morselflow.scanning.selection import Selection
from morselflow.scanning.statistics import can_match

_FILES_PER_TRY = 16


@dataclass
class Work:
    """A split that has to be decoded, and where it lies."""

    split: Split
    opened: OpenFile
    file: int
    first_row: int


class _Counter:
    """Counts distinct keys, given that equal keys come one after another."""

    def __init__(self) -> None:
        self.count = 0
        self._last: object = None

    def add(self, key: object) -> None:
        if key != self._last:
            self.count += 1
        self._last = key


class ScanReader:
    """Reads one scan. One thread at a time may draw from `work`, and any number may `decode` what it gave."""

    def __init__(self, scan: Scan, filtered: Sequence[FilteredColumn] = ()) -> None:
        self._scan, self._dataset, self._filtered = scan, scan.dataset, filtered
        self._conditions = terms(AND, scan.predicate) if scan.predicate else []
        self._tests = Condition(scan.predicate).tests if scan.predicate else []
        predicate_columns = sorted(scan.predicate.columns) if scan.predicate else []
        self._columns = list(dict.fromkeys([*scan.columns, *predicate_columns]))
        self._index = scan.row_index[0] if scan.row_index and scan.row_index[0] in self._columns else None
        self._index_conditions = self._conditions_on({self._index}) if self._index else []
        self._start, length = scan.window or (0, None)
        self._end = None if length is None else self._start + length

        self.rows_passed = 0
        """The rows that have been handed out or skipped."""
        self.has_seen_all = False
        """Whether those are all that the files have."""
        # A file or a group is *passed* once the cutting has come to it, *handed* out as work unless it is
        # skipped, and *read* once a decoder begins on it.
        self._files_passed, self._files_handed, self._files_read = 0, _Counter(), _Counter()
        self._groups_passed, self._groups_handed, self._groups_read = _Counter(), _Counter(), _Counter()
        self._files_since_a_skip = 0
        self._notes = Notes(scan.source)
        # A file closes itself when its last split is gone. After an error, a traceback may keep one alive.
        self._open_files = WeakSet[OpenFile]()
        self.work = self._all_work()

    def _all_work(self) -> Generator[Work | None, None, None]:
        """None stands for a split that was skipped, so that no one step takes long."""
        dataset = self._dataset
        dataset.warn_of_files_left_out(self._notes)
        wanted = self._passes(self._conditions_on(set(dataset.per_file.columns)), dataset.per_file)
        # A row index or a slice needs the heights of the unwanted files too.
        must_count = self._index is not None or self._scan.window is not None
        has_counted_all = True
        for file in range(len(dataset.files)):
            if self._is_past_the_end():
                break
            if wanted[file] or must_count:
                yield from self._work_in(file, bool(wanted[file]))
            else:
                has_counted_all = False
                rows, groups = dataset.counts[file] if dataset.counts else (0, 0)
                self.rows_passed += rows
                self._groups_passed.count += groups
            self._files_passed += 1
        self.has_seen_all = has_counted_all and not self._is_past_the_end()
        self._files_passed = len(dataset.files)
        self._groups_passed.count = dataset.groups or self._groups_passed.count

    def _work_in(self, file: int, is_wanted: bool) -> Iterator[Work | None]:
        opened = self._dataset.open(file)
        self._open_files.add(opened)
        self._dataset.require_fit(opened)
        tries_statistics = self._statistics_may_pay(opened)
        self._files_since_a_skip += 1
        possible = self._possible_groups(opened, self._conditions) if tries_statistics else None
        filters_applied = 0
        splits = opened.splits([name for name in self._columns if self._is_in(opened, name)], self._notes)
        while not self._is_past_the_end():
            known = self._known_keys()
            # Another join has built, so more groups may be ruled out.
            if tries_statistics and len(known) > filters_applied:
                ranges = [condition for name, keys in known for condition in keys.range_of(name)]
                possible = self._possible_groups(opened, self._conditions + ranges)
                filters_applied = len(known)
            try:
                # A split holds what it has decoded, so no variable may keep it while this generator waits.
                yield self._work_on(next(splits), opened, file, is_wanted, possible)
            except StopIteration:
                return

    def _statistics_may_pay(self, opened: OpenFile) -> bool:
        """A small file's statistics cost as much as its rows. While they skip nothing, few are tried."""
        is_small = opened.rows is not None and opened.rows <= FEW_ROWS
        in_vain = self._files_since_a_skip
        return not is_small or in_vain < MANY_FILES or in_vain % _FILES_PER_TRY == 0

    def _work_on(
        self, split: Split, opened: OpenFile, file: int, is_wanted: bool, possible: Flags | None
    ) -> Work | None:
        """The part of the next split that lies within the scan's slice, or None if it can be skipped."""
        first = self.rows_passed
        self.rows_passed += split.rows
        self._groups_passed.add((file, split.group))
        start = max(first, self._start)
        end = self.rows_passed if self._end is None else min(self.rows_passed, self._end)
        is_possible = possible is None or possible[split.group]
        if not is_possible:
            self._files_since_a_skip = 0
        if start >= end or not is_wanted or not is_possible:
            return None
        part = split if end - start == split.rows else split.slice(start - first, end - start)
        work = Work(part, opened, file, start)
        if self._index and self._index_conditions:
            numbers = self._read(work, [self._index], buffers.every_row(part.rows))
            if not self._passes(self._index_conditions, numbers).any():
                return None
        self._files_handed.add(file)
        self._groups_handed.add((file, split.group))
        return work

    def _possible_groups(self, opened: OpenFile, conditions: list[Expression]) -> Flags | None:
        if not (conditions and opened.groups and self._dataset.options.use_statistics):
            return None
        return can_match(
            joined(AND, conditions),
            opened.groups,
            lambda name: opened.bounds(name) if self._is_in(opened, name) else None,
        )

    def _known_keys(self) -> list[tuple[str, KnownKeys]]:
        return [(name, known) for name, each in self._filtered if (known := each.known) is not None]

    def _is_past_the_end(self) -> bool:
        return self._end is not None and (self.rows_passed >= self._end or self._end == self._start)

    def _conditions_on(self, columns: set[str]) -> list[Expression]:
        return [condition for condition in self._conditions if condition.columns <= columns]

    @staticmethod
    def _passes(conditions: list[Expression], frame: Frame) -> Flags:
        if not conditions:
            return np.ones(frame.height, np.bool_)
        [mask] = Program([joined(AND, conditions)]).run(frame)
        return buffers.true_flags(mask)

    def _is_in(self, opened: OpenFile, name: str) -> bool:
        is_stored = name in self._dataset.schema and name not in self._dataset.per_file.columns
        return is_stored and opened.schema.get(name) == self._dataset.schema[name]

    def begin(self, work: Work) -> None:
        """Count the work as read. Call it in the order in which the work was given."""
        self._files_read.add(work.file)
        self._groups_read.add((work.file, work.split.group))

    def decode(self, work: Work) -> Frame:
        """The rows of a split that pass the filters.

        Each filter's columns are decoded for the rows that the filters before it left, and the others last.
        """
        left = Selection(partial(self._read, work), work.split.rows)
        for test in self._tests:
            if left.height:
                left.keep(wide_text.rows_that_pass(test.narrow, left.frame(test.columns)))
        for name, known in self._known_keys():
            if left.height:
                kept = known.narrow(left.frame([name])[name], buffers.every_row(left.height))
                # To drop a few rows, all the others would have to be copied.
                if left.height < work.split.rows or 2 * len(kept) < left.height:
                    self._notes.count(Count.ROWS_DROPPED_BY_JOIN_FILTERS, left.height - len(kept))
                    left.keep(kept)
        return left.frame(self._scan.columns) if left.height else Frame({}, 0)

    def _read(self, work: Work, names: Sequence[str], rows: Rows) -> Frame:
        stored = [name for name in names if self._is_in(work.opened, name)]
        read = work.split.read_rows(stored, rows).columns if stored else {}
        if made := {name: self._made(work, name) for name in names if name not in read}:
            read = read | Frame(made, work.split.rows).keep(rows).columns
        return Frame(read, len(rows))

    def _made(self, work: Work, name: str) -> Array:
        """A column that is not in the file: the row index, one from its path, or a missing one."""
        rows, per_file = work.split.rows, self._dataset.per_file.columns
        if self._scan.row_index and name == self._index:
            first = self._scan.row_index[1] + work.first_row
            if first + rows - 1 not in types.integer_range(types.INDEX):
                raise ComputeError(f'the row index "{name}" has passed the largest UInt32')
            return pa.array(np.arange(first, first + rows, dtype=np.uint32))
        if name not in per_file:
            return buffers.nulls(rows, self._dataset.schema[name])
        value = per_file[name].slice(work.file, 1)
        if value.type == types.STRING and not value.null_count:
            return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), pa.concat_arrays([value]))
        return pa.repeat(value[0], rows)

    def report(self) -> ScanReport:
        """How much has been read and skipped so far."""
        files_skipped = max(self._files_passed - self._files_handed.count, 0)
        groups_skipped = self._groups_passed.count - self._groups_handed.count
        return ScanReport(
            files=Share(self._files_read.count, files_skipped, len(self._dataset.files)),
            groups=Share(self._groups_read.count, groups_skipped, self.groups_in_all),
            group_name=self._dataset.group_name,
            rows=self.rows_passed if self.has_seen_all else None,
            counts=self._notes.counts(),
            warnings=self._notes.warnings(),
        )

    @property
    def groups_in_all(self) -> int | None:
        """How many row groups or blocks the files have, if they state it or have all been read."""
        if self._dataset.groups is None and self.has_seen_all:
            return self._groups_passed.count
        return self._dataset.groups

    def close(self) -> None:
        """Stop cutting, and close the files that are still open."""
        self.work.close()
        for opened in list(self._open_files):
            opened.close()


def read_all(scan: Scan) -> Frame:
    """All the rows of a scan as one frame, for the in-memory executor."""
    reader = ScanReader(scan)
    try:
        frames = [reader.decode(work) for work in reader.work if work is not None]
    finally:
        reader.close()
    return Frame.concat([frame for frame in frames if frame.height] or [Frame.empty(scan.schema)])
