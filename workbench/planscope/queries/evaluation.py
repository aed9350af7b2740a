"""Running a query's file, to get the LazyFrame that it leaves."""

import builtins
import linecache
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, cast

import morselflow
import planscope_gallery
from morselflow.api.sql import sql_from
from morselflow.api.tables import TableFiles
from planscope.capture.polars.in_process import is_polars
from planscope.capture.tap.functions import measure_functions
from planscope.capture.tap.importing import on_import
from planscope.capture.tap.tracing import tracer
from planscope.queries.query_file import QueryFile
from planscope.queries.uploads import compile_with_uploads

# Not "__main__", so that a script's own `collect()` under that guard stays out of it.
_MODULE_NAME = "__query__"

Query = morselflow.LazyFrame | list[morselflow.LazyFrame]
"""Polars' frames travel under this type too. `is_polars` tells them apart."""
EngineName = Literal["morselflow", "polars"]


class NoQueryError(Exception):
    """The file ran, but left nothing that can be recorded."""


def evaluate(
    file: QueryFile,
    engine: EngineName | None = None,
    tables: Mapping[str, Path | TableFiles] | None = None,
    uploads: Mapping[str, Path] | None = None,
) -> Query:
    """Run a query's file, and return its `query`. Raises whatever the file raises.

    With the `engine` "polars", its import of morselflow gives Polars. `uploads` are by their files' names.
    """
    if file.is_sql:
        if engine == "polars":
            raise NoQueryError(f"{file.file} is SQL, which runs only on morselflow.")
        gallery = planscope_gallery.tpch_tables() if file.reads_tpch else {}
        own = {name: path for name, path in (tables or {}).items() if name.casefold() not in gallery}
        return sql_from(file.text, file.file, own | gallery)
    # The text may come from an editor. An entry with no time stamp is never refreshed from the disk.
    lines = [f"{line}\n" for line in file.text.split("\n")]
    linecache.cache[file.file] = (len(file.text), None, lines, file.file)

    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = file.file
    if engine == "polars":
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import_polars_for_morselflow}
    with _importing_from(file.folder), ExitStack() as undo:
        on_import(undo, "polars", lambda: _tap_frames(undo))
        exec(compile_with_uploads(file.text, file.file, uploads or {}, vars(module)), vars(module))
    try:
        query = _checked(module.query, file.file)
    except AttributeError:
        raise NoQueryError(
            f"{file.file} must leave a LazyFrame named `query`, but sets no such name."
        ) from None
    if engine == "polars" and not is_polars(query):
        raise NoQueryError(f"{file.file} cannot run on {engine}: its frames come from another file's import.")
    return query


def _import_polars_for_morselflow(name: str, *where: Any, **options: Any) -> ModuleType:
    package, dot, rest = name.partition(".")
    return __import__("polars" + dot + rest if package == "morselflow" else name, *where, **options)


def _checked(value: Any, file: str) -> Query:
    if isinstance(value, morselflow.LazyFrame) or is_polars(value):
        return cast(Query, value)
    items: list[Any] = list(value) if isinstance(value, list | tuple) and value else [value]
    other_types = [type(item) for item in items if not isinstance(item, morselflow.LazyFrame)]
    if not other_types:
        return items
    if any(map(is_polars, items)) and all(kind.__name__ == "LazyFrame" for kind in other_types):
        problem = "mixes the frames of morselflow and Polars"
    elif other_types[0].__name__ == "DataFrame":
        problem = "is a DataFrame. Leave out `.collect()`, or add `.lazy()`"
    else:
        problem = f"holds a value of type {other_types[0].__name__}"
    raise NoQueryError(f"`query` in {file} must be a LazyFrame of morselflow or Polars, but {problem}.")


@contextmanager
def _importing_from(folder: Path | None) -> Iterator[None]:
    """Let the file import its neighbours, and then forget them, so that the next run sees their edits."""
    if folder is None:
        yield
        return
    known = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        for name in set(sys.modules) - known:
            top = name.partition(".")[0]
            if top not in known and ((folder / top).is_dir() or (folder / f"{top}.py").is_file()):
                del sys.modules[name]


def _tap_frames(undo: ExitStack) -> None:
    """Polars' frames get their steps as they are built, and their Python functions can be timed later."""
    undo.enter_context(tracer().tracing())
    measure_functions(undo)
