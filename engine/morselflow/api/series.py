"""`Series`: one column of data in memory."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from morselflow.api.construction import column_from
from morselflow.api.datatypes import DataType, IntoType, from_arrow, to_arrow


class Series:
    """Holds values on their way into or out of a query. To compute with them, use a LazyFrame."""

    def __init__(self, name: Any = None, values: Any = None, dtype: IntoType | None = None) -> None:
        if name is not None and not isinstance(name, str):
            name, values = None, name
        self.name: str = name or ""
        self._column = column_from(
            [] if values is None else values, self.name, None if dtype is None else to_arrow(dtype)
        )

    @property
    def dtype(self) -> DataType:
        return from_arrow(self._column.type)

    def to_list(self) -> list[Any]:
        return list(self._column.to_pylist())

    def to_arrow(self) -> pa.Array:
        return self._column

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.chunked_array([self._column]).__arrow_c_stream__(requested_schema)

    def __len__(self) -> int:
        return len(self._column)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_list())

    def __getitem__(self, row: int) -> Any:
        return self._column[row].as_py()

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self._column[:10].to_pylist())) + ", …" * (len(self) > 10)
        return f"Series({self.name!r}, [{shown}], dtype={self.dtype})"
