"""Letting a query's Python name an uploaded file as if it lay in the working folder."""

import ast
import os
from collections.abc import Mapping
from pathlib import Path
from types import CodeType
from typing import Any

_FINDER = "__uploaded__"


def compile_with_uploads(
    text: str, file: str, uploads: Mapping[str, Path], names: dict[str, Any]
) -> CodeType:
    """Compile a query so that `pl.scan_csv("sales.csv")` reads the upload of that name.

    Only the source of a `scan_` or `read_` call is looked up. The working folder stays as it is, so other
    paths, and all that the query writes, mean what they always do. `names` are the query's globals.
    """

    if not uploads:
        return compile(text, file, "exec", dont_inherit=True)

    def find(source: object) -> object:
        if isinstance(source, list):
            return [find(each) for each in source]
        if isinstance(source, str | Path) and (upload := uploads.get(os.path.normpath(source))):
            return str(upload)
        return source

    def looked_up(source: ast.expr) -> ast.expr:
        return ast.copy_location(ast.Call(ast.Name(_FINDER, ast.Load()), [source], []), source)

    names[_FINDER] = find
    tree = ast.parse(text, file)
    for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call) and _reads_a_file(node)]:
        if call.args and not isinstance(call.args[0], ast.Starred):
            call.args[0] = looked_up(call.args[0])
        for keyword in call.keywords:
            if keyword.arg == "source":
                keyword.value = looked_up(keyword.value)
    return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)


def _reads_a_file(call: ast.Call) -> bool:
    match call.func:
        case ast.Attribute(attr=name) | ast.Name(id=name):
            return name.startswith(("scan_", "read_"))
    return False
