"""What the page's list can hold."""

from dataclasses import dataclass
from functools import cache
from pathlib import PurePath

import planscope_gallery
from morselflow.text import printable
from planscope.queries.query_file import QueryFile, from_bytes, from_gallery
from planscope.recording.model import Recording
from planscope.recording.reading import parse
from planscope.render.view import View, view_of

OPENING_EXAMPLE = "examples/three_colours"

_NEW_QUERY = """\
import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = orders.group_by("o_orderstatus").len()
"""


@dataclass(frozen=True)
class GalleryQuery:
    """Ours, so it runs as soon as it is picked."""

    file: QueryFile

    @property
    def label(self) -> str:
        return _gallery_label(self.file.name)


@dataclass(frozen=True)
class OwnQuery:
    """Anyone's, so it runs only when the user says so."""

    file: QueryFile

    @property
    def label(self) -> str:
        return self.file.name


@dataclass(frozen=True)
class SavedRun:
    label: str
    view: View


Document = GalleryQuery | OwnQuery | SavedRun


def saved_run(recording: Recording, file_name: str) -> SavedRun:
    label = printable(file_name)
    named = recording.model_copy(update={"name": recording.name or label})
    return SavedRun(label, view_of(named))


def uploaded(file_name: str, content: bytes) -> Document:
    if PurePath(file_name).suffix.lower() == ".py":
        return OwnQuery(from_bytes(content, file_name))
    return saved_run(parse(content, file_name), file_name)


def built_in() -> list[Document]:
    """A query to write in, and the gallery with the opening example first."""
    names = sorted(planscope_gallery.names(), key=lambda name: name != OPENING_EXAMPLE)
    new = OwnQuery(QueryFile(name="New query", file="query.py", text=_NEW_QUERY))
    return [new, *(GalleryQuery(from_gallery(name)) for name in names)]


@cache
def _gallery_label(name: str) -> str:
    return f"{name} · {planscope_gallery.title(name)}"
