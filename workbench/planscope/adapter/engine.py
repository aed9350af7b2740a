"""`MorselflowEngine`, which plugs morselflow into Polars."""

import contextvars
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import polars as pl
from polars._utils.async_ import _AioDataFrameResult, _GeventDataFrameResult
from polars.lazyframe.in_process import InProcessQuery
from polars.lazyframe.query_result import SingleNodeQueryResult

from morselflow import Config, query
from morselflow.api.batches import pulled
from morselflow.config import current_settings
from morselflow.exceptions import PolarsError
from morselflow.io.sinks import DelegatedTarget
from planscope.adapter.asking import DELEGATE
from planscope.adapter.query import PolarsQuery, batches_into
from planscope.adapter.sinks import PolarsWriter
from planscope.adapter.versions import require_polars
from planscope.capture.written import UnreadableError

Run = Callable[[threading.Event | None], Any]

_RULES_OF_FLAGS = {
    "predicate_pushdown": ("predicate_pushdown", "join_filters"),
    "projection_pushdown": ("projection_pushdown",),
    "slice_pushdown": ("slice_pushdown", "top_k"),
    "simplify_expression": ("constant_folding", "factor_or"),
    "comm_subplan_elim": ("share_subplans",),
    "comm_subexpr_elim": ("common_subexpressions",),
}
"""The rules of morselflow's that each of Polars' `QueryOptFlags` switches off. It has none for the others."""


class MorselflowEngine(pl.Engine):
    """Runs Polars' frames on morselflow, as in `frame.collect(engine=MorselflowEngine())`.

    What morselflow lacks is evaluated by Polars inside a node. With `strict`, such a query is refused
    instead, by an error that lists all that is missing. `morselflow.Config` sets the threads and the memory.
    """

    def __init__(self, *, strict: bool = False) -> None:
        require_polars()
        self.strict = strict

    def __repr__(self) -> str:
        return f"MorselflowEngine(strict={self.strict})"

    @property
    def name(self) -> str:
        """What Polars calls the engine."""
        return "morselflow"

    @property
    def plan_engine(self) -> str:
        """`explain` and `show_graph` are Polars' own, and show the plan of its streaming engine."""
        return "streaming"

    def collect(
        self,
        lf: pl.LazyFrame,
        *,
        optimizations: pl.QueryOptFlags,
        background: bool = False,
        post_opt_callback: object = None,
    ) -> Any:
        """What `LazyFrame.collect` calls."""
        if post_opt_callback is not None:
            raise TypeError("morselflow does not use Polars' optimizer, so it takes no post_opt_callback")
        run = _prepared(PolarsQuery(lf, strict=self.strict), optimizations)
        return InProcessQuery(_Background(run)) if background else run(None)  # type: ignore[arg-type]

    def collect_all(self, lfs: Iterable[pl.LazyFrame], *, optimizations: pl.QueryOptFlags) -> Any:
        """What `polars.collect_all` calls. The frames run as one graph."""
        frames = list(lfs)
        return _prepared(PolarsQuery(frames, strict=self.strict), optimizations)(None) if frames else []

    def execute(self, lf: pl.LazyFrame, *, optimizations: pl.QueryOptFlags) -> Any:
        """What `LazyFrame.execute` calls."""
        return SingleNodeQueryResult(self.collect(lf, optimizations=optimizations))

    def collect_async(
        self, lf: pl.LazyFrame, *, optimizations: pl.QueryOptFlags, gevent: bool = False
    ) -> Any:
        """What `LazyFrame.collect_async` calls."""
        return _awaitable(lambda: self.collect(lf, optimizations=optimizations), gevent)

    def collect_all_async(
        self, lfs: Iterable[pl.LazyFrame], *, optimizations: pl.QueryOptFlags, gevent: bool = False
    ) -> Any:
        """What `polars.collect_all_async` calls."""
        return _awaitable(lambda: self.collect_all(lfs, optimizations=optimizations), gevent)

    def collect_batches(
        self,
        lf: pl.LazyFrame,
        *,
        optimizations: pl.QueryOptFlags,
        maintain_order: bool = True,
        chunk_size: int | None = None,
        lazy: bool = False,
    ) -> Any:
        """What `LazyFrame.collect_batches` calls. The query runs as the batches are asked for."""

        def start(deliver: Callable[[pl.DataFrame], bool]) -> Run:
            into = batches_into(deliver, chunk_size)
            adapted = PolarsQuery(lf, strict=self.strict, into=into, maintain_order=maintain_order)
            return _prepared(adapted, optimizations)

        try:
            return pulled(start)
        except UnreadableError:
            whole = self.collect(lf, optimizations=optimizations)
            return whole.iter_slices(chunk_size or max(whole.height, 1))

    def _sink(
        self, format: str, lf: pl.LazyFrame, target: Any, *, optimizations: Any, **options: Any
    ) -> None:
        def make_sink(rows: pl.LazyFrame) -> pl.LazyFrame:
            sink: pl.LazyFrame = getattr(rows, f"sink_{format}")(target, lazy=True, **options)
            return sink

        adapted = PolarsQuery(make_sink(lf), strict=self.strict)
        if hasattr(target, "write"):  # Polars cannot write down a plan that ends in an open file.

            def into(schema: Any) -> DelegatedTarget:
                return DelegatedTarget(
                    DELEGATE, format, "open file", lambda _: PolarsWriter(make_sink, schema)
                )

            with suppress(UnreadableError):
                _prepared(PolarsQuery(lf, strict=self.strict, into=into), optimizations)(None)
                return
        _prepared(adapted, optimizations)(None)

    def sink_parquet(self, lf: pl.LazyFrame, path: Any, **options: Any) -> None:
        """What `LazyFrame.sink_parquet` calls."""
        self._sink("parquet", lf, path, **options)

    def sink_ipc(self, lf: pl.LazyFrame, path: Any, **options: Any) -> None:
        """What `LazyFrame.sink_ipc` calls."""
        self._sink("ipc", lf, path, **options)

    def sink_csv(self, lf: pl.LazyFrame, path: Any, **options: Any) -> None:
        """What `LazyFrame.sink_csv` calls."""
        self._sink("csv", lf, path, **options)

    def sink_ndjson(self, lf: pl.LazyFrame, path: Any, **options: Any) -> None:
        """What `LazyFrame.sink_ndjson` calls."""
        self._sink("ndjson", lf, path, **options)

    def sink_batches(self, lf: pl.LazyFrame, function: Any, **options: Any) -> None:
        """What `LazyFrame.sink_batches` calls."""
        self._sink("batches", lf, function, **options)


def _prepared(adapted: PolarsQuery, flags: pl.QueryOptFlags) -> Run:
    """Plan now, with the settings in force. What is returned runs the query, on any thread."""
    off = {rule for flag, rules in _RULES_OF_FLAGS.items() if not getattr(flags, flag) for rule in rules}
    with _as_polars_errors(adapted), Config(disabled_rules=current_settings().disabled_rules | off):
        run = query.prepare(adapted.sinks(), "auto")

    def run_to_result(cancelled: threading.Event | None) -> Any:
        with _as_polars_errors(adapted):
            return adapted.result(run(cancelled))

    return run_to_result


@contextmanager
def _as_polars_errors(adapted: PolarsQuery) -> Iterator[None]:
    try:
        yield
    except PolarsError as error:
        raise adapted.own_error(error) from error.__cause__


def _on_a_thread(work: Callable[[], Any]) -> Future[Any]:
    outcome: Future[Any] = Future()

    def carry_out() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(carry_out,), daemon=True).start()
    return outcome


def _awaitable(work: Callable[[], Any], gevent: bool) -> Any:
    result: Any = _GeventDataFrameResult() if gevent else _AioDataFrameResult()

    def deliver(outcome: Future[Any]) -> None:
        value = outcome.exception() or outcome.result()
        if isinstance(value, list):
            result._callback_all([frame._df for frame in value])
        else:
            result._callback(value._df if isinstance(value, pl.DataFrame) else value)

    _on_a_thread(work).add_done_callback(deliver)
    return result


class _Background:
    """A query on a thread of its own, with the methods that Polars' `InProcessQuery` calls."""

    def __init__(self, run: Run) -> None:
        self._cancelled = threading.Event()
        self._outcome = _on_a_thread(partial(run, self._cancelled))

    def cancel(self) -> None:
        self._cancelled.set()

    def fetch(self) -> object:
        return self.fetch_blocking() if self._outcome.done() else None

    def fetch_blocking(self) -> object:
        return self._outcome.result()._df
