"""The viewer's code and styles as text, so that a host needs no route or file to show it."""

import json
import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent
_INDENTATION = re.compile(r"^\s+", re.MULTILINE)
_COMMENT_LINES = re.compile(r"^(?://[^\n]*|/\*(?:[^*]|\*(?!/))*\*/)\n", re.MULTILINE)


@cache
def viewer_script(*, is_compact: bool = False) -> str:
    """The start of a JavaScript module, after which `createViewer` is defined."""
    files = _viewer_files(".js")
    if is_compact:
        files = {path: compact(text) for path, text in files.items()}
    sources = for_script(json.dumps(files))
    return f'{read("loader.js")}\nconst {{ createViewer }} = await load({sources}, "viewer.js");\n'


@cache
def stylesheet() -> str:
    """All the viewer's styles. Those in a subfolder come later, and so win a tie."""
    return "\n".join(_viewer_files(".css").values())


def compact(code: str) -> str:
    """JavaScript or CSS without its indentation, and without the comments that have lines of their own."""
    return _COMMENT_LINES.sub("", _INDENTATION.sub("", code))


def read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def for_script(json_text: str) -> str:
    """The same JSON, with nothing that could end a script element."""
    return json_text.replace("<", "\\u003c")


def _viewer_files(ending: str) -> dict[str, str]:
    """The text of each file, by its path from the viewer's folder. A folder comes before its subfolders."""
    viewer = _FOLDER / "viewer"
    paths = sorted(viewer.rglob(f"*{ending}"), key=lambda path: (path.parent.parts, path.name))
    return {path.relative_to(viewer).as_posix(): path.read_text("utf-8") for path in paths}
