"""Where the `planscope` command starts. It imports nothing slow until Ctrl-C is taken care of."""

import codecs
import gc
import io
import os
import signal
import sys

_INTERRUPTED = 130
_PLAIN_SYMBOLS = str.maketrans(
    {"─": "-", "│": "|", "├": "+", "└": "`", "○": "o", "◐": "*", "●": "#", "→": "->", "≥": ">=", "…": "..."}
)


def main() -> None:
    # Inside an import, a KeyboardInterrupt can be swallowed, or come out as an ImportError.
    on_interrupt = signal.getsignal(signal.SIGINT)
    if on_interrupt is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    from planscope.worker.process import start_early

    if sys.argv[1:2] in ([], ["ui"], ["--no-browser"], ["--port"]):
        start_early()
    # Importing makes very many objects that stay, so the garbage collector is spared the sight of them.
    gc.disable()
    from planscope import cli

    command = cli.load()
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, on_interrupt)
    codecs.register_error("planscope", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="planscope")
    command()


def _in_ascii(error: UnicodeError) -> tuple[bytes, int]:
    """Stands in for what the terminal's encoding lacks: plain symbols for ours, and escapes for the rest."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAIN_SYMBOLS)
    return text.encode("ascii", "backslashreplace"), error.end


if __name__ == "__main__":
    main()
