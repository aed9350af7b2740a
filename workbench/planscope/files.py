"""Writing a file so that a failure leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft to write beside `path`, which takes its place if the block succeeds."""
    target = Path(path)
    if target.exists() and not target.is_file():
        # A device or a pipe, such as /dev/stdout, must not be replaced.
        yield target
        return
    target = target.resolve()
    draft = target.with_name(f".planscope-{secrets.token_hex(6)}.draft")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
