"""The user's expressions as trees, read from the source with its variables and helper functions filled in.

A tree stands for every value that the code can have, whoever calls it. So what holds for the tree holds for
each caller of a function and each turn of a loop, and not only for the run that was recorded.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from planscope.fixes.python.project import Function, Project
from planscope.fixes.python.values import arguments_for, bindings_of, engine_name, imported_name, uses_of

NAMESPACES = ("str", "dt", "list", "arr", "struct", "cat", "bin", "name")
_MAX_DEPTH = 60
_MAX_TERMS = 5_000
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.Invert: "~",
    ast.USub: "neg",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_OF_A_COLUMN = ("sum", "mean", "min", "max", "median", "std", "var", "n_unique", "count", "first", "last")
"""`pl.sum("a")` is short for `pl.col("a").sum()`."""


class Some(Enum):
    """A Python value that is known only by its kind."""

    TEXT = "text"
    SCALAR = "scalar"


_KINDS = {"str": Some.TEXT, **dict.fromkeys(("int", "float", "bool", "len", "date", "datetime"), Some.SCALAR)}
"""By the name of a built-in function, or of the type that a parameter is declared to have."""


@dataclass(frozen=True, eq=False)
class Term:
    """A call of `function` on `args`. A method's first argument is what it is called on.

    Six functions are not the API's: `value` is a Python value, `list` has exactly its arguments, `many` is a
    list with any number of each, `dict` has them as values, `either` is one of them, and `unknown` may be
    anything.
    """

    function: str
    node: ast.expr
    """Where it is spelt out."""
    args: Sequence["Term"] = ()
    options: dict[str, "Term"] = field(default_factory=dict)
    value: object = None
    mention: ast.expr | None = None
    """The variable or the call that stands for it in its parent, if it is spelt out elsewhere."""

    @property
    def children(self) -> list["Term"]:
        """Its arguments and its options."""
        return [*self.args, *self.options.values()]

    def walk(self) -> Iterator["Term"]:
        """Itself, and all that is below it."""
        yield self
        for child in self.children:
            yield from child.walk()


def term_of(project: Project, node: ast.expr) -> Term:
    """Read an argument of a step."""
    return _Reader(project).read(node)


class _Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._path: list[ast.expr] = []
        self._count = 0

    def read(self, node: ast.expr) -> Term:
        self._count += 1
        if node in self._path or len(self._path) > _MAX_DEPTH or self._count > _MAX_TERMS:
            return Term("unknown", node)
        self._path.append(node)
        term = self._read(node) or Term("unknown", node)
        self._path.pop()
        return term if term.node is node else replace(term, mention=node)

    def _all(self, nodes: Sequence[ast.expr]) -> list[Term]:
        terms: list[Term] = []
        for node in nodes:
            term = self.read(node.value if isinstance(node, ast.Starred) else node)
            terms += term.args if isinstance(node, ast.Starred) and term.function == "list" else [term]
        return terms

    def _read(self, node: ast.expr) -> Term | None:
        match node:
            case ast.Constant():
                return Term("value", node, value=node.value)
            case ast.JoinedStr():
                return Term("value", node, value=Some.TEXT)
            case ast.List() | ast.Tuple() | ast.Set():
                return Term("list", node, self._all(node.elts))
            case ast.Dict() if None not in node.keys:
                return Term("dict", node, self._all(node.values))
            case ast.ListComp() | ast.GeneratorExp():
                return Term("many", node, [self.read(node.elt)])
            case ast.DictComp():
                return Term("dict", node, [self.read(node.value)])
            case ast.IfExp():
                return _either(node, self._all([node.body, node.orelse]))
            case ast.BinOp():
                return self._operator(node, node.op, [node.left, node.right])
            case ast.UnaryOp():
                return self._operator(node, node.op, [node.operand])
            case ast.Compare(ops=[operator]):
                return self._operator(node, operator, [node.left, *node.comparators])
            case ast.Name() | ast.Attribute():
                return self._variable(node)
            case ast.Call():
                return self._call(node)
        return None

    def _operator(self, node: ast.expr, operator: ast.AST, operands: list[ast.expr]) -> Term | None:
        name, args = _OPERATORS.get(type(operator)), self._all(operands)
        if all(each.function == "value" for each in args):
            if name == "neg" and isinstance(args[0].value, int | float):
                return Term("value", node, value=-args[0].value)
            is_text = any(isinstance(each.value, str) or each.value is Some.TEXT for each in args)
            return Term("value", node, value=Some.TEXT if is_text else Some.SCALAR)
        if name == "+" and all(each.function == "list" for each in args):
            return Term("list", node, [*args[0].args, *args[1].args])
        if all(each.function in ("value", "either", "list", "many") for each in args):
            return Term("many", node, args) if name == "+" else None
        return Term(name, node, args) if name else None

    def _variable(self, node: ast.Name | ast.Attribute) -> Term | None:
        if (name := engine_name(self._project, node)) is not None:
            if name.startswith("col.") and name.count(".") == 1:
                return Term("col", node, [Term("value", node, value=name.removeprefix("col."))])
            return Term("value", node, value=Some.SCALAR) if name[:1].isupper() else None  # A data type.
        values = [self._bound(node, each) for each in bindings_of(self._project, node)]
        return _either(node, [each or Term("unknown", node) for each in values])

    def _bound(self, node: ast.expr, binding: ast.AST) -> Term | None:
        """The value that one binding gives to a name."""
        match binding, self._project.parent(binding):
            case ast.Name(id=name), ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return self._with_later_items(self.read(value), uses_of(self._project, binding, name))
            case ast.Name(), ast.For(iter=source) | ast.comprehension(iter=source):
                items = self.read(source)
                return _either(node, items.args) if items.function in ("list", "many") else None
            case ast.Name(id=name), ast.Tuple(elts=targets) as together:  # As in `a, b = 1, 2`.
                whole = self._bound_together(node, together)
                rows = whole.args if whole and whole.function == "either" else [whole] if whole else []
                is_plain = not any(isinstance(each, ast.Starred) for each in targets)
                if is_plain and all(row.function == "list" and len(row.args) == len(targets) for row in rows):
                    item = _either(node, [row.args[[*map(id, targets)].index(id(binding))] for row in rows])
                    return item and self._with_later_items(item, uses_of(self._project, binding, name))
            case ast.arg(annotation=annotation) as parameter, _:
                if given := arguments_for(self._project, parameter):
                    passed = _either(node, self._all(given))
                    if passed and all(each.function != "unknown" for each in passed.walk()):
                        return passed
                return _declared(node, ast.unparse(annotation) if annotation else "")
        return None

    def _bound_together(self, node: ast.expr, targets: ast.Tuple) -> Term | None:
        match self._project.parent(targets):
            case ast.Assign(value=ast.Tuple() as value):
                return self.read(value)
            case ast.For(iter=source) | ast.comprehension(iter=source):
                items = self.read(source)
                return _either(node, items.args) if items.function == "list" else None
        return None

    def _with_later_items(self, term: Term, uses: list[ast.expr]) -> Term | None:
        """A list may be added to after it is made."""
        if term.function not in ("list", "many", "dict"):
            return term
        added: list[ast.expr] = []
        for use in uses:
            match parent := self._project.parent(use), self._project.parent(parent):
                case ast.Attribute(attr="append" | "extend"), ast.Call(args=[item]):
                    added.append(item)
                case (ast.Attribute(), _) | (ast.Subscript(ctx=ast.Store() | ast.Del()), _):
                    return None
        return Term("many", term.node, [*term.args, *self._all(added)]) if added else term

    def _call(self, call: ast.Call) -> Term | None:
        name = engine_name(self._project, call.func)
        if name is not None and not (name.startswith("col.") and "." in name.removeprefix("col.")):
            return self._function(call, name)
        if kind := self._kind_of_result(call):
            return Term("value", call, value=kind)
        match bindings_of(self._project, call.func):
            case [function] if isinstance(function, Function) and not function.decorator_list:
                returned = [each.value for each in ast.walk(function) if isinstance(each, ast.Return)]
                return _either(call, self._all([each for each in returned if each]))
        if not isinstance(call.func, ast.Attribute):
            return None
        method, owner = call.func.attr, call.func.value
        if isinstance(owner, ast.Attribute) and owner.attr in NAMESPACES:
            method, owner = f"{owner.attr}.{method}", owner.value
        operand = self.read(owner)
        if operand.function in ("value", "list", "many", "dict", "unknown"):
            return None
        return Term(method, call, [operand, *self._all(call.args)], self._options(call))

    def _kind_of_result(self, call: ast.Call) -> Some | None:
        if (imported_name(self._project, call.func) or "").startswith(("datetime.", "decimal.")):
            return Some.SCALAR
        if isinstance(call.func, ast.Name) and not bindings_of(self._project, call.func):
            return _KINDS.get(call.func.id)
        return None

    def _function(self, call: ast.Call, name: str) -> Term:
        args = self._all(call.args)
        if name.startswith("selectors.") or name in ("exclude", "nth") or (name == "all" and not args):
            return Term("selector", call)
        if name in _OF_A_COLUMN and args:
            return Term(name, call, [Term("col", call, args)])
        if name[:1].isupper() and not name.endswith(("Series", "Frame")):
            return Term("value", call, value=Some.SCALAR)
        return Term(name if name in ("col", "lit") else f"pl.{name}", call, args, self._options(call))

    def _options(self, call: ast.Call) -> dict[str, Term]:
        return {each.arg or f"**{n}": self.read(each.value) for n, each in enumerate(call.keywords)}


def _either(node: ast.expr, terms: Sequence[Term]) -> Term | None:
    if len(terms) > 1 and not all(
        each.function == "value" and each.value == terms[0].value for each in terms
    ):
        return Term("either", node, terms)
    return terms[0] if terms else None


def _declared(node: ast.expr, annotation: str) -> Term | None:
    if annotation in ("list[str]", "Sequence[str]", "tuple[str, ...]"):
        return Term("many", node, [Term("value", node, value=Some.TEXT)])
    kind = _KINDS.get(annotation.rpartition(".")[2])
    return Term("value", node, value=kind) if kind else None
