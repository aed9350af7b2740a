"""The gallery's queries by name. A query's name is its path here, without `.py` or `.sql`."""

import ast
from importlib.resources import files

_FOLDERS = ("examples", "nodes", "findings", "tpch")


def names() -> list[str]:
    """Every query in Python, the small examples first: "examples/early_stop", "tpch/q03" and so on."""
    return [name for folder in _FOLDERS for name in _names_in(folder, ".py")]


def sql_names() -> list[str]:
    """The TPC-H queries in SQL, from "sql/q01" on. Their tables are those of `tpch_tables`."""
    return _names_in("sql", ".sql")


def _names_in(folder: str, suffix: str) -> list[str]:
    path = files(__package__) / folder
    found = sorted(entry.name for entry in path.iterdir()) if path.is_dir() else []
    return [f"{folder}/{file.removesuffix(suffix)}" for file in found if file.endswith(suffix)]


def source(name: str) -> str:
    """The text of a query's file."""
    suffix = ".sql" if name in sql_names() else ".py"
    if suffix == ".py" and name not in names():
        raise LookupError(f"The gallery has no query named {name!r}.")
    return (files(__package__) / f"{name}{suffix}").read_text(encoding="utf-8")


def title(name: str) -> str:
    """The first line of a query's docstring, or of its opening comment."""
    text = source(name)
    docstring = (
        text.removeprefix("-- ") if name in sql_names() else ast.get_docstring(ast.parse(text)) or name
    )
    return docstring.partition("\n")[0].removesuffix(".")
