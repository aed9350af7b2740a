"""The recorder file's command line: `python recorder.pyz job.py -o runs`."""

import argparse
import mmap
import os
import shlex
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from morselflow import machine
from morselflow.exceptions import ConfigError
from morselflow.sizes import parse_size
from planscope.capture.polars.pipe import TapPipe
from planscope.capture.portable import WHAT_IT_HOLDS
from planscope.capture.portable.journal import Journal, Scribe
from planscope.capture.resident import Resident
from planscope.capture.script.launching import (
    passing_signals_on,
    script_name,
    standby_reader,
    start_tapped,
    usual_environment,
)

_CHECK_SECONDS = 0.01
_MEASURE_SECONDS = 0.2
_SWITCH_SECONDS = 0.0005  # Lines get their times when they are read, so other threads must give way.


def main() -> NoReturn:
    """Run the job, and end as it did."""
    parser = _parser()
    ours, theirs = _split(sys.argv[1:])
    options = parser.parse_args(ours)
    words = [options.script, *theirs] if options.script else theirs
    if os.name != "posix":
        parser.error("it needs Linux or macOS")
    if options.max_memory and _resident(os.getpid()) is None:
        parser.error("--max-memory needs Linux")
    if not (options.module or words):
        parser.error("name the script to run, or a module with -m")
    if not (options.module or Path(words[0]).exists()):
        parser.error(f"there is no file {words[0]!r}")
    command = [sys.executable, *(["-m", options.module] if options.module else ["--"]), *words]
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        journal = Journal(options.output, script_name(command))
    except OSError as error:
        parser.error(f"cannot write to the folder {str(options.output)!r}: {error.strerror}")

    code, scribe = _record(command, journal, options.max_memory, streaming=options.streaming)
    if remark := _remark(journal, scribe, options.output, code):
        with suppress(OSError):
            os.write(2, os.fsencode(f"planscope: {remark}\n"))
    _end_with(code)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage="python %(prog)s SCRIPT -o DIR [-- ARGS]",
        description="Run a script unchanged with this Python, and write a journal of its Polars queries. "
        "Open the folder with any planscope command, on any machine. Nothing is sent anywhere.",
        epilog=WHAT_IT_HOLDS,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("script", nargs="?", metavar="SCRIPT", help="a Python script; its own arguments go after --")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder for the journal")
    add("-m", "--module", help="run a module in place of a script")
    add("--streaming", action="store_true", help="make a plain collect() stream, as it does from Polars 2 on")
    add("--max-memory", type=_size, metavar="SIZE", help="kill the script when its own process passes this")
    return parser


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    at = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[:at], arguments[at + 1 :]


def _size(text: str) -> int:
    try:
        return parse_size(text, "it")
    except ConfigError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _record(
    command: list[str], journal: Journal, limit: int | None, *, streaming: bool
) -> tuple[int, Scribe]:
    sys.setswitchinterval(_SWITCH_SECONDS)
    pipe = TapPipe(_resident, partial(Scribe, journal))
    scribe, has_ended, has_outgrown = pipe.session, threading.Event(), False
    job: subprocess.Popen[bytes] | None = None

    def send_signal(number: int) -> None:
        if job:
            job.send_signal(number)

    def keep_measuring() -> None:
        while not has_ended.wait(_MEASURE_SECONDS):
            scribe.measure_files()

    measurer = threading.Thread(target=keep_measuring, daemon=True)
    measurer.start()
    with standby_reader(pipe.reading_end), passing_signals_on(send_signal):
        job = start_tapped(command, usual_environment(_environment_at_start(), streaming=streaming), pipe)
        while limit and not has_outgrown and job.poll() is None:
            has_ended.wait(_CHECK_SECONDS)
            has_outgrown = scribe.resident > limit
        if has_outgrown:
            job.kill()
        code = job.wait()
        capacity = min([os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE, *machine.container_limits()])
        pipe.close(code=code, max_memory=limit, capacity=capacity, has_outgrown=has_outgrown)
        has_ended.set()
        measurer.join()
        scribe.measure_files()
        journal.close()
    return code, scribe


def _resident(pid: int | None) -> Resident | None:
    """Only Linux tells this without a library."""
    with suppress(OSError, ValueError):
        _, total, mapped = map(int, Path(f"/proc/{pid}/statm").read_bytes().split()[:3])
        return Resident(total * mmap.PAGESIZE, mapped * mmap.PAGESIZE) if total else None
    return None


def _environment_at_start() -> dict[str, str]:
    try:
        variables = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        return dict(os.environ)
    return dict(variable.partition("=")[::2] for variable in variables)


def _remark(journal: Journal, scribe: Scribe, folder: Path, code: int) -> str | None:
    """If all went well, only a terminal is told, so that a scheduler's log has the job's output alone."""
    if journal.error:
        return f"The journal {journal.path} is cut short: {journal.error.strerror}."
    if code and not scribe.queries:
        return "The script ended before it ran a streaming query."
    if not scribe.queries:
        return (
            "The script ran no streaming query of Polars' in its own process. Start from scan_* or .lazy(), "
            "end with collect() or sink_*, and on Polars 1 pass --streaming."
        )
    if os.isatty(2):
        return f"Copy the folder, and open it with: planscope ui {shlex.quote(str(folder))}\n{WHAT_IT_HOLDS}"
    return None


def _end_with(code: int) -> NoReturn:
    """If a signal ended the job, the same one ends this process, unless it is a container's first."""
    if code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # It would overwrite the job's core file.
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(128 - code if code < 0 else code)
