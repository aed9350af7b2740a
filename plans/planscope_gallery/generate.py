"""Making the TPC-H files. A folder appears whole or not at all, and only one process makes it."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")

Report = Callable[[str, float | None], None]

# Roughly what the eight files take. It sizes the progress bar and the check for free space.
_BYTES_AT_SCALE_ONE = 350e6


class DataError(ValueError):
    """The gallery's data was asked for wrongly, or could not be made."""


def make_decimal_tables(folder: Path, scale: float, report: Report) -> None:
    """Have tpchgen-cli write the tables, unless they are there already."""
    activity = f"Making TPC-H data at scale {scale:g}"
    expected_bytes = scale * _BYTES_AT_SCALE_ONE

    def fill(draft: Path) -> None:
        if (free := shutil.disk_usage(draft).free) < expected_bytes:
            raise DataError(
                f"TPC-H data at scale {scale:g} needs about {expected_bytes / 1e9:.1f} GB, "
                f"but {folder.parent} has {free / 1e9:.1f} GB free."
            )
        command = [_generator(), "parquet", "--quiet", f"--scale-factor={scale}", f"--output-dir={draft}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                while (errors := _wait_briefly(process)) is None:
                    report(activity, min(_bytes_in(draft) / expected_bytes, 0.99))
            finally:
                process.kill()
        if process.returncode != 0:
            raise DataError(f"tpchgen-cli could not make data at scale {scale:g}: {errors.strip()}")

    _make_once(folder, fill)


def make_float_tables(folder: Path, decimals: Path, report: Report) -> None:
    """Copy the tables, row group by row group, with Float64 in place of decimals."""

    def fill(draft: Path) -> None:
        for done, table in enumerate(TABLES):
            report("Converting decimals to floats", done / len(TABLES))
            with pq.ParquetFile(decimals / f"{table}.parquet") as file:
                schema = _with_floats(file.schema_arrow.empty_table()).schema
                with pq.ParquetWriter(draft / f"{table}.parquet", schema, compression="snappy") as writer:
                    for index in range(file.num_row_groups):
                        group = _with_floats(file.read_row_group(index))
                        writer.write_table(group, row_group_size=group.num_rows)

    _make_once(folder, fill)


def make_regrouped_table(folder: Path, table: Path, row_group_rows: int) -> None:
    """Copy one table, with row groups of another size."""

    def fill(draft: Path) -> None:
        with pq.ParquetFile(table) as file, pq.ParquetWriter(draft / table.name, file.schema_arrow) as writer:
            for batch in file.iter_batches(row_group_rows):
                writer.write_batch(batch)

    _make_once(folder, fill, [table.stem])


def _make_once(folder: Path, fill: Callable[[Path], None], tables: Sequence[str] = TABLES) -> None:
    def is_whole() -> bool:
        return all((folder / f"{table}.parquet").exists() for table in tables)

    if is_whole():
        return
    prefix = f"{folder.name}.draft-"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if is_whole():
                return
            for leftover in [folder, *folder.parent.glob(f"{prefix}*")]:
                shutil.rmtree(leftover, ignore_errors=True)
            with TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
                draft = Path(scratch, "tables")
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    except OSError as error:
        raise DataError(f"Cannot make TPC-H data in {folder.parent}: {error.strerror or error}.") from error


def _generator() -> str:
    # After `uv tool install`, a dependency's commands are not on PATH.
    places = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if program := shutil.which("tpchgen-cli", path=places):
        return program
    raise DataError("tpchgen-cli, which makes the gallery's data, is not installed.")


def _wait_briefly(process: subprocess.Popen[str]) -> str | None:
    """What the process wrote to stderr, or None if it is still running."""
    try:
        return process.communicate(timeout=0.2)[1]
    except subprocess.TimeoutExpired:
        return None


def _bytes_in(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except FileNotFoundError:  # The generator renames each file as it finishes it.
        return _bytes_in(folder) if folder.exists() else 0


def _with_floats(table: pa.Table) -> pa.Table:
    for index, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            # A direct cast often misses the nearest float by one step. Parsing the digits does not.
            floats = table.column(index).cast(pa.string()).cast(pa.float64())
            table = table.set_column(index, field.with_type(pa.float64()), floats)
    return table
