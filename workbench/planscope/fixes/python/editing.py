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
from planscope.fixes.python.imports import after_imports, engine_import, engine_package
from planscope.fixes.python.layout import CannotEditError, Layout
from planscope.fixes.python.moving import check_movable, check_repeatable
from planscope.fixes.python.project import Project, PythonFile
from planscope.fixes.texts import edit_at

_WIDTH = 100
_TAB = "    "


class _Change(NamedTuple):
    start: int
    end: int
    text: str


class Editor:
    """Gathers one fix's changes to one file."""

    def __init__(self, project: Project, file: PythonFile, *, can_hash: bool) -> None:
        if not project.may_edit(file):
            raise CannotEditError
        self.file, self._layout = file, Layout(file)
        self._project, self._can_hash = project, can_hash
        self._changes: list[_Change] = []
        self._claims: list[tuple[int, int]] = []
        """The stretches of text that are changed. No other fix may touch them in the same round."""
        self._definitions: list[str] = []

    def text(self, node: ast.AST) -> str:
        """The node as it is written."""
        return self.file.text[slice(*self._layout.extent(node))]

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
        start, end = self._layout.span(call)
        return self.file.text[start + 1 : end].lstrip()

    @property
    def pl(self) -> str:
        """What the file calls the engine's module. If it has no such name, an import is added."""
        if (found := engine_import(self.file)) is not None:
            return found[1]
        name = self.unused_name("pl")
        self._define(f"import {engine_package(self._project, self.file)} as {name}")
        return name

    def unused_name(self, wanted: str) -> str:
        """A name that hides none of the file's."""
        taken = {name for _, name in self.file.bindings}
        while wanted in taken or any(isinstance(each, ast.Name) for each in self.file.mentions[wanted]):
            wanted += "_"
        return wanted

    def helper(self, name: str) -> str:
        """Add one of the functions in `helpers.txt` to the file, unless it is there. Returns its name."""
        dialect = Dialect(engine_package(self._project, self.file), self.pl, self._can_hash)
        names, texts = definitions_for(name, self.file, dialect, self.unused_name)
        if hides_a_builtin(self.file, texts):
            raise CannotEditError
        for text in texts:
            self._define(text)
        return names[name]

    def replace(self, node: ast.AST, text: str) -> None:
        """Write `text` in the place of a node."""
        self._change(self._layout.extent(node), *self._layout.extent(node), text)

    def replace_call(self, call: Call, *calls: str) -> None:
        """Write other calls, such as `head(3)`, in the place of one."""
        start, end = self._layout.span(call)
        self._change(
            (start, end), start, end, self._layout.separator(call).join(f".{each}" for each in calls)
        )

    def insert_before(self, call: Call, *calls: str) -> None:
        """Add calls to the chain, just before this one."""
        start, end = self._layout.span(call)
        self._change(
            (start, end), start, start, "".join(f".{each}{self._layout.separator(call)}" for each in calls)
        )

    def insert_after(self, call: Call, *calls: str, accepting: str | None = None) -> None:
        """Add calls to the chain after this one, and after the comment at the end of its line.

        `accepting` is a rule that the first of them may raise, and that a comment is to switch off there.
        """
        start, end = self._layout.span(call)
        separator = self._layout.separator(call)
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
        start, end = self._layout.span(call)
        text, statement = self.file.text, self.file.parents[call.node]
        match statement, call.attribute.value:
            case ast.Assign(targets=[ast.Name(id=name)]), ast.Name(id=frame) if name == frame:
                first, last = self._layout.extent(statement)
                if self._layout.starts_a_line(first) and text[last : last + 1] == "\n":
                    start, end = text.rfind("\n", 0, first) + 1, last + 1
            case _ if self._layout.separator(call) and text[end : end + 1] == "\n":
                start, end = text.rfind("\n", 0, start) + 1, end + 1
            case _ if self._layout.separator(call):  # A comment keeps the line.
                end = len(text) - len(text[end:].lstrip(" \t"))
        self._change((start, end), start, end, "")

    def move(self, call: Call, *, before: Call) -> None:
        """Make a call earlier."""
        for argument in self._layout.given(call):
            check_movable(argument, call, before)
        self.insert_before(before, self.call_text(call))
        self.remove(call)

    def rename(self, call: Call, method: str, first_argument: str | None = None) -> None:
        """Call another method, with one more argument before the others if that is given."""
        end = self._layout.extent(call.attribute)[1]
        self._change(self._layout.span(call), end - len(call.method), end, method)
        if first_argument is None:
            return
        if not (given := self._layout.given(call)) or self._layout.has_bare_generator(call):
            raise CannotEditError
        bracket = self.file.tokens.find_token(self.file.tokens.get_token_from_offset(end), token.OP, "(")
        start = self.file.tokens.next_token(bracket).startpos
        gap = (
            f"\n{self._layout.margin(start)}"
            if self._layout.starts_a_line(self._layout.extent(given[0])[0])
            else " "
        )
        self._change(self._layout.span(call), start, start, f"{first_argument},{gap}")

    def set_option(self, call: Call, name: str, value: str) -> None:
        """Give an argument another value, or add it as a keyword."""
        if call.hides_options or self._layout.has_bare_generator(call):
            raise CannotEditError
        if (old := call.argument(name)) is not None:
            return self._change(self._layout.span(call), *self._layout.extent(old), value)
        closing = self.file.tokens.get_token_from_offset(self._layout.span(call)[1] - 1)
        last = self.file.tokens.prev_token(closing)
        given = self._layout.given(call)
        comma = "" if last.string in "(," else ","
        if (
            given
            and self._layout.starts_a_line(start := self._layout.extent(given[-1])[0])
            and last.line != closing.line
        ):
            line_start = closing.startpos - closing.start[1]
            self._change(self._layout.span(call), last.endpos, last.endpos, comma)
            self._change(
                self._layout.span(call),
                line_start,
                line_start,
                f"{self._layout.margin(start)}{name}={value},\n",
            )
        else:
            gap = " " if given else ""
            self._change(self._layout.span(call), last.endpos, last.endpos, f"{comma}{gap}{name}={value}")
        return None

    def drop_option(self, call: Call, name: str) -> None:
        """Take out a keyword argument, with its comma."""
        keyword = next(each for each in call.node.keywords if each.arg == name)
        start, end = self._layout.extent(keyword)
        text = self.file.text
        if after := re.match(r"[ \t]*,[ \t]*", text[end:]):
            end += after.end()
        elif before := re.search(r",[ \t]*\Z", text[:start]):
            start = before.start()
        if self._layout.starts_a_line(start) and text[end : end + 1] == "\n":
            start, end = text.rfind("\n", 0, start) + 1, end + 1
        self._change(self._layout.span(call), start, end, "")

    def wrap(self, calls: Sequence[Call], helper: str, *options: str) -> None:
        """Hand calls that follow one another to a helper, as in `.pipe(helper, lambda piece: piece...)`."""
        for call in calls:
            check_repeatable(call)
        *earlier, last = calls
        moved = ""
        while earlier and earlier[0].chained() is None:  # It is in a statement of its own.
            call = earlier.pop(0)
            for argument in self._layout.given(call):
                check_movable(argument, call, last)
            moved += f".{self.call_text(call)}"
            self.remove(call)
        first = earlier[0] if earlier else last
        start, end = self._layout.span(first)[0], self._layout.span(last)[1]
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
        start = self._layout.span(beside)[0]
        line = f"{method}({', '.join(arguments)})"
        if "\n" not in line and start - self.file.text.rfind("\n", 0, start) + len(line) <= _WIDTH:
            return line
        margin = self._layout.margin(start)
        has_long_string = '"""' in line or "'''" in line or "\\\n" in line
        deeper = (each if has_long_string else each.replace("\n", f"\n{_TAB}") for each in arguments)
        return "".join([f"{method}(\n", *(f"{margin}{_TAB}{each},\n" for each in deeper), f"{margin})"])

    def insert_statements(self, before: ast.stmt, text: str) -> None:
        """Add lines above a statement, and above the comments that lead up to it."""
        start = self._layout.extent(before)[0]
        if not self._layout.starts_a_line(start) or self.text(before).startswith("elif"):
            raise CannotEditError
        at = self.file.text.rfind("\n", 0, start) + 1
        if before is not self.file.tree.body[0]:
            comments = re.search(r"(?:^[ \t]*#.*\n)*\Z", self.file.text[:at], re.MULTILINE)
            block = self.file.block_of(before)
            earliest = self._layout.extent(block[block.index(before) - 1])[1] if before is not block[0] else 0
            at = comments.start() if comments and comments.start() > earliest else at
        self._change((at, at), at, at, indent(f"{text}\n", self._layout.margin(start)))

    def edits(self) -> list[Edit]:
        """Raises CannotEditError if the file would lose a comment, or no longer be Python."""
        name, text = self.file.name, self.file.text
        self._check(replace(text, _in_order(self._changes)))
        edits = [edit_at(name, text, *claim, self._take(*claim)) for claim in _merged(self._claims)]
        at = after_imports(self.file) if self._definitions else 0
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
