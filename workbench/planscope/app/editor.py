"""The frame that holds the query's editor. client/editor.js makes the editor, and owns its text."""

from code_editor import code_editor

from planscope.app.scripts import read_asset

_STYLE = read_asset("editor.css")


def draw() -> None:
    """Draw the frame. Its arguments never change, so no rerun can disturb what is typed in it."""
    code_editor(
        "",
        key="editor-frame",
        # The default themes ask for a font from the web. This one does not, and editor.css colours it.
        props={"theme": "textmate", "readOnly": True},
        component_props={"globalCSS": _STYLE},
    )
