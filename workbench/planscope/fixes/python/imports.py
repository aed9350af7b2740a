"""How a file imports its engine, and where new definitions go."""

import ast

from planscope.fixes.python.layout import CannotEditError, Layout
from planscope.fixes.python.project import Project, PythonFile
from planscope.fixes.python.values import ENGINES


def engine_import(file: PythonFile) -> tuple[ast.alias, str] | None:
    """The import of the engine's module at the top level, and its name, unless something hides that."""
    for statement in file.tree.body:
        for alias in statement.names if isinstance(statement, ast.Import) else ():
            name = alias.asname or alias.name
            bindings = [
                each for (_, bound), found in file.bindings.items() if bound == name for each in found
            ]
            is_hidden = any(getattr(each, "name", None) != alias.name for each in bindings)
            if alias.name in ENGINES and not is_hidden:
                return alias, name
    return None


def engine_package(project: Project, file: PythonFile) -> str:
    """Which of the engines the file uses, or else the project."""
    if found := engine_import(file):
        return found[0].name
    for each_file in (file, *project.files):
        for node in each_file.parents:
            modules = [getattr(node, "module", None) if isinstance(node, ast.ImportFrom) else None]
            modules += [each.name for each in node.names] if isinstance(node, ast.Import) else []
            if packages := {(each or "").partition(".")[0] for each in modules}.intersection(ENGINES):
                return min(packages)
    raise CannotEditError


def after_imports(file: PythonFile) -> int:
    """The start of the line after the imports at the top, or those around the engine's."""
    body = file.tree.body
    found = engine_import(file)
    count = (
        body.index(file.statement_of(found[0])) if found else int(ast.get_docstring(file.tree) is not None)
    )
    while count < len(body) and isinstance(body[count], ast.Import | ast.ImportFrom):
        count += 1
    if count == 0:
        return file.tokens.get_text_range(body[0], padded=True)[0]
    end = file.text.find("\n", Layout(file).extent(body[count - 1])[1]) + 1
    if count == len(body) or Layout(file).extent(body[count])[0] < end:
        raise CannotEditError
    return end
