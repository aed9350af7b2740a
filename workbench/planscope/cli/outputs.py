"""What commands write. A file's ending chooses its format."""

import os
import shlex
from collections.abc import Callable, Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet
from rich.console import Console, RenderableType

from planscope.analysis.alike import FoldedPlan
from planscope.cli.exits import fail
from planscope.files import replacing
from planscope.render.graphviz.dot import plan_dot
from planscope.render.graphviz.images import draw
from plantext import printable

PLAN_FORMATS: dict[str, Callable[[FoldedPlan, str], bytes]] = {
    ".dot": lambda _, dot: dot.encode(),
    ".svg": lambda drawn, dot: draw(drawn, dot, "svg"),
    ".png": lambda drawn, dot: draw(drawn, dot, "png"),
}

RESULT_FORMATS: dict[str, Callable[[pa.Table, str], None]] = {
    ".parquet": pyarrow.parquet.write_table,
    ".csv": pyarrow.csv.write_csv,
    ".arrow": pyarrow.feather.write_feather,
}


def show(text: RenderableType, *, to_stderr: bool = False) -> None:
    """Print rich text. A file or a pipe has no width, so nothing is cut or wrapped to fit one."""
    console = Console(stderr=to_stderr)
    if not console.is_terminal:
        console.width = 400
    console.print(text)


def for_a_shell(path: Path) -> str:
    """The path as it is to be typed in a command that is suggested."""
    return printable(shlex.quote(str(path)))


def ending_of(path: Path, endings: Collection[str]) -> str | None:
    return next((ending for ending in endings if "".join(path.suffixes).lower().endswith(ending)), None)


def check_target(path: Path | None, endings: Collection[str]) -> None:
    """Refuse a file that could not be written, before the work and not after it."""
    if path is None:
        return
    if ending_of(path, endings) is None:
        problem = f"its name must end in {' or '.join(endings)}"
    elif path.is_dir():
        problem = "it is a folder"
    elif not path.parent.is_dir():
        problem = f"there is no folder {path.parent}"
    elif not os.access(path.parent, os.W_OK):
        problem = "its folder is read-only"
    else:
        return
    fail(printable(f"Cannot write {path}: {problem}."))


def write_plan(drawn: FoldedPlan, path: Path, *, metrics: bool, phase_index: int | None = None) -> None:
    dot = plan_dot(drawn, metrics=metrics, phase=phase_index)
    write_bytes(PLAN_FORMATS[path.suffix.lower()](drawn, dot), path)


def write_bytes(content: bytes, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_result(table: pa.Table, path: Path) -> None:
    try:
        with replacing(path) as draft:
            RESULT_FORMATS[path.suffix.lower()](table, str(draft))
    except pa.ArrowException as error:
        fail(printable(f"Cannot write {path}: {error}."))
