"""The JavaScript of the page's components. They share one copy of the modules in client/."""

import json
from functools import cache
from pathlib import Path

from planscope.render.html.assets import for_script, read

_FOLDER = Path(__file__).parent


def read_asset(name: str) -> str:
    """The text of a file of this package."""
    return (_FOLDER / name).read_text("utf-8")


@cache
def client_script() -> str:
    """JavaScript after which `client` is the module client/main.js. It needs loader.js before it."""
    sources = {f"app/client/{path.name}": path.read_text("utf-8") for path in _FOLDER.glob("client/*.js")}
    sources["render/html/viewer/dom.js"] = read("viewer/dom.js")
    loading = f'load({for_script(json.dumps(sources))}, "app/client/main.js")'
    return f"const client = await (globalThis.planscopeClient ??= {loading});\n"


def component_script(function: str) -> str:
    """A component that is drawn by one of the functions of client/main.js."""
    return f"{read('loader.js')}\n{client_script()}export default client.{function};\n"
