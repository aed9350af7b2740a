"""Tapping this process for the length of a block, as `planscope record` taps a script's."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from planscope.capture.gauge import ResidentGauge
from planscope.capture.polars.entry import Entry
from planscope.capture.polars.in_process import TAP_LOCK
from planscope.capture.polars.listener import Listener
from planscope.capture.script import engine_hook
from planscope.capture.tap.auditing import Auditor, audit_polars, auditors
from planscope.capture.tap.hooks import attach
from planscope.capture.tap.importing import on_import
from planscope.recording.model import Outcome, Recording


class ProcessTap:
    """Hears the queries of both engines until it is closed. Blocks that overlap share one."""

    current: "ProcessTap | None" = None

    def __init__(self) -> None:
        self.users = 0
        self._auditing_users = 0
        self._can_audit = False
        gauge = ResidentGauge(os.getpid())
        self._listener = listener = Listener(lambda _: gauge.read())
        self._made: dict[Entry, Recording] = {}
        self._given: list[tuple[int, Recording]] = []
        self._undo = undo = ExitStack()
        undo.callback(gauge.close)
        undo.callback(listener.stop, Outcome(status="incomplete", message="It ran on after the watch."))
        engine_hook.attach(listener.sender, undo)

        def tap_polars() -> None:
            undo.enter_context(attach(listener.sender, listener.dot_file))

        on_import(undo, "polars", tap_polars)

    def close(self) -> None:
        """Put everything back. The recordings can still be asked for."""
        self._undo.close()

    @contextmanager
    def auditing(self, auditor: Auditor) -> Iterator[None]:
        """Audit each query that runs in the block."""
        with TAP_LOCK:
            if not self._can_audit:
                self._can_audit = True
                on_import(self._undo, "polars", lambda: audit_polars(self._undo))
            self._auditing_users += 1
            auditors[self._listener.sender] = auditor
        try:
            yield
        finally:
            with TAP_LOCK:
                self._auditing_users -= 1
                if not self._auditing_users:
                    del auditors[self._listener.sender]

    def mute(self) -> None:
        """Hear nothing more."""
        self._listener.sender.mute()

    def add(self, started_ns: int, recording: Recording) -> None:
        """Take in a recording that was made in another way."""
        self._given.append((started_ns, recording))

    def recordings(self, since_ns: int, until_ns: int | None) -> list[Recording]:
        """Of the finished queries that started between these times, by the monotonic clock."""

        def is_asked_for(started_ns: int) -> bool:
            return since_ns <= started_ns and (until_ns is None or started_ns <= until_ns)

        self._listener.catch_up()
        found = [pair for pair in self._given if is_asked_for(pair[0])]
        for entry in list(self._listener.session.entries):
            if entry.is_settled and entry.has_recording and is_asked_for(entry.started_ns):
                if entry not in self._made:
                    self._made[entry] = entry.recording()
                    self._made[entry].name = entry.place
                    entry.forget_details()
                found.append((entry.started_ns, self._made[entry]))
        return [recording for _, recording in sorted(found, key=lambda pair: pair[0])]


@contextmanager
def tapping() -> Iterator[ProcessTap]:
    """The process's tap, which is set if no other block has set it."""
    with TAP_LOCK:
        tap = ProcessTap.current = ProcessTap.current or ProcessTap()
        tap.users += 1
    try:
        yield tap
    finally:
        with TAP_LOCK:
            tap.users -= 1
            if not tap.users:
                ProcessTap.current = None
                tap.close()


def is_auditing() -> bool:
    """Whether a block that audits its queries is open."""
    return ProcessTap.current is not None and ProcessTap.current._auditing_users > 0


@contextmanager
def shown_to_the_watch() -> Iterator[list[Recording]]:
    """Around a run with a recorder of its own. A watch gets what is put into the list, or an error's."""
    tap, started_ns = ProcessTap.current, time.monotonic_ns()
    recordings: list[Recording] = []
    try:
        yield recordings
    except BaseException as error:
        recordings += filter(None, [vars(error).get("recording")])
        raise
    finally:
        if tap and recordings:
            tap.add(started_ns, recordings[0])


def _mute_in_a_fork() -> None:
    if ProcessTap.current:
        ProcessTap.current.mute()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mute_in_a_fork)
