"""Setting the tap up in a script's process, before the script's first line."""

from __future__ import annotations

import faulthandler
import importlib
import os
import signal
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from .auditing import audit_polars, auditors, borrowed_auditor
from .eager import report_eager_calls
from .hooks import attach
from .importing import on_import
from .wire import Sender

WHERE_ARE_YOU = signal.SIGURG
"""On this signal the script prints its stack. Programs seldom use it, and it is harmless if unhandled."""


def start(
    pipe: int, dot_file: str, descriptors: Sequence[int], extras: Sequence[str], packages: dict[str, str]
) -> None:
    """`descriptors` are all that the recorder has handed down. `extras` were asked for, such as `digest`.

    `packages` are those that the recorder lends to an audit.
    """
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    parent = os.getppid()
    sender = Sender(pipe, is_heard=lambda: os.getppid() == parent)
    undo = ExitStack()

    def tap_polars() -> None:
        undo.enter_context(attach(sender, Path(dot_file)))
        report_eager_calls(undo, sender)
        if "audit" in extras:
            auditors[sender] = borrowed_auditor(packages)
            audit_polars(undo)
        if "digest" in extras:
            importlib.import_module(".digests.hooks", __package__).digest_results(undo, sender)
        if "morselflow" in extras:
            importlib.import_module("morselflow")  # First, so that its queries are tapped.
            importlib.import_module("planscope.adapter.script").run_on_morselflow(undo)

    def tap_morselflow() -> None:
        # The two packages are installed together.
        importlib.import_module("planscope.capture.script.engine_hook").attach(sender, undo, extras)
        if "audit" in extras:  # That hook asks its own copy of this package.
            importlib.import_module("planscope.capture.tap.auditing").auditors[sender] = borrowed_auditor({})

    on_import(undo, "polars", tap_polars)
    on_import(undo, "morselflow", tap_morselflow)
    os.register_at_fork(after_in_child=sender.mute)
    os.register_at_fork(after_in_child=undo.close)
    faulthandler.register(WHERE_ARE_YOU, 2, all_threads=True)
    sender.send("hello", pid=os.getpid())
