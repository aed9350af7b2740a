"""Advice for each way in which a query can run out of memory."""

from planscope.analysis.findings.joins import share_an_input, side_to_build_on
from planscope.analysis.findings.plan import Plan
from planscope.analysis.memory import mapped_growth
from planscope.analysis.operators import is_fallback, is_operation, slice_of
from planscope.recording.model import Node
from planscope.recording.operators import Aggregate, Join, Scan, Sink, Window
from planscope.recording.suspects import Cause, Suspect

TO_A_FILE = "Write the result to a file as it is made, in place of collect(), and scan that file."
_NARROWER = "Select only the columns that are needed before it, and filter first."
_MORSEL_DIVISOR = 100
_MANY_MAPPED_BYTES = 50 * 10**6

_SHORTER_PLAN = (
    "If a loop builds the query, put its expressions into one with_columns() or select(), or cut the "
    "chain every so many steps. If it scans text, give the schema, so that none is inferred."
)
_GIVE_THE_SCHEMA = (
    "Most of that is pages of a file, as when a scan reads all its rows to infer their types. Pass the "
    "scan a schema, or a number as infer_schema_length."
)
_HOLD_LESS_BEFORE = (
    "Delete the tables that the job no longer needs before this query. Start from scan_* in place of "
    "read_*, and write a step's result with sink_parquet() in place of collect()."
)
_SMALLER_BUFFERS = (
    "A sink gathers a row group for each file that it has open. Pass it a smaller row_group_size, such as "
    "1_000, or write fewer partitions in one query."
)
_SMALLER_ROW_GROUPS = (
    "Polars decodes a row group whole. Read fewer columns in one query, or write the file with "
    "row_group_size=100_000."
)
_READ_TWICE = (
    "It keeps rows for a reader that comes later. Compute what is needed first, such as a mean, in a "
    "query of its own, so that the input is read twice and never held."
)
_KEEP_NOTHING = (
    "Make sure that the function keeps nothing from one call to the next, as in a list or a cache, and "
    "that it works on a part of the rows at a time. An expression in its place needs no Python objects."
)


def advice_for(plan: Plan, node: Node, cause: Cause) -> str:
    """For a node that filled memory in this way."""
    match cause:
        case "row-groups":
            return _SMALLER_ROW_GROUPS
        case "file":
            return _less_of_the_file(plan, node)
        case "function":
            return _KEEP_NOTHING
        case "morsel" if morsel_rows_for(node) is None:
            return "It makes all its rows at once. Make them in parts, and write each to a file."
        case "morsel":
            return (
                "Make the morsels smaller before the query runs. If the lists are only counted or "
                "searched, a function such as str.count_matches() needs none."
            )
    is_choosing = cause in ("join-sample", "join-build")
    advice = (is_choosing and _other_build_side(plan, node, cause)) or _fewer_rows(node)
    return f"{advice} {_spilling(plan, node) or ''}".rstrip()


def advice_without_a_node(plan: Plan, suspect: Suspect) -> str:
    """For planning, and for memory that was in use before the query."""
    if suspect.cause == "earlier":
        return _HOLD_LESS_BEFORE
    return _GIVE_THE_SCHEMA if is_inferring_types(plan, suspect) else _SHORTER_PLAN


def is_inferring_types(plan: Plan, suspect: Suspect) -> bool:
    """Whether memory that was filled before there was a plan is mostly the pages of files."""
    return not plan.nodes and 2 * mapped_growth(plan.recording) > suspect.held_bytes


def variables_for(plan: Plan, scan: Node) -> list[str]:
    """The environment variables which, set to 1, make the scan hold less of its file."""
    file_format = scan.op.format if isinstance(scan.op, Scan) else None
    variables = []
    if file_format in ("csv", "ndjson"):
        variables.append(f"POLARS_{file_format.upper()}_CHUNK_PREFETCH_LIMIT")
    if mapped_growth(plan.recording) >= _MANY_MAPPED_BYTES:
        variables.append("POLARS_FORCE_ASYNC")
    return variables


def morsel_rows_for(node: Node) -> int | None:
    """A round number of rows that is far below those of its morsels. None if it takes in none."""
    if node.metrics.rows_in == 0:
        return None
    rows = (node.quantities.largest_morsel_rows or 100_000) // _MORSEL_DIVISOR
    return max(1, int(float(f"{rows:.1g}")))


def nodes_ahead(plan: Plan, node: Node) -> list[Node]:
    """The nodes that the run did not reach, and that would be given all the rows which this one sends."""

    def shrinks(each: Node) -> bool:
        return isinstance(each.op, Aggregate) or slice_of(each.op) is not None

    later = plan.downstream(node, lambda pipe: not shrinks(plan.nodes[pipe.sender]))
    return [each for each in later if plan.was_not_reached(each) or _has_yet_to_join(each)]


def _has_yet_to_join(node: Node) -> bool:
    """A join may have read its other input already."""
    return node.kind == "equi-join" and node.metrics.rows_out == 0


def gathers_every_row(node: Node) -> bool:
    """Whether it holds its whole input before it sends a row."""
    return is_fallback(node) or isinstance(node.op, Window) or node.kind == "sort"


def _less_of_the_file(plan: Plan, scan: Node) -> str:
    if not (variables := variables_for(plan, scan)):
        return "Convert the file to Parquet, which is read one row group at a time."
    text = f"Set {' and '.join(variables)} to 1 in the job's environment, so that it reads less at once."
    if "POLARS_FORCE_ASYNC" in variables:
        text += (
            " A mapped file counts towards --max-memory, but a container's kernel can take its pages back."
        )
    return text


def _other_build_side(plan: Plan, join: Node, cause: Cause) -> str | None:
    side = side_to_build_on(plan, join)
    if side is None or (cause == "join-build" and join.quantities.build_side == side):
        return None
    fewer = min(plan.rows_into(join) or join.quantities.rows_sampled or [0])
    progress = f"had given only {fewer:,}" if fewer else "had given no row yet"
    text = (
        f"It keeps the rows of its {'right' if side == 'left' else 'left'} input, and its {side} input "
        f"{progress}. If that one is small, build on it: the other then streams."
    )
    if share_an_input(plan, join):
        text += (
            f" Both inputs come from the same rows, which would then wait in a multiplexer. So first collect "
            f"the {side} one in a query of its own, and join its .lazy()."
        )
    if isinstance(join.op, Join) and join.op.maintain_order:
        text += " Leave out maintain_order, which decides the build side."
    return f"{text} If both are large, filter or aggregate them first."


def _fewer_rows(node: Node) -> str:
    if is_fallback(node):
        return f"It holds its whole input. {_NARROWER}"
    if isinstance(node.op, Sink) and node.op.format == "memory":
        return f"{TO_A_FILE} If it should not be this large, look for a join that multiplies rows."
    if isinstance(node.op, Sink) and node.op.format == "parquet":
        return _SMALLER_BUFFERS
    if is_operation(node, "multiplexer"):
        return _READ_TWICE
    if node.kind == "sort":
        return f"If only the first rows are wanted, top_k() holds no more than those. {_NARROWER}"
    if isinstance(node.op, Join):
        return "Filter or aggregate its inputs first, or join wide columns later."
    return _NARROWER


def _spilling(plan: Plan, node: Node) -> str | None:
    how = plan.recording.engine.how_to_spill
    if how and is_fallback(node):
        return f"A fallback cannot spill, but the steps of a streaming form may. {how}"
    return how if node.traits.can_spill else None
