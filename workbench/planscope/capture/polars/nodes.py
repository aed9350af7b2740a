"""Polars' steps as a Recording's nodes, in the words that every engine's nodes use."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b

from morselflow.text import printable
from planscope.capture.polars import fallbacks, labels
from planscope.capture.polars.names import names_for, renamed
from planscope.capture.polars.reading import Context, Reading
from planscope.capture.polars.steps import Step
from planscope.recording.model import Metrics, Node, TableTraits, Traits

_READERS = labels.READERS | fallbacks.READERS
_MAX_LINE = 2_000
_MAX_LABEL = 20_000
_REASONS = {
    "equi-join": "holds its build side, and before that a sample of both inputs",
    "cross-join": "holds its build side",
    "range-join": "holds its build side",
    "group-by": "holds a row for every group",
    "sort": "holds every row, since the last to arrive may be the first to leave",
    "window": "holds every row, since any of them may belong to any partition",
    "multiplexer": "holds every morsel that one of its consumers has not yet taken",
    "in-memory-sink": "holds the whole result",
    "in-memory-source": "serves a whole table that was in memory before the query began",
}


def nodes_of(steps: Sequence[Step], context: Context) -> list[Node]:
    """`steps` has inputs before their consumers."""
    readings = _readings(steps, context, {})
    if names := names_for(readings):
        readings = _readings(steps, context, names)
    return [_node(step, reading, context) for step, reading in zip(steps, readings, strict=True)]


def _readings(steps: Sequence[Step], context: Context, names: Mapping[str, str]) -> list[Reading]:
    context = replace(
        context,
        calls=[(name, column and names.get(column, column), how) for name, column, how in context.calls],
    )
    readings: dict[Step, Reading] = {}
    for step in steps:
        inputs = [readings[source] for source in step.inputs]
        label = (step.label or "")[:_MAX_LABEL]
        shown = replace(step, label=renamed(label, names))
        reading = readings[step] = _read(shown, inputs, context)
        if (projection := shown.projection) is not None:
            reading.columns = projection
    return list(readings.values())


def _read(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    if step.label and step.family in _READERS:
        # In another version a property may have another shape. The label then stands as it is.
        with suppress(TypeError, AttributeError, LookupError):
            return _READERS[step.family](step, inputs, context)
    return labels.as_it_is(step, inputs, context)


def _node(step: Step, reading: Reading, context: Context) -> Node:
    # Polars writes map_elements and a row-wise map_batches alike.
    python = reading.python or ["python_udf()"] * any(".python_udf(" in line for line in reading.detail)
    return Node(
        id=step.id,
        kind=step.kind,
        style=step.style,
        label=step.label and step.label[:_MAX_LABEL].rstrip(),
        detail=[printable(line, _MAX_LINE) for line in reading.detail],
        reason=_reason(step, reading),
        subject=reading.subject or None,
        columns=None
        if reading.columns is None
        else {name: " or ".join(context.types.get(name, ["unknown"])) for name in reading.columns},
        metrics=Metrics(),
        traits=Traits(reads=reading.reads, python=python or None, table=_table(step, context)),
    )


def _reason(step: Step, reading: Reading) -> str | None:
    if step.style == "in-memory-fallback":
        if reading.subject == "count":
            return "counts a file's rows between two phases, and holds none of them"
        computed = "; ".join(
            expression for expression in reading.made.values() if re.search(r"\)\.\w", expression)
        )
        what = f"this {reading.subject}" if reading.subject else "this"
        what = printable(computed, 200) if computed and not reading.subject else what
        return f"holds its whole input, because Polars has no streaming node for {what}"
    return _REASONS.get(step.family)


def _table(step: Step, context: Context) -> TableTraits | None:
    told = step.properties
    if step.kind == "in-memory-source" and isinstance(told.get("n_rows"), int):
        return TableTraits(rows=told["n_rows"])
    if step.family != "multi-scan" or not told.get("first_source"):
        return None
    files = f"{told['first_source']} {told.get('num_sources')}".encode()
    return TableTraits(
        files=blake2b(files, digest_size=6).hexdigest(), columns=labels.columns_in_file(step, context)
    )
