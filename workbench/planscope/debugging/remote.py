"""A debugger that takes its orders from a page, and reports back."""

import datetime
import sys
from collections.abc import Iterable

from morselflow.runtime.morsel import Morsel
from morselflow.runtime.ports import Pipe
from planscope.capture.morselflow.preview import preview
from planscope.debugging.breakpoints import Breakpoint, Step
from planscope.debugging.conditions import breakpoint_on
from planscope.debugging.debugger import Debugger
from planscope.debugging.live import (
    Condition,
    FailingRows,
    ListedBreakpoint,
    Live,
    LiveMorsel,
    LiveNode,
    Order,
    Pause,
)
from planscope.debugging.row_breakpoint import is_expression
from planscope.debugging.snapshot import Stop, holding_of
from planscope.debugging.tracker import Tracker
from planscope.recording.model import Ports, Recording
from plantext import printable

MOST_PREVIEWS = 100
ROWS_IN_A_PREVIEW = 20

_NAMES = {
    "date": datetime.date,
    "datetime": datetime.datetime,
    "timedelta": datetime.timedelta,
}


class Remote:
    """Drives a debugger for the page."""

    def __init__(self, debugger: Debugger, conditions: Iterable[Condition]) -> None:
        """The `conditions` are set when the query first stops, or when another is added."""
        self.debugger = debugger
        self._waiting = list(conditions)
        self._carried = set(self._waiting)
        """Those of earlier runs. One that does not fit this run stays listed, as it may fit the next."""
        self._set: dict[Condition, Breakpoint | str] = {}
        """Each breakpoint, or why it could not be set."""
        self._stops = 0
        self._pause: tuple[Stop, Pause] | None = None

    def obey(self, order: Order) -> None:
        """Carry out one order. A breakpoint that cannot be set is listed with its problem."""
        debugger = self.debugger
        with debugger.changed:
            if order.action == "add" and order.condition and debugger.tracker is None:
                self._waiting.append(order.condition)
                debugger.pause()  # The engine has not started. It sets those that wait at its first stop.
            elif order.action == "add" and order.condition:
                self._set_waiting()
                self._set = {
                    typed: made
                    for typed, made in self._set.items()
                    if typed in self._carried or not isinstance(made, str)
                }
                self._add(order.condition)
            elif order.action == "remove" and order.condition:
                self._set.pop(order.condition, None)
                self._waiting = [typed for typed in self._waiting if typed != order.condition]
            working = (made for made in self._set.values() if not isinstance(made, str))
            debugger.breakpoints = () if order.action == "finish" else tuple(working)
            match order.action:
                case "pause":
                    debugger.pause()
                case "resume" | "finish":
                    debugger.go()
                case "morsel" | "update" | "phase":
                    debugger.go(Step(order.action))

    def live(self) -> Live | None:
        """The query's state at this moment, or None until the engine has started."""
        debugger, tracker = self.debugger, self.debugger.tracker
        if tracker is None:
            return None
        with debugger.changed:
            stop = debugger.stop
            if stop:
                self._set_waiting()
            if stop and (self._pause is None or self._pause[0] is not stop):
                self._stops += 1
                self._pause = stop, _pause_at(stop, self._stops, tracker)
            return Live(
                between_phases=tracker.running is None,
                ports={
                    p.id: Ports(send=p.send_state.value, recv=p.recv_state.value) for p in tracker.graph.pipes
                },
                nodes=_nodes(tracker),
                progress=debugger.progress(),
                pausing=debugger.pausing,
                pause=self._pause[1] if stop and self._pause else None,
                breakpoints=[
                    ListedBreakpoint(condition=typed, problem=made if isinstance(made, str) else None)
                    for typed, made in self._set.items()
                ],
            )

    def before_start(self, plan: Recording) -> Live:
        """The state of a query that is planned, and waits for the engine. Every port starts Blocked."""
        return Live(
            has_started=False,
            between_phases=True,
            ports={pipe.id: Ports(send="blocked", recv="blocked") for pipe in plan.pipes},
            nodes={node.id: LiveNode(state=None, held=0, summary="", progress=None) for node in plan.nodes},
            progress=None,
            pausing=self.debugger.pausing,
            pause=None,
            breakpoints=[ListedBreakpoint(condition=typed, problem=None) for typed in self._waiting],
        )

    def failing_rows(self) -> FailingRows | None:
        """The rows on which the query failed, if it did and they are known."""
        failure = self.debugger.failure
        return FailingRows(caption=failure.caption, rows=preview(failure.rows)) if failure else None

    def _add(self, condition: Condition) -> None:
        assert self.debugger.tracker is not None
        try:
            self._set[condition] = _breakpoint(condition, self.debugger.tracker, self.debugger.library)
        except (Exception, SystemExit) as error:  # An expression is the user's Python.
            self._set[condition] = printable(str(error).partition("\n")[0] or type(error).__name__, 500)

    def _set_waiting(self) -> None:
        while self._waiting:
            self._add(self._waiting.pop(0))


def _breakpoint(condition: Condition, tracker: Tracker, library: str) -> Breakpoint:
    text = condition.text.strip()
    match condition.kind:
        case "rows":
            return breakpoint_on(tracker, rows=_expression(text, library), pipe=condition.only)
        case "phase":
            return breakpoint_on(tracker, phase=int(text) if text else True)
        case "node":
            return breakpoint_on(tracker, node=text, state=condition.only)
        case "memory":
            return breakpoint_on(tracker, memory=text)
        case "spill":
            return breakpoint_on(tracker, spill=True)


def _expression(text: str, library: str) -> object:
    """In it, `pl` is the library that the query was written for."""
    try:
        found = eval(compile(text, "the condition", "eval"), _NAMES | {"pl": sys.modules[library]})
    except (SyntaxError, NameError) as error:
        problem = error.msg if isinstance(error, SyntaxError) else str(error)
    else:
        if is_expression(found):
            return found
        problem = f"it gives {printable(repr(found), 60)}"
    raise ValueError(f'this is not an expression such as pl.col("price") < 0: {problem}')


def _nodes(tracker: Tracker) -> dict[str, LiveNode]:
    holdings = ((holding_of(node), node.compute.progress()) for node in tracker.graph.nodes)
    return {
        each.node: LiveNode(state=each.state, held=each.bytes, summary=each.summary, progress=progress)
        for each, progress in holdings
    }


def _pause_at(stop: Stop, number: int, tracker: Tracker) -> Pause:
    queued = tracker.queued()
    return Pause(
        number=number,
        reason=stop.reason,
        message=stop.message,
        node=stop.node,
        pipe=stop.pipe,
        seq=stop.seq,
        matches=preview(stop.rows) if stop.reason == "rows" and stop.rows is not None else None,
        queued=[
            _morsel(tracker, *place, with_rows=len(queued) - age <= MOST_PREVIEWS)
            for age, place in enumerate(queued)
        ],
    )


def _morsel(tracker: Tracker, pipe: Pipe, lane: int, morsel: Morsel, *, with_rows: bool) -> LiveMorsel:
    snapshot = tracker.snapshot_of(pipe, lane, morsel, ROWS_IN_A_PREVIEW if with_rows else 0)
    return LiveMorsel(
        pipe=pipe.id,
        morsel=id(morsel),
        lane=lane,
        seq=snapshot.seq,
        rows=morsel.height,
        consume_token=snapshot.consume_token,
        stop_requested=snapshot.stop_requested,
        preview=preview(snapshot.rows).model_copy(update={"height": morsel.height}) if with_rows else None,
    )
