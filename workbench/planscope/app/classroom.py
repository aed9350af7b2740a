"""What the sidebar has for lessons: the way in, and the settings that a learner may change."""

import string
from typing import Any

import streamlit as st

from planscope.app.desk import Desk
from planscope.app.documents import LessonQuery
from planscope.queries.job import Options


def draw_way_in(desk: Desk) -> None:
    def open_lesson(label: str) -> None:
        desk.pick(label)
        st.session_state.picked = label

    # A new key closes the popover.
    with st.popover("Lessons", key=f"lessons-{desk.revision}"), st.container(gap=None, key="lesson-list"):
        for label, sheet in desk.sheets.items():
            if isinstance(sheet.document, LessonQuery):
                title = "".join(
                    f"\\{char}" if char in string.punctuation else char
                    for char in sheet.document.lesson.title
                )
                st.button(title, key=f"lesson-{label}", type="tertiary", on_click=open_lesson, args=(label,))


def draw_settings(desk: Desk, own: Options) -> None:
    """`own` are the lesson's own options."""
    sheet = desk.sheet
    now = own.model_copy(update=sheet.settings)

    def control(name: str) -> dict[str, Any]:
        key = f"{name}-{desk.revision}"

        def change() -> None:
            sheet.settings[name] = st.session_state[key] or None
            if sheet.settings[name] == getattr(own, name):
                del sheet.settings[name]
            desk.wants_run |= sheet.view is not None  # A lesson's first run is never started from here.

        return {"key": key, "value": getattr(now, name), "on_change": change}

    with st.container(horizontal=True, gap="xsmall", wrap=False):
        st.number_input("Morsel size, in rows", min_value=1, max_value=2**31 - 1, **control("morsel_rows"))
        st.number_input("Lanes", min_value=1, max_value=1024, **control("lanes"))
        if own.memory_limit is not None:
            st.text_input("Memory limit", **control("memory_limit"))
