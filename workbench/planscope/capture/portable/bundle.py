"""Packing the recorder file out of the modules that `planscope record` itself runs."""

import io
import zipfile
from pathlib import Path, PurePosixPath

from morselflow import machine

_PLANSCOPE = Path(__file__).parents[2]
_MORSELFLOW = Path(machine.__file__).parent
_MODULES = {
    _PLANSCOPE: (
        "capture/portable/*.py",
        "capture/tap/*.py",
        "capture/tap/startup/*.py",
        "capture/resident.py",
        "capture/script/launching.py",
        *(f"capture/polars/{name}.py" for name in ("echo", "log", "pipe", "stream", "blame/sizes")),
    ),
    _MORSELFLOW: ("exceptions.py", "machine.py", "sizes.py", "source.py", "traversal.py"),
}
_MAIN = """\
import sys

if sys.version_info < (3, 10):
    sys.exit("Error: This recorder needs Python 3.10 or later. Start it with the job's own Python.")

from planscope.capture.portable.command import main

main()
"""


def recorder_file() -> bytes:
    """A zip application. The same planscope always gives the same bytes."""
    files = {"__main__.py": _MAIN.encode()}
    for package, patterns in _MODULES.items():
        for path in (path for pattern in patterns for path in package.glob(pattern)):
            files[path.relative_to(package.parent).as_posix()] = path.read_bytes()
    for folder in {folder for name in files for folder in PurePosixPath(name).parents[:-1]}:
        files.setdefault(f"{folder}/__init__.py", b"")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()
