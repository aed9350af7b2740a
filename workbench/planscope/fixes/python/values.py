"""Following a name to the code that gave it its value: through assignments, loops, parameters and imports."""

import ast

from planscope.fixes.python.project import Comprehension, Function, Loop, Project, PythonFile

ENGINES = ("polars", "morselflow")


def imported_name(project: Project, node: ast.expr) -> str | None:
    """What it is called in its package, such as `polars.col` for `c` after `from polars import col as c`."""
    if isinstance(node, ast.Attribute):
        owner = imported_name(project, node.value)
        return owner and f"{owner}.{node.attr}"
    if not isinstance(node, ast.Name):
        return None
    file = project.file_of(node)
    names = {_imported_by(project, file, each, node) for each in file.definitions(node.id, node)}
    return names.pop() if len(names) == 1 else None


def _imported_by(project: Project, file: PythonFile, binding: ast.AST, use: ast.AST) -> str | None:
    match binding, parent := file.parents[binding]:
        case ast.alias(name=name, asname=asname), ast.Import():
            return name if asname else name.partition(".")[0]
        case ast.alias(name=name), ast.ImportFrom(module=module, level=level):
            return "." * level + ".".join(filter(None, [module, name]))
        case ast.Name(), ast.Assign(value=ast.Attribute() as value) if _is_before(parent, use):
            return imported_name(project, value)
    return None


def _is_before(statement: ast.AST, use: ast.AST) -> bool:
    """This ends the search in a cycle such as `a = a.b`."""
    assert isinstance(statement, ast.stmt) and isinstance(use, ast.expr)
    return (statement.end_lineno or 0, statement.end_col_offset or 0) <= (use.lineno, use.col_offset)


def engine_name(project: Project, node: ast.expr) -> str | None:
    """Such as `col` or `selectors.numeric`, if the node is something of Polars' or morselflow's."""
    package, _, rest = (imported_name(project, node) or "").partition(".")
    return rest if package in ENGINES else None


def bindings_of(project: Project, node: ast.expr) -> list[ast.AST]:
    """The bindings that a name or a module's attribute may have, in whichever of the user's files."""
    file = project.file_of(node)
    if dotted := imported_name(project, node):
        level = len(dotted) - len(dotted.lstrip("."))
        module, _, name = dotted.lstrip(".").rpartition(".")
        other = project.module(module, file, level) if module else None
        if other is None or name in other.shared:
            return []
        return other.bindings.get((other.tree, name), [])
    return file.definitions(node.id, node) if isinstance(node, ast.Name) else []


def uses_of(project: Project, binding: ast.AST, name: str) -> list[ast.expr]:
    """The places that may read a binding's value, in any file."""
    file = project.file_of(binding)
    own: list[ast.expr] = [*file.readers(binding)]
    if not isinstance(file.scope_of(binding), ast.Module | ast.ClassDef):
        return own
    is_method = isinstance(file.scope_of(binding), ast.ClassDef)
    return own + [
        each
        for each in project.mentions(name)
        if each not in own
        and (isinstance(each, ast.Attribute) if is_method else binding in bindings_of(project, each))
    ]


def calls_of(project: Project, function: Function) -> list[tuple[ast.Call, list[ast.expr]]] | None:
    """Each call with its positional arguments, also by way of `pipe`. None if it is used in another way."""
    if function.decorator_list:
        return None
    is_method = isinstance(project.parent(function), ast.ClassDef)
    calls: list[tuple[ast.Call, list[ast.expr]]] = []
    for use in uses_of(project, function, function.name):
        owner = [use.value] if is_method and isinstance(use, ast.Attribute) else []
        match call := project.parent(use):
            case ast.Call() if call.func is use:
                calls.append((call, [*owner, *call.args]))
            case ast.Call(func=ast.Attribute(attr="pipe", value=frame), args=[first, *rest]) if first is use:
                calls.append((call, [*owner, frame, *rest]))
            case _:
                return None
    return calls


def arguments_for(project: Project, parameter: ast.arg) -> list[ast.expr] | None:
    """What the function's callers pass for it. None if that is not known of them all."""
    signature = project.parent(parameter)
    function = project.parent(signature)
    if not isinstance(function, Function) or parameter in (function.args.vararg, function.args.kwarg):
        return None
    positional = [*function.args.posonlyargs, *function.args.args]
    defaults = dict(zip(reversed(positional), reversed(function.args.defaults), strict=False))
    keyword_defaults = dict(zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True))
    values = []
    for call, given in calls_of(project, function) or []:
        named = {keyword.arg: keyword.value for keyword in call.keywords}
        if None in named or any(isinstance(each, ast.Starred) for each in given):
            return None
        value = dict(zip(positional, given, strict=False)).get(parameter) or named.get(parameter.arg)
        value = value or defaults.get(parameter) or keyword_defaults.get(parameter)
        if value is None:
            return None
        values.append(value)
    return values or None


def is_reached_once(project: Project, node: ast.AST, depth: int = 0) -> bool:
    """Whether the code is outside any loop, and in a function only if that has one caller.

    What the recording shows of such code, such as a column's type, is all that there is to know.
    """
    for around in project.file_of(node).ancestors(node):
        if isinstance(around, Loop | Comprehension | ast.Lambda):
            return False
        if isinstance(around, Function):
            calls = calls_of(project, around)
            if calls is None or len(calls) != 1 or depth > 20:
                return False
            return all(is_reached_once(project, call, depth + 1) for call, _ in calls)
    return True
