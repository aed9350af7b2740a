"""What the server keeps for each browser tab, and for how long.

Streamlit's own session ends with a reload, and gives up its resources when the connection drops. A tab here
outlasts both: the browser names it in all that it sends.
"""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from pydantic import ValidationError

from planscope.app.actions import ACTION, Delivery, Forget
from planscope.app.catalog import TableCatalog
from planscope.app.entries import Opening
from planscope.app.session import Session
from planscope.worker.client import Worker
from plantext import printable

# How long each is kept after the tab was last connected.
IDLE_WORKER_SECONDS = 5
RUN_SECONDS = 30
TAB_SECONDS = 3_600


class Tab:
    """One browser tab's session, and how far the server has come with its actions."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.lock = threading.RLock()
        """After a reload, the old page's script may still be running beside the new one's."""
        self.connections: set[str] = set()
        """The ids of Streamlit's sessions that have shown it."""
        self.absent_since: float | None = None
        self.taken: dict[str, int] = {}
        """For each visit, the number of its last action that was taken."""

    def receive(self, delivery: Delivery) -> None:
        """Take each action once, in order. Raises LessonError or OSError if a new visit cannot be opened."""
        visit = delivery.visit
        if visit not in self.taken:
            self.session.begin_visit(delivery.address)
            self.taken[visit] = 0
        for number in sorted(number for number in delivery.actions if number > self.taken[visit]):
            self.taken[visit] = number
            try:
                action = ACTION.validate_python(delivery.actions[number])
            except ValidationError as error:
                first = error.errors()[0]
                self.session.message = printable(f"Nothing was done. {first['loc'][-1]}: {first['msg']}.")
                continue
            if isinstance(action, Forget):
                self.session.forget()
            else:
                self.session.take(action)


class Tabs:
    """The tabs of one server."""

    def __init__(self, opening: Opening, tables: Mapping[str, Path], first_worker: Worker) -> None:
        self._opening = opening
        self._tables = tables
        self._spare_workers = [first_worker]
        self._tabs: dict[str, Tab] = {}
        self._lock = threading.Lock()

    def connect(self, name: str, connection: str) -> Tab:
        """The tab of that name, which is made if there is none."""
        with self._lock:
            if name not in self._tabs:
                worker = self._spare_workers.pop() if self._spare_workers else Worker()
                self._tabs[name] = Tab(Session(self._opening, TableCatalog(self._tables), worker))
            tab = self._tabs[name]
            tab.connections.add(connection)
            tab.absent_since = None
            return tab

    def sweep(self, is_connected: Callable[[str], bool], now: float) -> None:
        """Give up what tabs have left behind: first the worker, and much later the uploads and the runs."""
        with self._lock:
            for name, tab in list(self._tabs.items()):
                if any(map(is_connected, tab.connections)):
                    tab.absent_since = None
                    continue
                if tab.absent_since is None:
                    tab.absent_since = now
                absent, session = now - tab.absent_since, tab.session
                if absent >= TAB_SECONDS:
                    self._tabs.pop(name).session.close()
                elif not session.is_busy and absent >= IDLE_WORKER_SECONDS:
                    session.worker.close()
                elif absent >= RUN_SECONDS:
                    session.message = f"The run was cancelled: this tab was away for {RUN_SECONDS} seconds."
                    session.worker.close()

    def keep_sweeping(self, is_connected: Callable[[str], bool]) -> None:
        """Sweep once a second, for ever."""
        while True:
            time.sleep(1)
            self.sweep(is_connected, time.monotonic())

    def close(self) -> None:
        """End every worker, and delete every upload."""
        with self._lock:
            while self._tabs:
                self._tabs.popitem()[1].session.close()
