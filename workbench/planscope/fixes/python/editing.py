"""Changing calls in the user's text, so that all around them stays as it was written."""

import ast
import re
import token
from collections import Counter
from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import NamedTuple

from asttokens.util import replace

from planscope.analysis.findings.finding import Edit
from planscope.fixes.python.chains import Call
from planscope.fixes.python.helpers import Dialect, definitions_for, hides_a_builtin
from planscope.fixes.python.project import Project, PythonFile, bound_name
from planscope.fixes.python.values import ENGINES, engine_name
from planscope.fixes.texts import edit_at

_WIDTH = 100
_TAB = "    "


class CannotEditError(Exception):
    """The code is written in a way that the edit would break."""


class _Change(NamedTuple):
    start: int
    end: int
    text: str


class Editor:
    """Gathers one fix's changes to one file."""

    def __init__(self, project: Project, file: PythonFile, *, can_hash: bool) -> None:
        if not project.may_edit(file):
            raise CannotEditError
        self.file = file
        self._project, self._can_hash = project, can_hash
        self._changes: list[_Change] = []
        self._claims: list[tuple[int, int]] = []
        """The stretches of text that are changed. No other fix may touch them in the same round."""
        self._definitions: list[str] = []

    def text(self, node: ast.AST) -> str:
        """The node as it is written."""
        return self.file.text[slice(*self._range(node))]

    def operand(self, node: ast.expr) -> str:
        """The same, in brackets if a method could not be called on it otherwise."""
        is_atom = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript)
        return self.text(node) if is_atom else f"({self.text(node)})"

    def arguments(self, call: Call, but: Sequence[str] = ()) -> str:
        """The call's arguments as they are written, less the options in `but`."""
        kept = [*call.node.args, *(each for each in call.node.keywords if each.arg not in but)]
        return ", ".join(map(self.text, kept))

    def call_text(self, call: Call) -> str:
        """From the method's name to the closing bracket."""
        start, end = self._span(call)
        return self.file.text[start + 1 : end].lstrip()

    @property
    def pl(self) -> str:
        """What the file calls the engine's module. If it has no such name, an import is added."""
        if (found := self._import()) is not None:
            return found[1]
        name = self.unused_name("pl")
        self._define(f"import {self._engine()} as {name}")
        return name

    def unused_name(self, wanted: str) -> str:
        """A name that hides none of the file's."""
        taken = {name for _, name in self.file.bindings}
        while wanted in taken or any(isinstance(each, ast.Name) for each in self.file.mentions[wanted]):
            wanted += "_"
        return wanted

    def helper(self, name: str) -> str:
        """Add one of the functions in `helpers.txt` to the file, unless it is there. Returns its name."""
        dialect = Dialect(self._engine(), self.pl, self._can_hash)
        names, texts = definitions_for(name, self.file, dialect, self.unused_name)
        if hides_a_builtin(self.file, texts):
            raise CannotEditError
        for text in texts:
            self._define(text)
        return names[name]

    def replace(self, node: ast.AST, text: str) -> None:
        """Write `text` in the place of a node."""
        self._change(self._range(node), *self._range(node), text)

    def replace_call(self, call: Call, *calls: str) -> None:
        """Write other calls, such as `head(3)`, in the place of one."""
        start, end = self._span(call)
        self._change((start, end), start, end, self._separator(call).join(f".{each}" for each in calls))

    def insert_before(self, call: Call, *calls: str) -> None:
        """Add calls to the chain, just before this one."""
        start, end = self._span(call)
        self._change((start, end), start, start, "".join(f".{each}{self._separator(call)}" for each in calls))

    def insert_after(self, call: Call, *calls: str, accepting: str | None = None) -> None:
        """Add calls to the chain after this one, and after the comment at the end of its line.

        `accepting` is a rule that the first of them may raise, and that a comment is to switch off there.
        """
        start, end = self._span(call)
        separator = self._separator(call)
        if separator and (comment := re.match(r"[ \t]*#.*", self.file.text[end:])):
            end += comment.end()
        texts = [f"{separator}.{each}" for each in calls]
        remark = f"  # planscope: ignore[{accepting}]" if accepting else ""
        if separator and len(calls) > 1:
            texts[0] += remark
        self._change((start, end), end, end, "".join(texts))
        if remark and remark not in texts[0]:
            line_end = self.file.tokens.find_token(self.file.tokens.get_token_from_offset(end), token.NEWLINE)
            if "\n" in self.file.text[end : line_end.startpos]:
                line_end = self.file.tokens.find_token(self.file.tokens.get_token_from_offset(end), token.NL)
            if "\n" in self.file.text[end : line_end.startpos]:
                raise CannotEditError
            self._change((line_end.startpos,) * 2, line_end.startpos, line_end.startpos, remark)

    def remove(self, call: Call) -> None:
        """Take a call out of its chain. A line or a statement that this leaves idle goes too."""
        start, end = self._span(call)
        text, statement = self.file.text, self.file.parents[call.node]
        match statement, call.attribute.value:
            case ast.Assign(targets=[ast.Name(id=name)]), ast.Name(id=frame) if name == frame:
                first, last = self._range(statement)
                if self._starts_a_line(first) and text[last : last + 1] == "\n":
                    start, end = text.rfind("\n", 0, first) + 1, last + 1
            case _ if self._separator(call) and text[end : end + 1] == "\n":
                start, end = text.rfind("\n", 0, start) + 1, end + 1
            case _ if self._separator(call):  # A comment keeps the line.
                end = len(text) - len(text[end:].lstrip(" \t"))
        self._change((start, end), start, end, "")

    def move(self, call: Call, *, before: Call) -> None:
        """Make a call earlier."""
        for argument in self._given(call):
            self.check_movable(argument, call, before)
        self.insert_before(before, self.call_text(call))
        self.remove(call)

    def check_movable(self, code: ast.AST, one: Call, other: Call) -> None:
        """Raise CannotEditError unless the code's variables mean the same at two calls of one block."""
        names = {each.id for each in ast.walk(code) if isinstance(each, ast.Name)}
        first, last = sorted((self.file.statement_of(each.node) for each in (one, other)), key=self._range)
        block = self.file.block_of(first)
        for statement in block[block.index(first) : block.index(last)]:
            for node in ast.walk(statement):
                if bound_name(node) in names or self._may_change(node, names):
                    raise CannotEditError

    def _may_change(self, node: ast.AST, names: set[str]) -> bool:
        """Whether it reaches into one of these variables, as `keys.append` does."""
        match node:
            case ast.Attribute(value=ast.Name(id=name)) | ast.Subscript(value=ast.Name(id=name)):
                return name in names and engine_name(self._project, node) is None
        return False

    def rename(self, call: Call, method: str, first_argument: str | None = None) -> None:
        """Call another method, with one more argument before the others if that is given."""
        end = self._range(call.attribute)[1]
        self._change(self._span(call), end - len(call.method), end, method)
        if first_argument is None:
            return
        if not (given := self._given(call)) or self._has_bare_generator(call):
            raise CannotEditError
        bracket = self.file.tokens.find_token(self.file.tokens.get_token_from_offset(end), token.OP, "(")
        start = self.file.tokens.next_token(bracket).startpos
        gap = f"\n{self._margin(start)}" if self._starts_a_line(self._range(given[0])[0]) else " "
        self._change(self._span(call), start, start, f"{first_argument},{gap}")

    def set_option(self, call: Call, name: str, value: str) -> None:
        """Give an argument another value, or add it as a keyword."""
        if call.hides_options or self._has_bare_generator(call):
            raise CannotEditError
        if (old := call.argument(name)) is not None:
            return self._change(self._span(call), *self._range(old), value)
        closing = self.file.tokens.get_token_from_offset(self._span(call)[1] - 1)
        last = self.file.tokens.prev_token(closing)
        given = self._given(call)
        comma = "" if last.string in "(," else ","
        if given and self._starts_a_line(start := self._range(given[-1])[0]) and last.line != closing.line:
            line_start = closing.startpos - closing.start[1]
            self._change(self._span(call), last.endpos, last.endpos, comma)
            self._change(self._span(call), line_start, line_start, f"{self._margin(start)}{name}={value},\n")
        else:
            gap = " " if given else ""
            self._change(self._span(call), last.endpos, last.endpos, f"{comma}{gap}{name}={value}")
        return None

    def drop_option(self, call: Call, name: str) -> None:
        """Take out a keyword argument, with its comma."""
        keyword = next(each for each in call.node.keywords if each.arg == name)
        start, end = self._range(keyword)
        text = self.file.text
        if after := re.match(r"[ \t]*,[ \t]*", text[end:]):
            end += after.end()
        elif before := re.search(r",[ \t]*\Z", text[:start]):
            start = before.start()
        if self._starts_a_line(start) and text[end : end + 1] == "\n":
            start, end = text.rfind("\n", 0, start) + 1, end + 1
        self._change(self._span(call), start, end, "")

    def wrap(self, calls: Sequence[Call], helper: str, *options: str) -> None:
        """Hand calls that follow one another to a helper, as in `.pipe(helper, lambda piece: piece...)`."""
        for call in calls:
            _check_repeatable(call)
        *earlier, last = calls
        moved = ""
        while earlier and earlier[0].chained() is None:  # It is in a statement of its own.
            call = earlier.pop(0)
            for argument in self._given(call):
                self.check_movable(argument, call, last)
            moved += f".{self.call_text(call)}"
            self.remove(call)
        first = earlier[0] if earlier else last
        start, end = self._span(first)[0], self._span(last)[1]
        piece = self.unused_name("piece")
        parts = [self.helper(helper), f"lambda {piece}: {piece}{moved}{self._take(start, end)}", *options]
        self._change((start, end), start, end, f".{self.laid_out('pipe', parts, first)}")

    def _take(self, start: int, end: int) -> str:
        """A stretch of the text with the changes within it, which are then no longer pending."""
        within = [each for each in self._changes if start <= each.start and each.end <= end]
        self._changes = [each for each in self._changes if each not in within]
        shifted = (_Change(each.start - start, each.end - start, each.text) for each in within)
        return replace(self.file.text[start:end], _in_order(shifted))

    def laid_out(self, method: str, arguments: Sequence[str], beside: Call) -> str:
        """A new call, on one line if it fits, and else with a line for each argument."""
        start = self._span(beside)[0]
        line = f"{method}({', '.join(arguments)})"
        if "\n" not in line and start - self.file.text.rfind("\n", 0, start) + len(line) <= _WIDTH:
            return line
        margin = self._margin(start)
        has_long_string = '"""' in line or "'''" in line or "\\\n" in line
        deeper = (each if has_long_string else each.replace("\n", f"\n{_TAB}") for each in arguments)
        return "".join([f"{method}(\n", *(f"{margin}{_TAB}{each},\n" for each in deeper), f"{margin})"])

    def insert_statements(self, before: ast.stmt, text: str) -> None:
        """Add lines above a statement, and above the comments that lead up to it."""
        start = self._range(before)[0]
        if not self._starts_a_line(start) or self.text(before).startswith("elif"):
            raise CannotEditError
        at = self.file.text.rfind("\n", 0, start) + 1
        if before is not self.file.tree.body[0]:
            comments = re.search(r"(?:^[ \t]*#.*\n)*\Z", self.file.text[:at], re.MULTILINE)
            block = self.file.block_of(before)
            earliest = self._range(block[block.index(before) - 1])[1] if before is not block[0] else 0
            at = comments.start() if comments and comments.start() > earliest else at
        self._change((at, at), at, at, indent(f"{text}\n", self._margin(start)))

    def edits(self) -> list[Edit]:
        """Raises CannotEditError if the file would lose a comment, or no longer be Python."""
        name, text = self.file.name, self.file.text
        self._check(replace(text, _in_order(self._changes)))
        edits = [edit_at(name, text, *claim, self._take(*claim)) for claim in _merged(self._claims)]
        at = self._after_imports() if self._definitions else 0
        if any(start < at for start, _ in self._claims):
            raise CannotEditError
        return [
            *(edit_at(name, text, at, at, each, is_definition=True) for each in self._definitions),
            *edits,
        ]

    def _check(self, text: str) -> None:
        try:
            edited = PythonFile(self.file.name, text)
        except SyntaxError as error:
            raise CannotEditError from error
        if _comments(self.file) - _comments(edited):
            raise CannotEditError

    def _change(self, claim: tuple[int, int], start: int, end: int, text: str) -> None:
        self._claims.append((min(claim[0], start), max(claim[1], end)))
        self._changes.append(_Change(start, end, text))

    def _define(self, text: str) -> None:
        text = f"{text}\n" if text.startswith("import") else f"\n\n{text}\n"
        if text not in self._definitions:
            self._definitions.append(text)

    def _import(self) -> tuple[ast.alias, str] | None:
        for statement in self.file.tree.body:
            for alias in statement.names if isinstance(statement, ast.Import) else ():
                name = alias.asname or alias.name
                bindings = [
                    each
                    for (_, bound), found in self.file.bindings.items()
                    if bound == name
                    for each in found
                ]
                is_hidden = any(getattr(each, "name", None) != alias.name for each in bindings)
                if alias.name in ENGINES and not is_hidden:
                    return alias, name
        return None

    def _engine(self) -> str:
        if found := self._import():
            return found[0].name
        for file in (self.file, *self._project.files):
            for node in file.parents:
                modules = [getattr(node, "module", None) if isinstance(node, ast.ImportFrom) else None]
                modules += [each.name for each in node.names] if isinstance(node, ast.Import) else []
                if packages := {(each or "").partition(".")[0] for each in modules}.intersection(ENGINES):
                    return min(packages)
        raise CannotEditError

    def _after_imports(self) -> int:
        """The start of the line after the imports at the top, or those around the engine's."""
        body = self.file.tree.body
        found = self._import()
        count = (
            body.index(self.file.statement_of(found[0]))
            if found
            else int(ast.get_docstring(self.file.tree) is not None)
        )
        while count < len(body) and isinstance(body[count], ast.Import | ast.ImportFrom):
            count += 1
        if count == 0:
            return self.file.tokens.get_text_range(body[0], padded=True)[0]
        end = self.file.text.find("\n", self._range(body[count - 1])[1]) + 1
        if count == len(body) or self._range(body[count])[0] < end:
            raise CannotEditError
        return end

    def _range(self, node: ast.AST) -> tuple[int, int]:
        if node not in self.file.parents or any(
            isinstance(each, ast.JoinedStr) for each in self.file.ancestors(node)
        ):
            raise CannotEditError
        return self.file.tokens.get_text_range(node, padded=False)

    def _span(self, call: Call) -> tuple[int, int]:
        """From the dot before the method's name to the closing bracket."""
        name = self.file.tokens.get_token_from_offset(self._range(call.attribute)[1] - 1)
        return self.file.tokens.prev_token(name).startpos, self._range(call.node)[1]

    def _given(self, call: Call) -> list[ast.AST]:
        return sorted([*call.node.args, *call.node.keywords], key=lambda each: self._range(each)[0])

    def _has_bare_generator(self, call: Call) -> bool:
        """As in `f(x for x in xs)`, which can take no second argument."""
        return any(
            isinstance(each, ast.GeneratorExp) and each.end_col_offset == call.node.end_col_offset
            for each in call.node.args
        )

    def _margin(self, offset: int) -> str:
        line = self.file.text[self.file.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    def _starts_a_line(self, offset: int) -> bool:
        return not self.file.text[self.file.text.rfind("\n", 0, offset) + 1 : offset].strip()

    def _separator(self, call: Call) -> str:
        """What stands between two calls of its chain: a line break if it starts a line within brackets."""
        start = self._span(call)[0]
        is_continued = self.file.text[:start].rstrip().endswith("\\")
        return f"\n{self._margin(start)}" if self._starts_a_line(start) and not is_continued else ""


def _check_repeatable(call: Call) -> None:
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


def _in_order(changes: Iterable[_Change]) -> list[tuple[int, int, str]]:
    """Insertions at one place are joined, so that they stay in the order in which they were made."""
    joined: dict[tuple[int, int], str] = {}
    for start, end, text in changes:
        joined[start, end] = joined.get((start, end), "") + text
    return [(start, end, text) for (start, end), text in joined.items()]


def _merged(stretches: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def _comments(file: PythonFile) -> Counter[str]:
    return Counter(each.string for each in file.tokens.tokens if each.type == token.COMMENT)
