"""join-explosion: a join sends far more rows than it takes in.

If either input has each key once, a join sends at most the rows of both together. To send more, keys must
repeat on both sides.
"""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import MANY_ROWS, Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import names, pairing
from planscope.analysis.naming import name_of
from planscope.analysis.units import plural, ratio
from planscope.recording.model import KeyTraits, Node
from planscope.recording.operators import Join

_FEWEST_ROWS = 1_000
# How many times the rows of both inputs it must send. A join on a range is expected to find several.
_GROWTH = {"equi-join": 1.5, "merge-join": 1.5, "in-memory-join": 1.5, "range-join": 10}
_ROWS_PER_KEY = 3
_USES_OF_A_BUILD_ROW = 10
_PAIRS_PER_ROW = 10

_A_RANGE = (
    "Add a key that nearly settles the condition, such as the day of a range of times. If the ranges do "
    "not overlap, join_asof on their starts finds the one that can match."
)
_DUPLICATES = (
    "If the keys are right and only totals are wanted, aggregate one side by them before the join. "
    "Removing duplicates with unique() changes the answer, so do that only if they are errors in the data."
)


@rule(needs=("rows",))
def join_explosion(plan: Plan) -> Iterator[Diagnostic]:
    """Each join that sends more rows than keys that are unique on one side could make."""
    for node in plan.of_kind(*_GROWTH):
        sent, inputs = node.metrics.rows_out, plan.rows_into(node)
        if not (sent and inputs and len(inputs) == 2 and all(inputs)):
            continue
        if tested := _pairs_tested(node, inputs, sent):
            title = f"{name_of(node)} tests many pairs for each that it keeps"
            yield Diagnostic(node, title, f"{pairing(plan, sent, inputs)} {tested}", _A_RANGE)
            continue
        repeats = _repeats_in_build_side(node, sent) if plan.is_cut_short else ""
        if sent < _FEWEST_ROWS or (sent < _GROWTH[node.kind] * sum(inputs) and not repeats):
            continue
        title, evidence = f"{name_of(node)} multiplies rows", pairing(plan, sent, inputs) + repeats
        if not plan.is_cut_short:
            title += f" {ratio(sent / max(inputs))} times"
            evidence += _rows_per_key(node.traits.repeated_keys, sent)
        yield Diagnostic(
            node,
            title,
            evidence,
            _advice(plan, node),
            affected=plan.given_more_than(min(max(inputs), sent // 2) if repeats else max(inputs), node),
        )


def _pairs_tested(node: Node, inputs: list[int], sent: int) -> str | None:
    """A sentence, for a join that has taken in a filter, and so counts only the pairs that pass."""
    built, keys = node.quantities.rows_built_on, node.quantities.estimated_keys
    if not (isinstance(node.op, Join) and node.op.filters and built and keys):
        return None
    probed = inputs[node.quantities.build_side == "left"]
    is_wasteful = built >= _PAIRS_PER_ROW * keys and probed * built / keys >= _PAIRS_PER_ROW * sent
    if probed < MANY_ROWS or not is_wasteful:
        return None
    return (
        f"By the engine's estimate, its build side has {built // keys:,} rows for each key, and a row "
        "is tested against all those of its key."
    )


def _repeats_in_build_side(node: Node, sent: int) -> str:
    """A sentence, if keys repeat on both sides. It holds however few rows have been joined so far.

    The build side is whole before any row is sent. To send many times its rows, the other must repeat too.
    """
    built, keys = node.quantities.rows_built_on, node.quantities.estimated_keys
    if not built or not keys or built < _ROWS_PER_KEY * keys or sent < _USES_OF_A_BUILD_ROW * built:
        return ""
    return f" By the engine's estimate, the {built:,} rows of its build side have only {plural(keys, 'key')}."


def _rows_per_key(counts: KeyTraits | None, sent: int) -> str:
    if counts is None:
        return ""
    left, right = (
        f"{ratio(rows / counts.keys)} on the {side} (at most {most:,})"
        for side, rows, most in zip(("left", "right"), counts.rows, counts.most, strict=True)
    )
    part = "" if counts.pairs >= sent else f", which account for {counts.pairs:,} of those rows"
    return f" Rows per key: {left} and {right}, over {plural(counts.keys, 'matching key')}{part}."


def _advice(plan: Plan, node: Node) -> str:
    if node.kind == "range-join":
        return (
            "Is a key column missing, or one end of the range? If each row wants only its nearest match, "
            "join_asof finds that one, and changes the answer by dropping the others."
        )
    left, right = (earlier.columns or {} for earlier in plan.inputs(node))
    shared = [name for name in left if name in right and name not in (node.traits.reads or left)]
    hint = f" Both inputs also have {names(shared)}." if shared else ""
    return f"Is a key column missing from the join?{hint} {_DUPLICATES}"
