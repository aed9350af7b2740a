"""The gallery's queries by name. A query's name is its path here, without `.py`."""

import ast
from importlib.resources import files

_FOLDERS = ("examples", "nodes", "findings", "tpch")


def names() -> list[str]:
    """Every query, the small examples first: "examples/early_stop", "tpch/q03" and so on."""
    return [
        f"{folder}/{file.removesuffix('.py')}"
        for folder in _FOLDERS
        if (files(__package__) / folder).is_dir()
        for file in sorted(entry.name for entry in (files(__package__) / folder).iterdir())
        if file.endswith(".py")
    ]


def source(name: str) -> str:
    """The text of a query's file."""
    if name not in names():
        raise LookupError(f"The gallery has no query named {name!r}.")
    return (files(__package__) / f"{name}.py").read_text(encoding="utf-8")


def title(name: str) -> str:
    """The first line of a query's docstring."""
    docstring = ast.get_docstring(ast.parse(source(name))) or name
    return docstring.partition("\n")[0].removesuffix(".")
