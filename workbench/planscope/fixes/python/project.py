"""The user's Python files as syntax trees, and what their names can mean."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from asttokens import ASTTokens

from planscope.fixes.texts import read_text

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Scope = ast.Module | Function | ast.Lambda | ast.ClassDef | Comprehension
Loop = ast.For | ast.AsyncFor | ast.While
_MAX_NEIGHBOURS = 300


class PythonFile:
    """One file's tree, with each node's parent and each scope's bindings."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        with warnings.catch_warnings(action="ignore"):  # Python has given them already.
            self.tree = ast.parse(text)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.bindings: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        """By scope and name: the nodes that give it a value."""
        self.mentions: dict[str, list[ast.Name | ast.Attribute]] = defaultdict(list)
        """The places that read a name, or an attribute of that name."""
        self.shared: set[str] = set()
        """The names that a function declares `global` or `nonlocal`."""
        for node in self.parents:
            if bound := bound_name(node):
                self.bindings[self.scope_of(node), bound].append(node)
            elif isinstance(node, ast.Name | ast.Attribute):
                self.mentions[node.id if isinstance(node, ast.Name) else node.attr].append(node)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self.shared.update(node.names)

    @cached_property
    def tokens(self) -> ASTTokens:
        """The tokens, by which a node's place in the text is found."""
        return ASTTokens(self.text, tree=self.tree)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """From its parent up to the module."""
        while node in self.parents:
            yield (node := self.parents[node])

    def scope_of(self, node: ast.AST) -> ast.AST:
        """The nearest function, class, comprehension or module around it."""
        return next(each for each in self.ancestors(node) if isinstance(each, Scope))

    def statement_of(self, node: ast.AST) -> ast.stmt:
        """The innermost statement that it is a part of."""
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    def block_of(self, statement: ast.AST) -> list[ast.stmt]:
        """The statement and those that run before and after it, at the same indentation."""
        fields = (value for _, value in ast.iter_fields(self.parents[statement]))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def home_of(self, name: str, place: ast.AST) -> ast.AST | None:
        """The scope in which Python finds a name that is used at this place."""
        scopes = [each for each in self.ancestors(place) if isinstance(each, Scope)]
        visible = [scopes[0], *(each for each in scopes[1:] if not isinstance(each, ast.ClassDef))]
        return next((scope for scope in visible if (scope, name) in self.bindings), None)

    def definitions(self, name: str, place: ast.AST) -> list[ast.AST]:
        """The bindings that the name may have here. Empty if it is built in, or they cannot be told."""
        home = self.home_of(name, place)
        if home is None or name in self.shared:
            return []
        everywhere = self.bindings[home, name]
        if len(everywhere) == 1 or home is not self.statement_scope(place):
            return everywhere
        latest = self._latest_assignment(everywhere, place)
        return [latest] if latest else everywhere

    def statement_scope(self, node: ast.AST) -> ast.AST:
        """As `scope_of`, but a list comprehension counts as a part of its statement, since it runs there."""
        return next(
            each
            for each in self.ancestors(node)
            if isinstance(each, Scope) and type(each) is not ast.ListComp
        )

    def _latest_assignment(self, bindings: list[ast.AST], place: ast.AST) -> ast.AST | None:
        """The binding that is certain to be the last before the place, if there is one."""

        def within(statement: ast.AST) -> list[ast.AST]:
            return [each for each in bindings if statement is each or statement in self.ancestors(each)]

        for around in self.ancestors(place):
            if isinstance(around, Function | ast.ClassDef | ast.Module):
                break
            if not isinstance(around, ast.stmt):
                continue
            if isinstance(around, Loop | ast.Try | ast.With | ast.Match) and within(around):
                return None
            block = self.block_of(around)
            for earlier in reversed(block[: block.index(around)]):
                if found := within(earlier):
                    return found[0] if len(found) == 1 and self.parents[found[0]] is earlier else None
        return None

    def readers(self, binding: ast.AST) -> list[ast.Name]:
        """The places in this file that may read the value which a binding gives."""
        name = bound_name(binding) or ""
        return [
            each
            for each in self.mentions[name]
            if isinstance(each, ast.Name) and (name in self.shared or binding in self.definitions(name, each))
        ]


def bound_name(node: ast.AST) -> str | None:
    """The name that the node gives a value to, if it does."""
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.arg():
            return node.arg
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


@lru_cache(maxsize=64)
def _parsed(name: str, text: str) -> PythonFile | None:
    try:
        return PythonFile(name, text)
    except (SyntaxError, ValueError, RecursionError):
        return None


class Project:
    """The files that a run's queries were written in, and the modules beside them that they import."""

    def __init__(
        self, texts: Mapping[str, str], *, reads_imports: bool = True, changed: Collection[str] = ()
    ) -> None:
        self._texts, self._reads_imports = texts, reads_imports
        self._changed = {Path(name).resolve() for name in changed}
        self._imported: dict[Path, PythonFile | None] = {}

    @cached_property
    def recorded(self) -> dict[str, PythonFile]:
        """The files that steps were written in, by the names that the recordings have for them."""
        files = (
            _parsed(name, text) for name, text in self._texts.items() if not name.lower().endswith(".sql")
        )
        return {file.name: file for file in files if file}

    @property
    def files(self) -> list[PythonFile]:
        """All that have been read."""
        return [*self.recorded.values(), *filter(None, self._imported.values())]

    def may_edit(self, file: PythonFile) -> bool:
        """Any file but one that is known to have changed since it was recorded."""
        return Path(file.name).resolve() not in self._changed

    def file_of(self, node: ast.AST) -> PythonFile:
        """The file whose tree has the node."""
        return next(file for file in self.files if node in file.parents)

    def parent(self, node: ast.AST) -> ast.AST:
        """The node directly above it."""
        return self.file_of(node).parents[node]

    def mentions(self, name: str) -> list[ast.Name | ast.Attribute]:
        """Every use of the name in any file, also as an attribute, or under the name of `import ... as`."""
        for path, text in self._neighbours.items():
            if name in text:
                self._file_at(path)
        found = [each for file in self.files for each in file.mentions[name]]
        for file in self.files:
            renames = (each for each in file.parents if isinstance(each, ast.alias) and each.name == name)
            found += [use for each in renames if each.asname for use in file.mentions[each.asname]]
        return found

    @cached_property
    def _neighbours(self) -> dict[Path, str]:
        """A function's other callers may be in files that took no part in the run."""
        folders = {Path(name).absolute().parent for name in self.recorded} if self._reads_imports else set()
        paths = (path for folder in folders for path in sorted(folder.glob("*.py"))[:_MAX_NEIGHBOURS])
        return {path: read_text(path) or "" for path in paths}

    def module(self, dotted: str, importer: PythonFile, level: int = 0) -> PythonFile | None:
        """The file of one of the user's modules. `level` counts the dots of a relative import."""
        beside = Path(importer.name).absolute().parents
        if level:
            folders = list(beside)[level - 1 : level]
        else:
            folders = [*dict.fromkeys(Path(name).absolute().parent for name in self.recorded)]
        places = [folder.joinpath(*dotted.split(".")) for folder in folders]
        paths = [path for place in places for path in (Path(f"{place}.py"), place / "__init__.py")]
        found = {file for path in paths if (file := self._file_at(path))}
        return found.pop() if len(found) == 1 else None

    def _file_at(self, path: Path) -> PythonFile | None:
        path = path.resolve()
        for file in self.recorded.values():
            if Path(file.name).resolve() == path:
                return file
        if self._reads_imports and path not in self._imported:
            text = read_text(path)
            self._imported[path] = None if text is None else _parsed(str(path), text)
        return self._imported.get(path)
