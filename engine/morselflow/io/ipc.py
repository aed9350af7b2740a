"""Writing Arrow IPC files."""

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types


class IpcEncoder:
    """A file has one dictionary for each categorical column, which a batch may extend but not replace."""

    def __init__(self, codec: str | None, file: pa.NativeFile, schema: pa.Schema) -> None:
        options = pa.ipc.IpcWriteOptions(compression=codec, use_threads=False, emit_dictionary_deltas=True)
        self._writer = pa.ipc.new_file(file, schema, options=options)
        # Arrow takes growth from an empty dictionary for a replacement, so each starts with one entry.
        names = [field.name for field in schema if field.type == types.CATEGORICAL]
        self._dictionaries = dict.fromkeys(names, pa.array([""], types.STRING))

    def write_table(self, table: pa.Table) -> None:
        for name, known in self._dictionaries.items():
            texts = table[name].cast(types.STRING).combine_chunks()
            known = self._dictionaries[name] = pa.concat_arrays([known, texts.drop_null()]).unique()
            encoded = pa.DictionaryArray.from_arrays(pc.index_in(texts, known).cast(types.INDEX), known)
            table = table.set_column(table.schema.get_field_index(name), name, encoded)
        self._writer.write_table(table)

    def close(self) -> None:
        self._writer.close()
