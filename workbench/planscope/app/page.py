"""The page's script. Streamlit runs it from the top after everything that the browser sends."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from planscope.app import editor, folder_feed, link, live, main_area, sidebar, tables
from planscope.app.actions import Delivery
from planscope.app.scripts import read_asset
from planscope.app.tabs import Tab, Tabs
from planscope.lessons.lesson import LessonError

# A query that ends this soon is shown at once, with no flash of a progress bar.
_WAIT_SECONDS = 0.3

_STYLE = read_asset("page.css") + read_asset("tables.css")
_ICON = read_asset("icon.svg")


def draw_page(tabs: Tabs) -> None:
    """Take what the browser has sent, and draw the result. The first run only learns which tab this is."""
    st.set_page_config(page_title="planscope", page_icon=_ICON, layout="wide", initial_sidebar_state=410)
    st.html(f"<style>{_STYLE}</style>")
    delivery = link.delivery()
    tab = None if delivery is None else _updated_tab(tabs, delivery)

    # Each part has a container that is always there, or the parts after it would be made anew.
    with st.sidebar:
        with st.container(key="top", gap="xsmall"):
            if tab:
                sidebar.draw(tab.session)
        editor_area = st.container(key="editor")
    with st.container(key="main", gap=None):
        if tab:
            main_area.draw(tab.session)
    link.draw(tab)
    # Streamlit imports pandas for the editor's frame. By now, the browser has what it needs to answer.
    with editor_area:
        editor.draw()
    # A fragment must not be in a container: Streamlit may start the next full run inside that container.
    if tab:
        folder_feed.draw(tab.session)
        live.draw(tab.session)
        tables.draw(tab.session)


def _updated_tab(tabs: Tabs, delivery: Delivery) -> Tab:
    context = get_script_run_ctx()
    assert context is not None
    tab = tabs.connect(delivery.tab, context.session_id)
    try:
        with tab.lock:
            tab.receive(delivery)
    except (LessonError, OSError) as error:
        problem = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) else error
        st.container(key="unreadable").text(f"{problem}\n\nFix that, and reload this page.")
        st.stop()
    with tab.lock:
        sidebar.take_upload(tab.session)
        while run := tab.session.advance():  # The end of a run on one engine may ask for one on the other.
            run.over.wait(_WAIT_SECONDS)
    return tab
