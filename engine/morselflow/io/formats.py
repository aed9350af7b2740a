"""Which format a file has, going by its name."""

from pathlib import Path

FORMATS = {".parquet": "parquet", ".pq": "parquet"}
_COMPRESSED = (".gz", ".zst", ".zstd")


def format_of(path: Path) -> str | None:
    return FORMATS.get(_uncompressed(path).suffix.lower())


def stem_of(path: Path) -> str:
    """`orders` for `orders.csv.gz`."""
    return _uncompressed(path).stem


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path
