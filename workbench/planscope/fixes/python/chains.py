"""A step's call in the source, its arguments, and the steps before and after it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planscope.fixes.python.project import Loop, Project, PythonFile
from planscope.fixes.python.terms import Some, Term, term_of
from planscope.fixes.python.values import uses_of
from planscope.recording.model import Source

UNKNOWN = object()
"""The value of an argument that the source does not show."""

_PARAMETERS = {
    "join": ("other", "on", "how"),
    "join_asof": ("other",),
    "unique": ("subset",),
    "head": ("n",),
    "tail": ("n",),
    "limit": ("n",),
    "group_by_dynamic": ("index_column",),
    "with_row_index": ("name", "offset"),
    "rank": ("method",),
    "quantile": ("quantile", "interpolation"),
    "pct_change": ("n",),
    "fill_null": ("value", "strategy", "limit"),
    "is_between": ("lower_bound", "upper_bound", "closed"),
    "map_batches": ("function", "return_dtype"),
}
"""Those that can be given by position."""


@dataclass(frozen=True)
class Call:
    """One call of a method, of a frame or of an expression."""

    project: Project
    node: ast.Call

    @property
    def file(self) -> PythonFile:
        """The file that it is written in."""
        return self.project.file_of(self.node)

    @property
    def attribute(self) -> ast.Attribute:
        """The part before the brackets."""
        assert isinstance(self.node.func, ast.Attribute)
        return self.node.func

    @property
    def method(self) -> str:
        """The method's name."""
        return self.attribute.attr

    @property
    def option_names(self) -> set[str | None]:
        """The keywords that it is given. None stands for `**options`."""
        return {each.arg for each in self.node.keywords}

    @property
    def hides_options(self) -> bool:
        """Whether `**` or `*` may pass arguments that are not to be seen."""
        spreads = self.method in _PARAMETERS and any(isinstance(each, ast.Starred) for each in self.node.args)
        return spreads or None in self.option_names

    def argument(self, name: str) -> ast.expr | None:
        """The code for a parameter, whether it is given by keyword or by position."""
        given = dict(zip(_PARAMETERS.get(self.method, ()), self.node.args, strict=False))
        return given.get(name) or next((each.value for each in self.node.keywords if each.arg == name), None)

    def term(self, name: str) -> Term | None:
        """The same as a tree."""
        node = self.argument(name)
        return term_of(self.project, node) if node else None

    def option(self, name: str, default: object = None) -> object:
        """A parameter's value if that is always the same constant, or a list of such. Otherwise UNKNOWN."""
        if (term := self.term(name)) is None:
            return UNKNOWN if self.hides_options else default
        return _constant(term)

    def positional(self) -> list[Term]:
        """The arguments without a keyword."""
        nodes = (each.value if isinstance(each, ast.Starred) else each for each in self.node.args)
        return [term_of(self.project, node) for node in nodes]

    def terms(self, but: Sequence[str] = ()) -> list[Term]:
        """All the arguments, less the options in `but`."""
        named = (each.value for each in self.node.keywords if each.arg not in but)
        return [*self.positional(), *(term_of(self.project, node) for node in named)]

    def chained(self) -> "Call | None":
        """The method that is called straight on its result."""
        return _called_on(self.project, self.node)

    def following(self) -> "Call | None":
        """The one step that uses its result, in a chain or by way of a variable that nothing else reads."""
        reader = _only_reader(self.project, self.node)
        return self.chained() or (_called_on(self.project, reader) if reader else None)

    def later(self) -> Iterator["Call"]:
        """The following step, the one that follows that, and so on."""
        call: Call | None = self
        while call := call and call.following():
            yield call

    def preceding(self) -> "Call | None":
        """The step of which this one is the only user."""
        frame: ast.AST = self.attribute.value
        if isinstance(frame, ast.Name) and len(found := self.file.definitions(frame.id, frame)) == 1:
            frame = getattr(self.file.parents[found[0]], "value", frame)
        if not (isinstance(frame, ast.Call) and isinstance(frame.func, ast.Attribute)):
            return None
        earlier = Call(self.project, frame)
        return earlier if earlier.following() == self else None


def call_at(project: Project, source: Source, method: str) -> Call | None:
    """The call of this method that ends where a recorded step does."""
    file = project.recorded.get(source.file)
    if file is None or source.end_line is None or source.end_column is None:
        return None
    line = "".join(file.text.split("\n")[source.end_line - 1 : source.end_line])
    end = source.end_line, len(line[: source.end_column - 1].encode())  # Python counts bytes.
    for mention in file.mentions[method]:
        call = file.parents[mention]
        is_method = isinstance(call, ast.Call) and call.func is mention and isinstance(mention, ast.Attribute)
        if is_method and isinstance(call, ast.Call) and (call.end_lineno, call.end_col_offset) == end:
            is_in_a_string = any(isinstance(each, ast.JoinedStr) for each in file.ancestors(call))
            return None if is_in_a_string else Call(project, call)
    return None


def _constant(term: Term) -> object:
    if term.function == "list":
        items = [_constant(each) for each in term.args]
        return UNKNOWN if UNKNOWN in items else items
    return term.value if term.function == "value" and not isinstance(term.value, Some) else UNKNOWN


def _called_on(project: Project, frame: ast.expr) -> Call | None:
    attribute = project.parent(frame)
    if isinstance(attribute, ast.Attribute):
        call = project.parent(attribute)
        if isinstance(call, ast.Call) and call.func is attribute:
            return Call(project, call)
    return None


def _only_reader(project: Project, value: ast.expr) -> ast.expr | None:
    """If the value is given to a variable that one later statement of its block reads, once: that place."""
    file = project.file_of(value)
    match assignment := file.parents[value]:
        case ast.Assign(targets=[ast.Name() as target]) | ast.AnnAssign(target=ast.Name() as target):
            pass
        case _:
            return None
    block = file.block_of(assignment)
    later = block[block.index(assignment) + 1 :]
    reads = [each for each in uses_of(project, target, target.id) if _may_see(project, each, target, later)]
    if len(reads) != 1 or target.id in file.shared or reads[0] not in file.parents:
        return None
    statement = file.statement_of(reads[0])
    is_plain = isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return)
    if not is_plain or statement not in later or file.scope_of(reads[0]) is not file.scope_of(target):
        return None
    between = later[: later.index(statement)]
    if any(target.id == getattr(each, "id", None) for other in between for each in ast.walk(other)):
        return None
    is_the_result = target.id == "query" and file.scope_of(target) is file.tree
    return None if is_the_result and not _rebinds(statement, target.id) else reads[0]


def _may_see(project: Project, use: ast.expr, target: ast.Name, later: list[ast.stmt]) -> bool:
    """In a loop, `lf = lf.sort(...)` and then `lf = lf.unique(...)` leaves the first value to one reader."""
    file = project.file_of(target)
    if use not in file.parents or file.scope_of(use) is not file.scope_of(target):
        return True
    for statement in later:
        if statement in file.ancestors(use):
            return True
        if _rebinds(statement, target.id):
            return False
        if any(isinstance(each, ast.Break | ast.Continue | Loop) for each in ast.walk(statement)):
            break
    return True


def _rebinds(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=bound)]) | ast.AnnAssign(target=ast.Name(id=bound)):
            return bound == name
    return False
