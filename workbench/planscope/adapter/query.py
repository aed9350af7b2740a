"""One run's worth of Polars frames: their plan for morselflow, and the way back to Polars' results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl
import pyarrow as pa

from morselflow.compute.frame import Frame
from morselflow.exceptions import InvalidOperationError, PolarsError
from morselflow.expressions.ops.delegated import Delegated
from morselflow.expressions.tree import arguments
from morselflow.io.sinks import CallbackTarget, Target
from morselflow.logical import plan
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.traversal import post_order
from planscope.adapter.asking import DELEGATE, collected
from planscope.adapter.columns import PolarsSchema, UncarriedError, from_table
from planscope.adapter.plans import PlanTranslator
from planscope.adapter.sinks import target_of
from planscope.adapter.versions import require_polars
from planscope.capture.morselflow.recorder import Adapted
from planscope.capture.morselflow.traits import delegated_step
from planscope.capture.written import UnreadableError, Written, read_frames

MakeTarget = Callable[[PolarsSchema], Target]


@dataclass
class _Output:
    """The sinks of one frame, and how their tables become its result."""

    sinks: list[LogicalNode]
    result: Callable[[pa.Table], pl.DataFrame]


class PolarsQuery(Adapted):
    """One frame or several. With `into`, the one frame's rows go to that target, and are not collected."""

    library = "polars"

    def __init__(
        self,
        frames: pl.LazyFrame | Sequence[pl.LazyFrame],
        *,
        strict: bool = False,
        into: MakeTarget | None = None,
        maintain_order: bool = True,
    ) -> None:
        self._version = require_polars()
        self._is_one = isinstance(frames, pl.LazyFrame)
        self._frames = [frames] if isinstance(frames, pl.LazyFrame) else list(frames)
        self._strict, self._into, self._maintain_order = strict, into, maintain_order
        self._outputs: list[_Output] = []

    def sinks(self) -> list[LogicalNode]:
        """The logical plan. With `strict`, all that would be left to Polars is refused in one error."""
        try:
            translator = PlanTranslator()
            self._outputs = [self._output(last, translator) for last in read_frames(self._frames)]
        except (UnreadableError, UncarriedError) as error:
            if self._strict:
                raise InvalidOperationError(f"morselflow cannot run this query, since {error}") from None
            self._outputs = [self._whole_by_polars(frame) for frame in self._frames]
        sinks = [sink for output in self._outputs for sink in output.sinks]
        if self._strict and (missing := left_to_polars(sinks)):
            listed = "".join(f"\n  - {each}" for each in missing)
            raise InvalidOperationError(
                f"with strict=True nothing is left to Polars, and morselflow lacks:{listed}"
            )
        return sinks

    def result(self, tables: Sequence[pa.Table]) -> pl.DataFrame | list[pl.DataFrame]:
        """A frame for each frame that was given. That of a sink is empty."""
        frames, first = [], 0
        for output in self._outputs:
            frames.append(output.result(tables[first]))
            first += len(output.sinks)
        return frames[0] if self._is_one else frames

    def own_error(self, error: Exception) -> Exception:
        """Polars' error of the same name, so that the job's own `except` catches it."""
        if not isinstance(error, PolarsError):
            return error
        names = (kind.__name__ for kind in type(error).__mro__)
        kind = next(getattr(pl.exceptions, name) for name in names if hasattr(pl.exceptions, name))
        if isinstance(error, MemoryError | OSError) or not issubclass(kind, Exception):
            return error
        own: Exception = kind(str(error))
        vars(own).update(vars(error))
        return own

    def _output(self, last: Written, translator: PlanTranslator) -> _Output:
        if last.kind in ("Sink", "SinkMultiple"):
            written = last.inputs if last.kind == "SinkMultiple" else [last]
            return _Output([self._sink(each, translator) for each in written], lambda _: pl.DataFrame())
        node, source = translator.translate(last), translator.lines.source_of(last)
        target = self._into(last.schema) if self._into else None
        sink = plan.Sink((node,), target, self._maintain_order, adapted_from=self._version, source=source)
        return _Output([sink], lambda table: pl.DataFrame() if target else from_table(table, last.schema))

    def _sink(self, written: Written, translator: PlanTranslator) -> LogicalNode:
        node, source = translator.translate(written.inputs[0]), translator.lines.source_of(written)
        return plan.Sink((node,), *target_of(written), adapted_from=self._version, source=source)

    def _whole_by_polars(self, frame: pl.LazyFrame) -> _Output:
        """One red node. The result goes round the pipes, which carry only the number of its rows."""
        results: list[pl.DataFrame] = []

        def compute(_: list[Frame]) -> Frame:
            results[:] = [collected(frame)]
            return Frame({}, results[0].height)

        if self._into:
            raise UnreadableError("the plan cannot be read")
        nothing = plan.TableScan((), pa.table({}), (), source=None)
        whole = DelegatedStep(
            (nothing,), DELEGATE, "the whole query", compute, (), streamable=False, source=None
        )
        return _Output(
            [plan.Sink((whole,), adapted_from=self._version, source=None)], lambda _: results.pop()
        )


def left_to_polars(sinks: Sequence[LogicalNode]) -> list[str]:
    """Each call in a plan that Polars evaluates, with its place where that is known."""
    found: list[str] = []
    for node in post_order(sinks, inputs_of):
        parts = post_order(node.expressions(), arguments)
        names = [delegated_step(node), *(part.op.name for part in parts if isinstance(part.op, Delegated))]
        place = f", at {node.source.file}, line {node.source.line}" if node.source else ""
        found += [name + place for name in names if name]
    return list(dict.fromkeys(found))


def batches_into(function: Callable[[pl.DataFrame], object], rows: int | None) -> MakeTarget:
    """A target that hands each batch to a function, which returns True to stop the query."""
    return lambda schema: CallbackTarget(lambda table: function(from_table(table, schema)), "batches", rows)
