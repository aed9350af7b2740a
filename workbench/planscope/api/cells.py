"""Calling a notebook's cells what its user calls them: `In[3]`, and not `/tmp/ipykernel_81/2710.py`."""

import linecache
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from planscope.recording.model import Recording
from planscope.recording.part import Part


def name_cells(recording: Recording) -> None:
    """Rename the files of a recording that are cells of the IPython in this process, if there is one."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return

    @cache
    def name_of(file: str) -> str:
        if (label := shell.compile.format_code_name(file)) is None:
            return file
        name: str = label[1]
        lines = linecache.getlines(file)
        linecache.cache[name] = (sum(map(len, lines)), None, lines, name)  # Fixes read the code by this name.
        return name

    if (source := recording.source) and recording.name and name_of(source.file) != source.file:
        recording.name = f"{name_of(source.file)}:{source.line}"
    recording.file_digests = {name_of(file): digest for file, digest in recording.file_digests.items()}
    places = [recording.source, recording.outcome, recording.steps, recording.nodes, recording.code]
    _rename([*places, recording.ignores], name_of)


def _rename(parts: list[Any], name_of: Callable[[str], str]) -> None:
    while parts:
        part = parts.pop()
        if isinstance(part, list):
            parts += part
        elif isinstance(part, Part):
            fields = vars(part)
            if "line" in fields and isinstance(fields.get("file"), str):
                fields["file"] = name_of(fields["file"])
            parts += fields.values()
