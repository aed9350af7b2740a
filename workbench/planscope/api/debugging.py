"""`planscope.debug`: driving a query from Python, while it runs on a thread of its own."""

import contextvars
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Self

import morselflow
from morselflow.interruption import LONGEST_WAIT_SECONDS
from planscope.adapter.choosing import for_morselflow
from planscope.api.recording import Recording, errors_with_methods, with_methods
from planscope.capture.morselflow.recorder import Queries
from planscope.debugging.breakpoints import Breakpoint, Step, Unit
from planscope.debugging.conditions import breakpoint_on, pipe_named
from planscope.debugging.debugger import Debugger
from planscope.debugging.snapshot import Failure, Holding, QueuedMorsel, Stop, holding_of
from planscope.debugging.tracker import Tracker

if TYPE_CHECKING:
    import polars


def debug(
    query: "Queries | polars.LazyFrame | Sequence[polars.LazyFrame]", *, keep_rows: int | None = None
) -> "DebugRun":
    """Plan a LazyFrame, or a list of them, and return its run, paused before anything has happened.

    Leaving its `with` block cancels a run that has not ended. `keep_rows` is as for `record`.
    Polars' frames run on morselflow too, as with `MorselflowEngine`.
    """
    return DebugRun(for_morselflow(query), keep_rows)


class DebugRun:
    """A query that moves only inside `resume`, `step` and `finish`.

    If it fails there, its error is raised with `.recording`, and with the input that caused it as `.rows`.
    """

    def __init__(self, query: Queries, keep_rows: int | None) -> None:
        debugger = self._debugger = Debugger(keep_rows, paused=True)
        self._outcome: Future[Recording] = Future()
        # The thread takes along the settings in force. It holds no reference to this object, so a run that a
        # notebook forgets is cancelled.
        work = (_carry_out, debugger, query, self._outcome)
        thread = threading.Thread(target=contextvars.copy_context().run, args=work, daemon=True)
        self._finalizer = weakref.finalize(self, _end, debugger, thread)
        thread.start()
        self._wait()

    def break_on(
        self,
        *,
        rows: "morselflow.Expr | polars.Expr | None" = None,
        pipe: str | None = None,
        phase: int | bool | None = None,
        node: str | None = None,
        state: str | None = None,
        memory: int | str | None = None,
        spill: bool | None = None,
    ) -> Breakpoint:
        """Set a breakpoint on one condition, and return it for `clear`.

        - `rows`: a pipe carries a row for which the expression, of morselflow or of Polars, is true.
          `pipe` watches only that one.
        - `phase`: that phase starts, counting from 1, or with True, any.
        - `node`: the node with that id, or any of that kind, changes its state, or reaches `state`.
        - `memory`: what the nodes hold passes a size, such as "64MB".
        - `spill`: with True, a node writes to disk to free memory.
        """
        made = breakpoint_on(
            self._tracker,
            rows=rows,
            pipe=pipe,
            phase=phase,
            node=node,
            state=state,
            memory=memory,
            spill=spill,
        )
        self._debugger.breakpoints += (made,)
        return made

    def clear(self, breakpoint: Breakpoint | None = None) -> None:
        """Remove one breakpoint, or all."""
        others = (each for each in self._debugger.breakpoints if each is not breakpoint)
        self._debugger.breakpoints = () if breakpoint is None else tuple(others)

    def resume(self) -> Stop | None:
        """Run to the next breakpoint. None means that the query has ended."""
        self._debugger.go()
        return self._wait()

    def step(self, unit: Unit = "morsel") -> Stop | None:
        """Run until a morsel enters a pipe, a node's state is updated, or a phase is about to start.

        A breakpoint may stop it sooner. None means that the query has ended.
        """
        self._debugger.go(Step(unit))
        return self._wait()

    def finish(self) -> Recording:
        """Run to the end, ignoring the breakpoints."""
        self.clear()
        while self.resume():
            pass
        return self._outcome.result()

    def cancel(self) -> None:
        """End the run where it is. `snapshot` still gives what was recorded."""
        self._finalizer()

    @property
    def stop(self) -> Stop | None:
        """Where the query stands, or None once it has ended."""
        return self._debugger.stop

    @property
    def failure(self) -> Failure | None:
        """After an error: the node and the input rows that caused it, if they are known."""
        return self._debugger.failure

    def peek(self, pipe: str | None = None) -> list[QueuedMorsel]:
        """The morsels that are queued in a pipe, or in all, oldest first."""
        tracker = self._tracker
        wanted = tracker.graph.pipes if pipe is None else [pipe_named(tracker.graph, pipe)]
        return [tracker.snapshot_of(*place) for place in tracker.queued() if self.stop and place[0] in wanted]

    def holdings(self) -> dict[str, Holding]:
        """What each node holds, by its id."""
        return {node.id: holding_of(node) for node in self._tracker.graph.nodes}

    def snapshot(self) -> Recording:
        """The run so far. It names the nodes and the pipes, and draws itself in a notebook."""
        if not self._outcome.done():
            return with_methods(self._debugger.snapshot())
        error = self._outcome.exception()
        return self._outcome.result() if error is None else error.recording  # type: ignore[attr-defined]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def __repr__(self) -> str:
        stop = self.stop
        return f"<DebugRun: {stop.message if stop else self.snapshot().outcome.status}>"

    @property
    def _tracker(self) -> Tracker:
        assert self._debugger.tracker is not None
        return self._debugger.tracker

    def _wait(self) -> Stop | None:
        try:
            self._until_still()
        except KeyboardInterrupt:  # As in other debuggers, Ctrl-C pauses.
            self._debugger.pause()
            self._until_still()
            raise
        if self._outcome.done():
            self._outcome.result()
        return self.stop

    def _until_still(self) -> None:
        with self._debugger.changed:
            while not (self.stop or self._outcome.done()):
                self._debugger.changed.wait(LONGEST_WAIT_SECONDS)


def _carry_out(debugger: Debugger, query: Queries, outcome: Future[Recording]) -> None:
    try:
        with errors_with_methods():
            outcome.set_result(with_methods(debugger.run(query)))
    except BaseException as error:
        failure = debugger.failure
        vars(error).setdefault("rows", failure and failure.rows)
        if failure:
            with suppress(OverflowError):  # Python cannot show every date.
                error.add_note(f"{failure.caption}:\n{failure.rows!r}")
        outcome.set_exception(error)
    with debugger.changed:
        debugger.changed.notify_all()


def _end(debugger: Debugger, thread: threading.Thread) -> None:
    debugger.cancel()
    while thread.is_alive() and thread is not threading.current_thread():
        thread.join(LONGEST_WAIT_SECONDS)
