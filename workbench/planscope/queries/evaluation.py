"""Running a query's file, to get the LazyFrame that it leaves."""

import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import morselflow
from planscope.queries.query_file import QueryFile

# Not "__main__", so that a script's own `collect()` under that guard stays out of it.
_MODULE_NAME = "__query__"

Query = morselflow.LazyFrame | list[morselflow.LazyFrame]


class NoQueryError(Exception):
    """The file ran, but left nothing that can be recorded."""


def evaluate(file: QueryFile) -> Query:
    """Raises whatever the file raises."""
    # The text may come from an editor. An entry with no time stamp is never refreshed from the disk.
    lines = [f"{line}\n" for line in file.text.split("\n")]
    linecache.cache[file.file] = (len(file.text), None, lines, file.file)

    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = file.file
    with _importing_from(file.folder):
        exec(compile(file.text, file.file, "exec", dont_inherit=True), vars(module))
    try:
        return _checked(module.query, file.file)
    except AttributeError:
        raise NoQueryError(
            f"{file.file} must leave a LazyFrame named `query`, but sets no such name."
        ) from None


def _checked(value: object, file: str) -> Query:
    if isinstance(value, morselflow.LazyFrame):
        return value
    items: list[Any] = list(value) if isinstance(value, list | tuple) and value else [value]
    strangers = [type(item) for item in items if not isinstance(item, morselflow.LazyFrame)]
    if not strangers:
        return items
    if strangers[0].__module__.startswith("polars."):
        problem = "comes from Polars. Write `import morselflow as pl` to run it here"
    elif strangers[0] is morselflow.DataFrame:
        problem = "is a DataFrame. Leave out `.collect()`, or add `.lazy()`"
    else:
        problem = f"holds a value of type {strangers[0].__name__}"
    raise NoQueryError(f"`query` in {file} must be a morselflow LazyFrame, but {problem}.")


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
