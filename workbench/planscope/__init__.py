"""See and debug query plans.

`record` runs a query and returns a `Recording` of it, and `load` reads one that was saved, or a DOT file.
`debug` runs a query under breakpoints, and `watch` records every query of a block.
`compare` says whether two results are the same. `why` finds the rows that made a row, and `why_not` the step
that dropped one. `MorselflowEngine` runs Polars' frames on morselflow.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from morselflow import __version__
    from planscope.api.debugging import debug
    from planscope.api.engine import MorselflowEngine
    from planscope.api.functions import load, record
    from planscope.api.recording import Recording
    from planscope.api.watching import watch
    from planscope.data.comparing.compare import compare
    from planscope.data.comparing.engines import compare_engines
    from planscope.data.tracing.why import why
    from planscope.data.tracing.why_not import why_not
    from planscope.recording.reading import RecordingError

__all__ = [
    "MorselflowEngine",
    "Recording",
    "RecordingError",
    "__version__",
    "compare",
    "compare_engines",
    "debug",
    "load",
    "record",
    "watch",
    "why",
    "why_not",
]

_MODULES = {
    "MorselflowEngine": "planscope.api.engine",
    "Recording": "planscope.api.recording",
    "RecordingError": "planscope.recording.reading",
    "__version__": "morselflow",
    "compare": "planscope.data.comparing.compare",
    "compare_engines": "planscope.data.comparing.engines",
    "debug": "planscope.api.debugging",
    "load": "planscope.api.functions",
    "record": "planscope.api.functions",
    "watch": "planscope.api.watching",
    "why": "planscope.data.tracing.why",
    "why_not": "planscope.data.tracing.why_not",
}


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """`%load_ext planscope` adds the `%%planscope` cell."""
    import_module("planscope.api.magic").load(shell)


def unload_ipython_extension(shell: "InteractiveShell") -> None:
    """`%unload_ext planscope` puts everything back."""
    import_module("planscope.api.magic").unload(shell)


def __getattr__(name: str) -> object:
    """A name is imported when it is first used, so that the command can start before the libraries load."""
    if name not in _MODULES:
        raise AttributeError(f"module 'planscope' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
