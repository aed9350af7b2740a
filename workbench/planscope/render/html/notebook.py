"""Recordings as the output of a notebook's cell.

Each output has the whole viewer, so that it still draws when the notebook is opened with no kernel or
network, or after other cells are cleared. So the viewer is compressed, and a cell's queries share one.
"""

import base64
import gzip
import html
import json
from collections.abc import Sequence
from string import Template

from planscope.recording.model import Recording
from planscope.recording.runs import most_telling
from planscope.render.graphviz.limits import TooLargeError
from planscope.render.html.assets import compact, for_script, read, stylesheet, viewer_script
from planscope.render.html.view import view_of
from planscope.render.summary import MOST_QUERIES, headline_of

_STYLE = "width: 100%; height: 680px; border: 1px solid #8884; border-radius: 6px; resize: vertical"
_UNPACKING = (
    "<!doctype html><script type=module>"
    "const bytes = Uint8Array.from(atob(`$packed`), (letter) => letter.charCodeAt(0));"
    "const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream(`gzip`));"
    "new Response(stream).text().then((page) => {document.open(); document.write(page); document.close()})"
    "</script>"
)


def notebook_frame(recordings: Sequence[Recording]) -> str:
    """An iframe, so that the viewer's styles, keys and script do not disturb the notebook."""
    packed = base64.b64encode(gzip.compress(_page(recordings).encode(), mtime=0)).decode()
    source = html.escape(Template(_UNPACKING).substitute(packed=packed))
    return (
        f'<iframe title="Query plan" sandbox="allow-scripts allow-downloads" style="{_STYLE}" '
        f'srcdoc="{source}"></iframe>'
    )


def _page(recordings: Sequence[Recording]) -> str:
    """It opens on the query that ended badly, or else on the slowest."""
    shown = most_telling(recordings, MOST_QUERIES)
    queries = ",".join(_query(index + 1, recordings[index]) for index in shown)
    count = (
        f"{len(recordings)} queries"
        if len(shown) == len(recordings)
        else f"{len(shown)} of {len(recordings)} queries"
    )
    return Template(compact(read("notebook.html"))).substitute(
        styles=compact(stylesheet()),
        viewer=viewer_script(is_compact=True),
        queries=for_script(f"[{queries}]"),
        count=count,
        first=shown.index(most_telling(recordings, 1)[0]),
    )


def _query(number: int, recording: Recording) -> str:
    """JSON: its line in the list, and its view or why it has none."""
    try:
        view = view_of(recording).model_dump_json()
    except TooLargeError as error:
        view = json.dumps(str(error))
    return f"[{json.dumps(f'{number}. {headline_of(recording)}')},{view}]"
