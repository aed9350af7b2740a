"""See and debug query plans.

`record` runs a query and returns a `Recording` of it, and `load` reads one that was saved.
"""

from planscope.capture.engine import record
from planscope.recording.model import Recording
from planscope.recording.reading import RecordingError, load

__all__ = ["Recording", "RecordingError", "load", "record"]
