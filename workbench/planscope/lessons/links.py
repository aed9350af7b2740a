"""Where a lesson's links and images lead. A file beside the lesson is taken into the page."""

import base64
from dataclasses import dataclass, field
from html import escape
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from planscope.lessons.lesson import ParseError, is_lesson_name

MAX_FILE_MEGABYTES = 2

_IMAGE_TYPES = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
    ".svg": "svg+xml",
}
_NEW_TAB = {"target": "_blank", "rel": "noreferrer"}


def link_to(lesson: str, words: str) -> str:
    """The HTML of a link to the lesson of that name."""
    attributes = " ".join(f'{name}="{escape(value)}"' for name, value in _to_lesson(lesson).items())
    return f"<a {attributes}>{escape(words)}</a>"


@dataclass
class Links:
    """Follows the links and images of one lesson, and notes the links that lead nowhere."""

    folder: Path | None
    """Where the lesson lies, if it lies on this disk."""
    broken: list[tuple[int, str]] = field(default_factory=list)
    """A line and a problem for each."""

    def attributes_of(self, href: str, line: int) -> dict[str, str]:
        """What a link needs in order to work, on the page and on a site. Raises ParseError."""
        target = urlsplit(href)
        is_on_a_disk = target.scheme == "file" or len(target.scheme) == 1  # As in C:\data.
        if (target.scheme or target.netloc) and not is_on_a_disk:
            return _NEW_TAB
        path = PurePosixPath(unquote(target.path).replace("\\", "/"))
        if path.suffix.lower() == ".md" and self.folder and not (self.folder / path).is_file():
            raise ParseError(line, f"there is a link to {path}, but no such file beside this one.")
        if lesson := self._lesson_at(path):
            return _to_lesson(lesson)
        if not target.path:
            problem = "is a place in a page, and a lesson shows one phase at a time"
        elif is_on_a_disk or (self.folder and (path.is_absolute() or ".." in path.parts)):
            problem = "is outside the lesson's folder, so it is not passed on. Move it there"
        elif not (problem := self._why_not_taken(str(path))):
            return {"href": self._data_url(str(path), "application/octet-stream"), "download": path.name}
        self.broken.append((line, f"a link leads nowhere: {unquote(href)} {problem}."))
        return _NEW_TAB

    def image(self, source: str, line: int) -> str:
        """An image as a data URL. Raises ParseError."""
        if source.startswith("data:"):
            return source
        name = unquote(source).replace("\\", "/")
        kind = _IMAGE_TYPES.get(PurePosixPath(name).suffix.lower())
        if "//" in name:
            problem = "is on the web, and a lesson must work offline. Save it beside the lesson"
        elif kind is None:
            problem = f"must end in one of {', '.join(_IMAGE_TYPES)}"
        elif not (problem := self._why_not_taken(name)):
            return self._data_url(name, f"image/{kind}")
        raise ParseError(line, f"the image {name} {problem}.")

    def _lesson_at(self, path: PurePosixPath) -> str | None:
        """The name of the lesson that a path means: its file, or its page on the site."""
        file = path.with_suffix(".md") if path.suffix.lower() == ".html" else path
        if not is_lesson_name(file):
            return None
        if self.folder is None:
            return file.stem
        found = self.folder / file
        return file.stem if found.is_file() and found.parent.samefile(self.folder) else None

    def _why_not_taken(self, name: str) -> str:
        """Why a file cannot be taken into the page, or nothing if it can."""
        if self.folder is None:
            return "did not come with the file. Open its folder, with `planscope ui FOLDER`"
        if not (self.folder / name).is_file():
            return "is not there. Its path starts at the lesson's folder"
        if (self.folder / name).stat().st_size > MAX_FILE_MEGABYTES * 10**6:
            return f"is larger than {MAX_FILE_MEGABYTES} MB"
        return ""

    def _data_url(self, name: str, media_type: str) -> str:
        assert self.folder is not None
        return f"data:{media_type};base64,{base64.b64encode((self.folder / name).read_bytes()).decode()}"


def _to_lesson(name: str) -> dict[str, str]:
    """The first is for a site, and the second for the page, where a lesson is no file."""
    return {"href": f"{quote(name)}.html", "data-lesson-link": name}
