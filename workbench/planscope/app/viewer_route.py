"""The viewer's code, at an address of its own.

Streamlit sends a component's code again whenever its data changes, and the viewer's is most of a megabyte.
"""

import json
from functools import cache

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from planscope.render.html.assets import viewer_script
from planscope.render.html.standalone import page_around_view

_PATH = "/planscope/viewer.js"

# A component's own address is a blob's, against which no path resolves.
IMPORT_VIEWER = f'import(location.origin + "{_PATH}")'
"""JavaScript for the promise of a module that has `createViewer` and `pageAroundView`."""


@cache
def _module() -> str:
    around = f"const pageAroundView = {json.dumps(page_around_view())};"
    return f"{viewer_script()}{around}\nexport {{ createViewer, pageAroundView }};\n"


def _respond(_: Request) -> Response:
    # Another release may be served on this port tomorrow.
    return Response(_module(), media_type="text/javascript", headers={"Cache-Control": "no-store"})


VIEWER_ROUTE = Route(_PATH, _respond)
