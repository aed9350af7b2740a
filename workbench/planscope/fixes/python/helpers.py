"""The functions that a fix adds to the user's file. Their text is in `helpers.txt`.

They become the user's own code, so a fixed job needs nothing of planscope's. Each takes a DataFrame too,
since the line that calls it may have callers that the recording did not see.
"""

import ast
import builtins
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from planscope.fixes.python.chains import Call
from planscope.fixes.python.project import PythonFile

ON_DISK = "The rows pass through files in the working directory, which are deleted at exit."


@cache
def _templates() -> dict[str, str]:
    text = files(__package__).joinpath("helpers.txt").read_text(encoding="utf-8")
    functions = (each for each in ast.parse(text).body if isinstance(each, ast.FunctionDef))
    return {each.name: ast.get_source_segment(text, each) or "" for each in functions}


def is_helper(name: str) -> bool:
    """Whether a function of this name is one that a fix has added."""
    return name.rstrip("_") in _templates()


def is_in_pieces(call: Call) -> bool:
    """Whether an earlier fix wrote the call, or split it."""
    return any(helper_at(each) for each in call.file.ancestors(call.node))


def helper_at(node: ast.AST) -> str | None:
    """The helper that the node defines, or for which it is the step."""
    match node:
        case ast.FunctionDef(name=name) if is_helper(name):
            return name
        case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=piece)])) if piece.rstrip("_") == "piece":
            return "in_pieces"
    return None


class Dialect(NamedTuple):
    """How a file speaks to its engine."""

    package: str
    alias: str
    can_hash: bool


def definitions_for(
    helper: str, file: PythonFile, dialect: Dialect, unused_name: Callable[[str], str]
) -> tuple[dict[str, str], list[str]]:
    """The names that a helper and those that it calls have in a file, and the definitions that it lacks."""
    present = {_shape(each): each.name for each in file.tree.body if isinstance(each, ast.FunctionDef)}
    names, missing = {"pl": dialect.alias}, []
    for name, template in _templates().items():  # Each comes after those that it calls.
        if name not in _needed_by(helper):
            continue
        template = _in_dialect(template, dialect)
        [function] = ast.parse(_renamed(template, names)).body
        assert isinstance(function, ast.FunctionDef)
        names[name] = present.get(_shape(function)) or unused_name(name)
        if _shape(function) not in present:
            missing.append(_renamed(template, names))
    return names, missing


def _in_dialect(template: str, dialect: Dialect) -> str:
    if dialect.alias != "pl":  # The user's name for the module may be that of a variable here.
        template = re.sub(rf"(?<![\w.]){re.escape(dialect.alias)}\b", f"{dialect.alias}_", template)
    if not dialect.can_hash:
        template = template.replace(".hash()", ".cast(pl.Int64).fill_null(0)")
    if dialect.package == "morselflow":
        template = re.sub(r"size_? = os.*\n.*", "with pl.Config(morsel_rows=5_000):", template)
    return template


def hides_a_builtin(file: PythonFile, definitions: list[str]) -> bool:
    """Whether the file gives another meaning to a name that the helpers need, as `from polars import len`."""
    used = {
        each.id for text in definitions for each in ast.walk(ast.parse(text)) if isinstance(each, ast.Name)
    }
    return any((file.tree, name) in file.bindings for name in {"*", *(used & vars(builtins).keys())})


def _needed_by(helper: str) -> set[str]:
    body = _templates()[helper].partition("\n")[2]
    called = [name for name in _templates() if re.search(rf"\b{name}\(", body)]
    return {helper}.union(*map(_needed_by, called))


def _renamed(text: str, names: dict[str, str]) -> str:
    return re.sub(r"(?<![\w.])\w+(?=[.(])", lambda found: names.get(found[0], found[0]), text)


def _shape(function: ast.FunctionDef) -> str:
    """The same for two functions that differ only in their names, layout and comments."""
    return "".join(map(ast.dump, [function.args, *function.body]))
