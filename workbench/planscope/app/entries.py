"""The kinds of entry in the page's list: gallery queries, the user's queries, lessons and saved runs."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePath

import planscope_gallery
from planscope.app.folders import RunFolder
from planscope.capture.opening import load, parse
from planscope.lessons.folder import built_in_lessons, lessons_at
from planscope.lessons.lesson import ENDINGS, Lesson
from planscope.lessons.reading import read_lesson
from planscope.queries.query_file import SUFFIXES, QueryFile, from_bytes, from_gallery
from planscope.recording.model import Recording
from planscope.recording.reading import RecordingError
from planscope.render.html.view import View, view_of
from plantext import printable

OPENING_EXAMPLE = "examples/three_colours"

_NEW_QUERY = """\
import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = orders.group_by("o_orderstatus").len()
"""

_NEW_SQL = """\
-- Add your own files under Tables.
-- Until then, the tables are TPC-H's.

SELECT o_orderstatus, count(*) AS orders
FROM orders
GROUP BY o_orderstatus
"""
NEW_QUERY = QueryFile(name="New query", file="query.py", text=_NEW_QUERY)
NEW_SQL = QueryFile(name="New SQL query", file="query.sql", text=_NEW_SQL, reads_tpch=True)


@dataclass(frozen=True)
class GalleryQuery:
    """A query from the gallery. It is trusted, so it runs as soon as it is picked."""

    file: QueryFile

    @property
    def label(self) -> str:
        return _gallery_label(self.file.name)


@dataclass(frozen=True)
class OwnQuery:
    """A query that was typed or opened. It is not trusted, so it runs only when the user says so."""

    file: QueryFile

    @property
    def label(self) -> str:
        return self.file.name


@dataclass(frozen=True)
class LessonQuery:
    """A lesson. It runs as soon as it is picked only if it comes from the gallery."""

    lesson: Lesson
    is_ours: bool = False

    @property
    def file(self) -> QueryFile:
        return self.lesson.query

    @property
    def label(self) -> str:
        return printable(f"lessons/{self.lesson.name} · {self.lesson.title}")


@dataclass(frozen=True)
class SavedRun:
    """A recording or a DOT file. It has no query, so it cannot run."""

    label: str
    view: View | None = None
    path: Path | None = None
    """Where to read it from when it is first picked, if there is no view."""
    dot: tuple[bytes, str] | None = None
    """The content and the name of its DOT file, to which a log can be added."""


Entry = GalleryQuery | OwnQuery | LessonQuery | SavedRun

Opening = Entry | RunFolder | Path | None
"""What a new tab opens on. Lessons are given by their path, so that a reload brings a teacher's edits."""


def is_ours(entry: Entry) -> bool:
    """Whether the entry comes from the gallery, and so may run unasked."""
    return isinstance(entry, GalleryQuery) or (isinstance(entry, LessonQuery) and entry.is_ours)


def address_of(entry: Entry) -> dict[str, str] | None:
    """What the URL calls an entry. One that was uploaded or typed has no name that a new tab would know."""
    if isinstance(entry, LessonQuery):
        return {"lesson": entry.lesson.name} if entry.is_ours or entry.file.folder else None
    return {"query": entry.file.name} if isinstance(entry, GalleryQuery) else None


def own_lessons(path: Path) -> list[Entry]:
    return [LessonQuery(lesson) for lesson in lessons_at(path)]


def saved_run(recording: Recording, file_name: str) -> SavedRun:
    label = printable(file_name)
    named = recording.model_copy(update={"name": recording.name or label})
    return SavedRun(label, view_of(named))


def run_at(path: Path, log: Path | None = None) -> SavedRun:
    """The entry for a recording or a DOT file on this machine. Raises RecordingError and OSError."""
    return replace(saved_run(load(path, log=log), path.name), dot=dot_at(path))


def dot_at(path: Path | None) -> tuple[bytes, str] | None:
    """The content and the name of a file, if it is a plan and no recording."""
    return (path.read_bytes(), path.name) if path and path.suffix.lower() != ".json" else None


def uploaded(file_name: str, content: bytes, showing: Entry) -> Entry:
    """The entry for an uploaded file. A log is added to the plan that is `showing`."""
    if PurePath(file_name).suffix.lower() in (".log", ".txt"):
        dot = (showing.dot or dot_at(showing.path)) if isinstance(showing, SavedRun) else None
        if dot is None:
            raise RecordingError(
                f"{printable(file_name)} is taken for a log. Open its plan's DOT file first."
            )
        recording = parse(*dot, (content, file_name))
        return replace(saved_run(recording, f"{dot[1]} with {file_name}"), dot=dot)
    if PurePath(file_name).suffix.lower() in ENDINGS:
        return LessonQuery(read_lesson(content, file_name))
    if PurePath(file_name).suffix.lower() in SUFFIXES:
        return OwnQuery(from_bytes(content, file_name))
    run = saved_run(parse(content, file_name), file_name)
    return run if PurePath(file_name).suffix.lower() == ".json" else replace(run, dot=(content, file_name))


def built_in() -> list[Entry]:
    """Queries to write in, the gallery with the opening example first, and the lessons."""
    names = sorted(planscope_gallery.names(), key=lambda name: name != OPENING_EXAMPLE)
    names += planscope_gallery.sql_names()
    lessons = (LessonQuery(lesson, is_ours=True) for lesson in built_in_lessons())
    return [
        OwnQuery(NEW_QUERY),
        OwnQuery(NEW_SQL),
        *(GalleryQuery(from_gallery(name)) for name in names),
        *lessons,
    ]


@cache
def _gallery_label(name: str) -> str:
    return f"{name} · {planscope_gallery.title(name)}"
