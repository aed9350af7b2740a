"""Apply on a finding: the browser takes the fixed text, and the server runs both versions to prove it."""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from morselflow.exceptions import QueryCancelledError
from planscope.fixes.choosing import edited_texts
from planscope.fixes.texts import unified
from planscope.fixes.verify import Verdict, prove
from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile
from planscope.queries.trials import Trials
from planscope.render.html.view import View


def fixed_texts(view: View | None) -> list[str | None]:
    """For each finding, the query's text with its fix, if that can be applied."""
    if view is None or view.beside:
        return []
    texts = {name: unified(text) for name, text in view.files.items()}
    edits = (finding.fix.edits if finding.fix else [] for finding in view.findings)
    return [next(iter(edited_texts(texts, each).values()), None) for each in edits]


class Proof:
    """The runs of one fix, on a thread of their own."""

    def __init__(self, view: View, finding: int, file: QueryFile, options: Options) -> None:
        self.view, self.finding = view, finding
        self.verdict: Verdict | None = None
        self.was_shown_running = False
        """Whether the page waits for the verdict."""
        self._scratch = TemporaryDirectory(prefix="planscope-")
        # A forced side goes by a node's id, which the fix may give to another node.
        self._trials = Trials(file, options.model_copy(update={"build_sides": {}}), Path(self._scratch.name))
        version = {file.file: fixed_texts(view)[finding] or ""}
        self._thread = threading.Thread(target=self._prove, args=[version], daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        """Whether the verdict is still to come."""
        return self._thread.is_alive()

    def _prove(self, version: dict[str, str]) -> None:
        with self._scratch, self._trials:
            try:
                [self.verdict] = prove(self._trials.run, [version])
            except QueryCancelledError:
                pass
            except OSError as error:
                self.verdict = Verdict(result="failed", sentences=[f"The runs failed: {error.strerror}."])

    def cancel(self) -> None:
        """End its process, and wait until its files are gone."""
        self._trials.cancel()
        self._thread.join()
