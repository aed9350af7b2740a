"""A lesson, once its file has been read. The format is described in docs/teaching.md."""

from dataclasses import dataclass, field
from pathlib import PurePath

from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile
from plantext import printable

ENDINGS = (".md", ".markdown")

Value = int | str | list[str] | set[str]
"""What a claim is held against. A set holds the ids of nodes."""


def is_lesson_name(file: PurePath) -> bool:
    """Editors and archives leave files that start with a dot or a tilde. An underscore marks a draft."""
    is_other = file.name.startswith((".", "~", "_")) or file.stem.lower() == "readme"
    return file.suffix.lower() in ENDINGS and not is_other


def located(file: str, line: int | None, problem: str) -> str:
    """A problem as one line of a message, with its file and line in front."""
    return printable(f"{file}, line {line}: {problem}" if line else f"{file}: {problem}")


class LessonError(ValueError):
    """A lesson, or a folder of them, cannot be read. Each line of the message is one mistake."""


class ParseError(Exception):
    """A mistake at one line of a lesson. `read_lesson` adds the file's name, and raises LessonError."""

    def __init__(self, line: int | None, problem: str) -> None:
        super().__init__(problem)
        self.line = line


class NoValueError(Exception):
    """The run has nothing by the name that a claim uses. The message can stand where the figure would."""


@dataclass(frozen=True)
class Claim:
    line: int
    subject: str
    """A node, a pipe or a result. It is empty for the run itself."""
    figure: str
    relation: str
    value: str

    def __str__(self) -> str:
        statement = f"{self.figure} {self.relation} {self.value}"
        return f"{self.subject}: {statement}" if self.subject else statement


@dataclass
class Section:
    heading: str
    line: int
    html: str = ""
    claims: list[Claim] = field(default_factory=list)
    phases: range | None = None
    """The indexes of the phases that it is tied to."""
    is_end: bool = False


@dataclass(frozen=True)
class Question:
    html: str
    answer: str | None


@dataclass(frozen=True)
class Lesson:
    name: str
    """Its file's name, without the ending. URLs go by it."""
    file: str
    """What messages call its file."""
    title: str
    byline: str
    summary: str
    """Its first paragraph, as plain text."""
    query: QueryFile
    query_line: int
    """The line of the lesson's file on which the query starts."""
    options: Options
    opens_on_overview: bool
    """Whether the introduction goes with the overview, and not with the first phase."""
    introduction: Section
    """It has all claims about the whole run, those of the questions and the closing sections too."""
    steps: list[Section]
    questions: list[Question]
    closing: str
    warnings: list[str]
    """What may not work as its author meant, although the lesson can be used."""
