"""The viewer and one recording as a single HTML page."""

from functools import cache
from string import Template

from planscope.recording.garbage import without_collections
from planscope.recording.model import Recording
from planscope.render.html.assets import for_script, read, stylesheet, viewer_script
from planscope.render.html.view import view_of


@cache
def page_around_view() -> tuple[str, str]:
    """The page's text before and after the view's JSON."""
    before, after = read("standalone.html").split("$view<")
    parts = {"styles": stylesheet(), "viewer": viewer_script()}
    return Template(before).substitute(parts), "<" + Template(after).substitute(parts)


@without_collections()
def standalone_page(recording: Recording) -> str:
    """The viewer and a recording as one HTML page that needs no network. Raises TooLargeError."""
    return for_script(view_of(recording).model_dump_json()).join(page_around_view())
