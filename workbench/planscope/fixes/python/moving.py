"""Whether an argument means the same if it is worked out in another place, or several times."""

import ast

from planscope.fixes.python.chains import Call
from planscope.fixes.python.layout import CannotEditError
from planscope.fixes.python.project import Project, bound_name
from planscope.fixes.python.values import engine_name


def check_movable(code: ast.AST, one: Call, other: Call) -> None:
    """Raise CannotEditError unless the code's variables mean the same at two calls of one block."""
    names = {each.id for each in ast.walk(code) if isinstance(each, ast.Name)}
    first, last = sorted(
        (one.file.statement_of(each.node) for each in (one, other)),
        key=lambda each: (each.lineno, each.col_offset),
    )
    block = one.file.block_of(first)
    for statement in block[block.index(first) : block.index(last)]:
        for node in ast.walk(statement):
            if bound_name(node) in names or _may_change(one.project, node, names):
                raise CannotEditError


def _may_change(project: Project, node: ast.AST, names: set[str]) -> bool:
    """Whether it reaches into one of these variables, as `keys.append` does."""
    match node:
        case ast.Attribute(value=ast.Name(id=name)) | ast.Subscript(value=ast.Name(id=name)):
            return name in names and engine_name(project, node) is None
    return False


def check_repeatable(call: Call) -> None:
    """The arguments are to be worked out once for each piece, and must be the same each time."""
    changing = {
        "now",
        "today",
        "utcnow",
        "time",
        "next",
        "pop",
        "super",
        "input",
        "uuid4",
        "random",
        "randint",
    }
    iterators = {"map", "zip", "filter", "iter", "enumerate", "reversed"}
    for node in ast.walk(call.node):
        if node in ast.walk(call.attribute):
            continue
        if isinstance(node, ast.NamedExpr | ast.Await | ast.Yield):
            raise CannotEditError
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in changing:
            raise CannotEditError
        for binding in call.file.definitions(node.id, node) if isinstance(node, ast.Name) else ():
            match call.file.parents[binding]:
                case ast.Assign(value=ast.GeneratorExp()):
                    raise CannotEditError
                case ast.Assign(value=ast.Call(func=ast.Name(id=name))) if name in iterators:
                    raise CannotEditError
    if isinstance(call.file.scope_of(call.node), ast.ClassDef):
        raise CannotEditError
