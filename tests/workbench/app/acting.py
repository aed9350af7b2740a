"""A tab of the page with no browser, and with a worker that runs its queries in this process."""

import io
from itertools import count

from planscope.app.actions import Delivery
from planscope.app.tabs import Tabs
from planscope.worker.client import Run
from planscope.worker.messages import Start
from planscope.worker.query_task import QueryTask


class InlineWorker:
    """While it `holds`, a run never ends."""

    def __init__(self):
        self.runs, self.holds, self.is_closed = [], False, False

    def start(self, file, options, *, paused=False, conditions=()):
        self.runs.append(run := Run(file, options))
        if not self.holds:
            run.finish(QueryTask(Start(file=file, options=options)).run(io.BytesIO()))
        return run

    def close(self):
        self.is_closed = True


class Page:
    def __init__(self, opening=None):
        self.worker = InlineWorker()
        self.tabs = Tabs(opening, {}, self.worker)
        self.tab = self.tabs.connect("tab", "connection")
        self.session = self.tab.session
        self._numbers = count(1)
        self.deliver({})

    def deliver(self, actions, visit="visit"):
        self.tab.receive(Delivery(tab="tab", visit=visit, actions=actions))
        while self.session.advance():
            pass

    def act(self, type, **fields):
        self.deliver({next(self._numbers): {"type": type, **fields}})

    def run(self, text, *, label="New query", mode="run", **draft):
        self.act("show", label=label, draft={"text": text})
        self.act("run", label=label, mode=mode, draft={"text": text, **draft})
        return self.session.document

    def upload(self, name, content):
        table = self.session.catalog.add_upload(name, io.BytesIO(content))
        return self.session.catalog.tables[table]
