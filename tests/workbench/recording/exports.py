"""Looking for marked literals in all that a recording can be exported as."""

import datetime
import re

from planscope.recording.writing import to_json
from planscope.render.trace import trace
from tests.support.pictures import svg_of

# The number is too long to be a time or a size of a small run.
MARKERS = {"TEXT": "CANARY", "NUMBER": 731_942_860, "DATE": datetime.date(1987, 6, 5)}
_MARKER = re.compile(r"CANARY|731,?942,?8\d\d|7\.319428|1987-06-05", re.IGNORECASE)


def markers_in(text):
    return _MARKER.findall(text)


def markers_in_exports(recording):
    exports = [to_json(recording), recording.to_html(), recording.to_dot(), svg_of(recording)]
    return markers_in("\n".join([*exports, trace(recording)]))
