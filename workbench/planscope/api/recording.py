"""The Recording that a user's program gets: the plain model, with methods that save it and draw it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from planscope.analysis.alike import folded_plan
from planscope.analysis.findings import Finding
from planscope.api.cells import name_cells
from planscope.fixes import findings_with_fixes
from planscope.recording import model, writing
from planscope.render.graphviz.dot import plan_dot
from planscope.render.html.notebook import notebook_frame
from planscope.render.html.standalone import standalone_page
from planscope.render.summary import summary_of


class Recording(model.Recording):
    """One run of one query: its plan, the port states of every phase, and each node's metrics.

    In a notebook, it draws itself.
    """

    @property
    def findings(self) -> list[Finding]:
        """What `planscope check` would print, the costliest first. Each has a `rule`, a `source` and more."""
        return findings_with_fixes(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recording as JSON, without the result. `planscope.load` reads it back."""
        writing.save(self, path)

    def to_dot(self, *, metrics: bool = False) -> str:
        """The plan as DOT, with every node and pipe, in the three colours and with a legend.

        With `metrics`, it is what `planscope export` writes: it has the figures, and folds alike branches.
        """
        return plan_dot(folded_plan(self, unfold=not metrics), metrics=metrics)

    def to_html(self) -> str:
        """The whole viewer as one page that needs no network. It holds no rows but those in `kept`."""
        return standalone_page(self)

    def _repr_html_(self) -> str:
        return notebook_frame([self])

    def __repr__(self) -> str:
        return summary_of(self)

    def __str__(self) -> str:
        return summary_of(self)


def with_methods(plain: model.Recording) -> Recording:
    """The same recording as a `planscope.Recording`. The two share their parts."""
    name_cells(plain)
    recording = Recording.model_from(plain)
    recording._result = plain.result
    return recording


@contextmanager
def errors_with_methods() -> Iterator[None]:
    """Make a `planscope.Recording` of the `.recording` of an error that passes through."""
    try:
        yield
    except BaseException as error:  # Polars' panics are not Exceptions.
        if plain := vars(error).get("recording"):
            vars(error)["recording"] = with_methods(plain)
        raise
