"""Finding lessons: the gallery's, or those in a teacher's folder."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from planscope.lessons.lesson import ENDINGS, Lesson, LessonError, is_lesson_name, located
from planscope.lessons.reading import MAX_BYTES, read_lesson


@cache
def built_in_lessons() -> tuple[Lesson, ...]:
    entries = sorted((files("planscope_gallery") / "lessons").iterdir(), key=lambda entry: entry.name)
    return tuple(
        read_lesson(entry.read_bytes(), entry.name) for entry in entries if entry.name.endswith(".md")
    )


def lessons_at(path: Path) -> list[Lesson]:
    """The lessons in a folder, in the order of their names, or the one in a file. Raises LessonError."""
    lessons: dict[str, Lesson] = {}
    mistakes = []
    for file in _files(path):
        try:
            with file.open("rb") as opened:
                lesson = read_lesson(opened.read(MAX_BYTES + 1), str(file), file.parent.resolve())
        except OSError as error:
            mistakes.append(located(str(file), None, f"{error.strerror}."))
        except LessonError as error:
            mistakes.append(str(error))
        else:
            # Some disks take names that differ only in case for one.
            if (duplicate := lessons.setdefault(lesson.name.casefold(), lesson)) is not lesson:
                mistakes.append(
                    located(lesson.file, None, f"it has the same name as {duplicate.file}. Rename one.")
                )
    if mistakes:
        raise LessonError("\n".join(mistakes))
    return list(lessons.values())


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise LessonError(located(str(path), None, "there is no such folder or file."))
    if not path.is_dir():
        if path.suffix.lower() not in ENDINGS:
            raise LessonError(located(str(path), None, "a lesson's name ends in .md."))
        return [path]
    found = [file for file in path.iterdir() if is_lesson_name(file) and not file.is_dir()]
    if not found:
        raise LessonError(
            located(str(path), None, "the folder holds no lessons. Each is a file that ends in .md.")
        )
    return sorted(found, key=_reading_order)


def _reading_order(file: Path) -> list[str]:
    """A sort key that puts 2 before 10."""
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", file.name.casefold())]
