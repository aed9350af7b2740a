"""See and debug query plans.

`record` runs a query and returns a `Recording` of it, and `load` reads one that was saved, or a DOT file.
`debug` runs a query under breakpoints.
"""

from morselflow import __version__
from planscope.capture.opening import load
from planscope.capture.recorders import record
from planscope.debugging.session import debug
from planscope.recording.model import Recording
from planscope.recording.reading import RecordingError

__all__ = ["Recording", "RecordingError", "__version__", "debug", "load", "record"]
