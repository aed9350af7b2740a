"""A folder's recordings as a list, in the place that a query's editor would take."""

import streamlit as st

from planscope.app.entries import SavedRun
from planscope.app.session import Session

_MOST_SHOWN = 100


def draw(session: Session) -> None:
    labels = [
        label
        for label, document in session.documents.items()
        if isinstance(document.entry, SavedRun) and document.entry.path
    ]
    if session.label not in labels:
        return
    first = max(0, labels.index(session.label) - _MOST_SHOWN // 2)
    with st.container(key="folder", gap=None):
        for label in labels[first : first + _MOST_SHOWN]:
            st.button(
                "`" + label.replace("`", "'") + "`",  # In a code span, Markdown leaves a file's name alone.
                key=f"listed-{label}",
                type="secondary" if label == session.label else "tertiary",
                on_click=session.pick,
                args=(label,),
                width="stretch",
            )
