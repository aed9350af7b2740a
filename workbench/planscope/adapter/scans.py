"""The translation of sources.

morselflow reads a Parquet or IPC scan itself if it finds the same files and the same columns as Polars.
Polars reads any other source, a batch at a time. That includes CSV and NDJSON, where morselflow's readers
infer types, skip blank lines and read dates in ways of their own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from polars.io._expand_paths import _expand_paths

from morselflow.compute.frame import Frame
from morselflow.io import paths
from morselflow.io.dataset import Dataset, ScanOptions
from morselflow.io.ipc import IpcDataset
from morselflow.io.notes import Notes
from morselflow.io.parquet import ParquetDataset
from morselflow.io.paths import File
from morselflow.io.reading import OpenFile, Split
from morselflow.logical import plan
from morselflow.logical.node import LogicalNode
from planscope.adapter.asking import DELEGATE, batches_of, collected
from planscope.adapter.columns import engine_schema, is_carried, to_array
from planscope.adapter.operands import chosen, require
from planscope.adapter.steps import Step, sliced, translates
from planscope.adapter.trees import column_tree, variant
from planscope.capture.written import Tree, Written, expression_of
from plantext import listing

_DATASETS: dict[str, type[Dataset]] = {"Parquet": ParquetDataset, "Ipc": IpcDataset}
_NO_EFFECT_ON_THE_ROWS = ("cloud_options", "rechunk", "cache", "parallel", "low_memory", "checked")
_DEFAULTS = {
    "expand_paths": True,
    "cast_columns_policy": {
        **dict.fromkeys(("integer_upcast", "integer_to_float_cast", "float_upcast", "float_downcast"), False),
        **dict.fromkeys(("datetime_nanoseconds_downcast", "datetime_microseconds_downcast"), False),
        **dict.fromkeys(("datetime_milliseconds_upcast", "datetime_microseconds_upcast"), False),
        **dict.fromkeys(("datetime_convert_timezone", "categorical_to_string"), False),
        **dict.fromkeys(("missing_struct_fields", "extra_struct_fields"), "Raise"),
        "null_upcast": True,
    },
    "record_batch_statistics": False,
}
"""The options that morselflow does not have, as they are when the user gives none. Any other must be None."""
_BYTES_IN_A_ROW = 64
"""A guess, for the progress bar and the choice of join filters."""


@translates("Scan")
def _(step: Step, *, sources: Tree, unified_scan_args: Tree, scan_type: Tree) -> LogicalNode:
    format, contents = variant(scan_type)
    require(format in _DATASETS and contents.keys() == {"options"} and "Paths" in sources)
    require(not any(map(is_carried, step.written.schema.values())))
    given = [path["inner"] for path in sources["Paths"]]
    require(unified_scan_args["schema"] is None)
    return _scan(step, _DATASETS[format], given, **{**unified_scan_args, **contents["options"]})


def _scan(
    step: Step,
    kind: type[Dataset],
    given: list[str],
    *,
    glob: bool,
    hive_options: Tree,
    row_index: Tree,
    pre_slice: Tree,
    include_file_paths: str | None,
    missing_columns_policy: Tree,
    extra_columns_policy: Tree,
    use_statistics: bool = True,
    **others: Tree,
) -> LogicalNode:
    require(
        all(name in _NO_EFFECT_ON_THE_ROWS or each == _DEFAULTS.get(name) for name, each in others.items())
    )
    require(hive_options["schema"] is None and not hive_options["hive_start_idx"])
    found = paths.expand(given, kind.format, patterns=glob)
    own = [str(file.path) for file in found.files]
    theirs = given if own == given else collected(_expand_paths(given, glob=glob)).to_series().to_list()
    require(own == theirs if include_file_paths else [*map(Path, own)] == [*map(Path, theirs)])
    options = ScanOptions(
        hive_partitioning=hive_options["enabled"],
        try_parse_hive_dates=hive_options["try_parse_dates"],
        include_file_paths=include_file_paths,
        missing_columns=chosen(missing_columns_policy, {"Raise": "raise", "Insert": "insert"}),
        extra_columns=chosen(extra_columns_policy, {"Raise": "raise", "Ignore": "ignore"}),
        use_statistics=use_statistics,
    )
    dataset = kind(found._replace(left_out=()), options)
    _require_the_same_partitions(step.written, dataset)
    index = row_index and (row_index["name"], row_index["offset"])
    require(len(dataset.schema) + bool(index) == len(step.written.schema))
    require(dataset.schema.keys() <= step.written.schema.keys())
    scan = plan.Scan((), dataset, tuple(step.written.schema), row_index=index, source=step.source)
    return scan if pre_slice is None else sliced(scan, pre_slice, step.source)


def _require_the_same_partitions(node: Written, dataset: Dataset) -> None:
    """A folder such as `city=NULL` or `day=01.02.2024` may be read in two ways. Plain ones may not."""
    keys = dataset.per_file.columns.keys() - {dataset.options.include_file_paths}
    for key in keys:
        values = dataset.per_file[key].cast("string").to_pylist()
        for file, value in zip(dataset.files, values, strict=True):
            spelt = [part for part in file.path.parts if part.startswith(f"{key}=")]
            plain = "__HIVE_DEFAULT_PARTITION__" if value is None else value
            is_number = node.schema[key].is_integer() and value is not None
            require(len(spelt) == 1)
            text = spelt[0].removeprefix(f"{key}=")
            require(text == plain or (is_number and text.isdecimal() and int(text) == int(value)))


def read_by_polars(step: Step) -> LogicalNode:
    """A scan of a source that Polars reads."""
    dataset = _PolarsDataset(step.written)
    return plan.Scan((), dataset, tuple(dataset.schema), source=step.source)


class _PolarsDataset(Dataset):
    """All the files count as one, since Polars does not say which of them a batch is from."""

    group_name = "record batches"
    delegate = DELEGATE

    def __init__(self, node: Written) -> None:
        self._node = node
        self.format = variant(node.fields["scan_type"])[0].lower() if node.kind == "Scan" else "python"
        kind, listed = variant(node.fields.get("sources", "None"))
        self._paths = [Path(each["inner"]) for each in listed] if kind == "Paths" else []
        first = self._paths[0] if self._paths else Path("in-mem")
        self.files = (File(first, repr(self._paths or id(node)).encode()),)
        self.options, self.per_file = ScanOptions(), Frame({}, 1)
        self.schema = engine_schema(node.schema)
        self._found = paths.Listing(self.files, None, ())

    def _stored_schema(self) -> dict[str, object]:
        return dict(self.schema)

    def open(self, index: int) -> OpenFile:
        return _Batches(self._node, self)

    def estimated_rows(self) -> int:
        return sum(path.stat().st_size for path in self._paths if path.is_file()) // _BYTES_IN_A_ROW

    def detected(self) -> list[str]:
        others = [f"and: {listing([path.name for path in self._paths[1:]], 3)}"] if self._paths[1:] else []
        return [*others, f"read by {DELEGATE}"]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _PolarsDataset) and other._node is self._node

    def __hash__(self) -> int:
        return hash(self._node)


class _Batches(OpenFile):
    def __init__(self, node: Written, dataset: Dataset) -> None:
        self._node, self.file, self.schema = node, dataset.files[0], dataset.schema
        self._batches: Iterator[pl.DataFrame] = iter(())

    def splits(self, columns: Sequence[str], notes: Notes) -> Iterator[Split]:
        frame = self._node.frame()
        if not columns:
            yield _Batch(pl.DataFrame(), collected(frame.select(pl.len())).item(), 0)
            return
        self._batches = batches_of(frame.select(expression_of(column_tree(name)) for name in columns))
        number = 0
        while (batch := next(self._batches, None)) is not None:
            yield _Batch(batch, batch.height, number, int(batch.estimated_size()))
            number += 1

    def close(self) -> None:
        self._batches = iter(())  # Polars stops reading once nothing refers to its iterator.


@dataclass
class _Batch(Split):
    batch: pl.DataFrame
    rows: int
    group: int
    nbytes: int = 0

    def read(self, columns: Sequence[str]) -> Frame:
        return Frame({name: to_array(self.batch.get_column(name)) for name in columns}, self.rows)
