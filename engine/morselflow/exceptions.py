"""Errors, under the names that Polars gives them."""

from collections.abc import Iterator
from contextlib import contextmanager

from morselflow.source import Source

__all__ = [
    "ColumnNotFoundError",
    "ComputeError",
    "ConfigError",
    "DataWarning",
    "DuplicateError",
    "InvalidOperationError",
    "NoDataError",
    "OutOfBoundsError",
    "OutOfMemoryError",
    "PanicException",
    "PolarsError",
    "QueryCancelledError",
    "SQLInterfaceError",
    "SQLSyntaxError",
    "SchemaError",
    "ShapeError",
    "StructFieldNotFoundError",
]


class PolarsError(Exception):
    """The base of every error that a query can raise. Its text gives the cause, then the user's line."""

    def __init__(self, cause: str, source: Source | None = None) -> None:
        super().__init__(cause)
        self.source = source

    def __str__(self) -> str:
        return str(self.args[0]) + (f"\n  at {self.source}" if self.source else "")


class ColumnNotFoundError(PolarsError):
    """A query names a column that its input does not have."""


class StructFieldNotFoundError(ColumnNotFoundError):
    """A query names a field that its struct does not have."""


class ComputeError(PolarsError):
    """An operation failed on the data that it was given."""


class DuplicateError(PolarsError):
    """Two columns would have the same name."""


class InvalidOperationError(PolarsError):
    """An operation is not defined for the types or the options that it was given."""


class NoDataError(PolarsError):
    """A file is empty, so that not even its columns are known."""


class OutOfBoundsError(PolarsError):
    """A position lies outside its column."""


class SchemaError(PolarsError):
    """Columns that must agree in name or type do not."""


class SQLInterfaceError(PolarsError):
    """A SQL query names a table that is not there, or uses something that is not supported."""


class SQLSyntaxError(PolarsError):
    """A text is not SQL."""


class ShapeError(PolarsError):
    """Columns that must agree in length do not."""


class ConfigError(PolarsError, ValueError):
    """A setting has a value that cannot be used."""


class QueryCancelledError(PolarsError):
    """The query was stopped before it had finished."""


class OutOfMemoryError(ComputeError, MemoryError):
    """A node that cannot spill needs more memory than the machine or the container has left."""


class PanicException(PolarsError):
    """The engine broke one of its own rules. This is a bug in the engine, not in the query."""


class MissingFileError(PolarsError, FileNotFoundError):
    """A file to scan is not there. As in Polars, callers catch it as FileNotFoundError."""


class DataWarning(UserWarning):
    """A file was read, but perhaps not as its writer meant. The text says where, and what to pass."""


@contextmanager
def located(source: Source | None) -> Iterator[None]:
    """Give `source` to an error that passes through here with no line of its own."""
    try:
        yield
    except PolarsError as error:
        error.source = error.source or source
        raise


def not_unicode(error: UnicodeEncodeError, source: Source | None) -> InvalidOperationError:
    """The error for a text with a lone surrogate, which UTF-8, and so Arrow, cannot hold."""
    return InvalidOperationError(
        f"a text has the lone surrogate U+{ord(error.object[error.start]):04X}, which is not a character. "
        "It may come from bytes that were decoded with the wrong encoding",
        source,
    )
