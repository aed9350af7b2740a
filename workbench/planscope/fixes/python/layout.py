"""Where calls stand in a file's text, and how their lines are laid out."""

import ast

from planscope.fixes.python.chains import Call
from planscope.fixes.python.project import PythonFile


class CannotEditError(Exception):
    """The code is written in a way that the edit would break."""


class Layout:
    """Answers in offsets into one file's text."""

    def __init__(self, file: PythonFile) -> None:
        self.file = file

    def extent(self, node: ast.AST) -> tuple[int, int]:
        """Where a node starts and ends in the text."""
        if node not in self.file.parents or any(
            isinstance(each, ast.JoinedStr) for each in self.file.ancestors(node)
        ):
            raise CannotEditError
        return self.file.tokens.get_text_range(node, padded=False)

    def span(self, call: Call) -> tuple[int, int]:
        """From the dot before the method's name to the closing bracket."""
        name = self.file.tokens.get_token_from_offset(self.extent(call.attribute)[1] - 1)
        return self.file.tokens.prev_token(name).startpos, self.extent(call.node)[1]

    def given(self, call: Call) -> list[ast.AST]:
        """The call's arguments, in the order in which they are written."""
        return sorted([*call.node.args, *call.node.keywords], key=lambda each: self.extent(each)[0])

    def has_bare_generator(self, call: Call) -> bool:
        """As in `f(x for x in xs)`, which can take no second argument."""
        return any(
            isinstance(each, ast.GeneratorExp) and each.end_col_offset == call.node.end_col_offset
            for each in call.node.args
        )

    def margin(self, offset: int) -> str:
        """The indentation of the line that the offset is in."""
        line = self.file.text[self.file.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    def starts_a_line(self, offset: int) -> bool:
        """Whether only indentation comes before the offset."""
        return not self.file.text[self.file.text.rfind("\n", 0, offset) + 1 : offset].strip()

    def separator(self, call: Call) -> str:
        """What stands between two calls of its chain: a line break if it starts a line within brackets."""
        start = self.span(call)[0]
        is_continued = self.file.text[:start].rstrip().endswith("\\")
        return f"\n{self.margin(start)}" if self.starts_a_line(start) and not is_continued else ""
