"""The text of a query, from the gallery or from a file. Reading it runs nothing."""

from importlib.util import decode_source
from pathlib import Path

from pydantic import BaseModel

import planscope_gallery
from morselflow.text import did_you_mean, printable

MAX_BYTES = 1_000_000


class UnreadableQueryError(ValueError):
    """There is no such query, or its file is not Python source."""


class QueryFile(BaseModel):
    name: str
    """What the query is called: its name in the gallery, or its file's."""
    file: str
    """What error messages and nodes' source lines call its file."""
    text: str
    folder: Path | None = None
    """Where the file lies, if it lies on this disk. The query may import modules from there."""


def from_gallery(name: str) -> QueryFile:
    return QueryFile(name=name, file=f"{name}.py", text=planscope_gallery.source(name))


def from_bytes(content: bytes, file: str, folder: Path | None = None) -> QueryFile:
    """Decode a file as Python itself would."""
    file = printable(file)
    if len(content) > MAX_BYTES:
        raise UnreadableQueryError(f"{file} is larger than {MAX_BYTES // 10**6} MB, the limit for a query.")
    try:
        text = decode_source(content)
    except (SyntaxError, UnicodeDecodeError, LookupError) as error:
        raise UnreadableQueryError(f"{file} is not Python source ({error}). Save it as UTF-8.") from None
    return QueryFile(name=Path(file).name, file=file, text=text, folder=folder)


def find_query(given: str) -> QueryFile:
    """The query that a command's argument means: a name in the gallery, or a `.py` file."""
    names = planscope_gallery.names()
    if given in names:
        return from_gallery(given)
    path = Path(given)
    if path.suffix.lower() == ".py":
        with path.open("rb") as file:
            return from_bytes(file.read(MAX_BYTES + 1), given, path.resolve().parent)
    raise UnreadableQueryError(
        f"{printable(given)} is neither a .py file nor a name in the gallery, such as tpch/q03."
        + ("" if path.exists() else did_you_mean(given, names))
    )
