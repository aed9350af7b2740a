"""The text of the user's files: reading it as it was recorded, editing it, and writing it back."""

import difflib
import io
import linecache
import re
import sysconfig
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from planscope.analysis.findings.finding import Edit
from planscope.files import replacing
from planscope.recording.model import Recording
from planscope.recording.sources import text_digest

_MAX_BYTES = 5_000_000
_LINE_END = re.compile(r"\r\n|\r|\n")


def read_text(path: Path) -> str | None:
    """With `\\n` at the end of each line, however the file has them. None if it cannot be read as source."""
    try:
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            return None
        return unified(_decoded(path)[0])
    except (OSError, SyntaxError, ValueError, LookupError):
        return None


def unified(text: str) -> str:
    """With `\\n` at the end of each line."""
    return _LINE_END.sub("\n", text)


def _decoded(path: Path) -> tuple[str, str]:
    """The text with its own line ends, and its encoding. SQL is UTF-8, which is Python's default too."""
    content = path.read_bytes()
    encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    return content.decode(encoding), encoding


def source_texts(recordings: Iterable[Recording], *, from_disk: bool) -> dict[str, str]:
    """The text of the files that the recordings name, but for installed libraries.

    Unless it is to come from the disk, it is what this process has kept of the queries that it ran.
    """
    names = dict.fromkeys(name for recording in recordings for name in recording.file_digests)
    own = (name for name in names if not _is_installed(Path(name)))
    texts = {name: read_text(Path(name)) if from_disk else _kept_text(name) for name in own}
    return {name: text for name, text in texts.items() if text}


def _kept_text(name: str) -> str | None:
    is_read = len(linecache.cache.get(name, ())) > 1
    return unified("".join(linecache.getlines(name))) if is_read else None


def _is_installed(path: Path) -> bool:
    in_a_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_a_library or path.is_relative_to(sysconfig.get_path("stdlib"))


def has_changed(recording: Recording, name: str, text: str) -> bool:
    """Whether the text is another than that which the recorded query was written in."""
    return recording.file_digests.get(name) != text_digest(text)


def edit_at(file: str, text: str, start: int, end: int, new: str, *, is_definition: bool = False) -> Edit:
    """The edit that puts `new` in the place of `text[start:end]`."""

    def place(offset: int) -> tuple[int, int]:
        return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)

    (line, column), (end_line, end_column) = place(start), place(end)
    return Edit(
        file=file,
        line=line,
        column=column,
        end_line=end_line,
        end_column=end_column,
        text=new,
        is_definition=is_definition,
    )


def overlap(one: Edit, other: Edit) -> bool:
    """Whether they change the same text, so that only one of them can be made."""
    return one.file == other.file and one != other and one.start < other.end and other.start < one.end


def edited(text: str, edits: Sequence[Edit]) -> str:
    """The text after edits that do not overlap. New lines end as the text's first line does."""
    ends = list(_LINE_END.finditer(text))
    starts = [0, *(each.end() for each in ends)]
    distinct = sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end, not edit.is_definition))
    parts, position = [], 0
    for edit, following in zip(distinct, [*distinct[1:], None], strict=True) if distinct else ():
        new, start = edit.text, starts[edit.line - 1] + edit.column - 1
        if edit.is_definition and new.startswith("\n") and not (following and following.is_definition):
            blank = re.match(r"\n{0,2}", unified(text[start : start + 4]))
            new += "\n" * (2 - (blank.end() if blank else 0))  # Two empty lines follow a function.
        parts += [text[position:start], new.replace("\n", ends[0][0] if ends else "\n")]
        position = starts[edit.end_line - 1] + edit.end_column - 1
    return "".join([*parts, text[position:]])


def diff_lines(name: str, before: str, after: str, context: int = 3) -> Iterator[str]:
    """A unified diff, each line without its end."""
    old, new = (text.removesuffix("\n").split("\n") for text in (before, after))
    return difflib.unified_diff(old, new, name, name, lineterm="", n=context)


def write_edits(edits: Sequence[Edit], expected: dict[str, str]) -> None:
    """Change the files, if each still has its `expected` text. Raises OSError, and then changes none.

    A file keeps its encoding, line ends and permissions, and a link keeps pointing at it.
    """
    with ExitStack() as drafts:
        for name in dict.fromkeys(edit.file for edit in edits):
            text, encoding = _decoded(Path(name))
            if unified(text) != expected[name]:
                raise OSError(f"{name} has changed since it was read.")
            with Path(name).open("r+b"):  # A rename would replace a file that may not be written.
                content = edited(text, [edit for edit in edits if edit.file == name]).encode(encoding)
            drafts.enter_context(replacing(name)).write_bytes(content)
