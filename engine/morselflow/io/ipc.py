"""Writing Arrow IPC files."""

import pyarrow as pa

from morselflow.compute.buffers import storage_type


class IpcEncoder:
    """Categorical columns are written as text.

    A file's dictionary would have to be known at its start, or grow by deltas, which Polars cannot read.
    """

    def __init__(self, codec: str | None, file: pa.NativeFile, schema: pa.Schema) -> None:
        self._schema = pa.schema({field.name: storage_type(field.type) for field in schema})
        options = pa.ipc.IpcWriteOptions(compression=codec, use_threads=False)
        self._writer = pa.ipc.new_file(file, self._schema, options=options)

    def write_table(self, table: pa.Table) -> None:
        self._writer.write_table(table.cast(self._schema))

    def close(self) -> None:
        self._writer.close()
