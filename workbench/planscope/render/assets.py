"""The viewer's code and styles as text, so that a host needs no route or file to show it."""

import re
from base64 import b64encode
from functools import cache
from importlib.resources import files

_FOLDER = files(__package__) / "viewer"
_IMPORT = re.compile(r'from "\./([\w-]+\.js)"')


@cache
def module_url(name: str = "viewer.js") -> str:
    """A `data:` URL to import the module from. The modules that it imports are inside it, in the same way."""
    code = _IMPORT.sub(lambda match: f'from "{module_url(match[1])}"', (_FOLDER / name).read_text("utf-8"))
    named = f"{code}//# sourceURL=planscope/{name}\n"
    return f"data:text/javascript;base64,{b64encode(named.encode()).decode()}"


@cache
def stylesheet() -> str:
    sheets = sorted(file.name for file in _FOLDER.iterdir() if file.name.endswith(".css"))
    return "\n".join((_FOLDER / name).read_text("utf-8") for name in sheets)
