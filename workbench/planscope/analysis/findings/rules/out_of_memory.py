"""out-of-memory: the process was killed, or its recording breaks off, while something was filling memory."""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.memory import (
    advice_for,
    advice_without_a_node,
    gathers_every_row,
    nodes_ahead,
)
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.rules.large_join_sample import needless_sample
from planscope.analysis.findings.wording import culprit_name, workload
from planscope.analysis.memory import mapped_growth, resident_sizes
from planscope.analysis.naming import in_words, paragraph
from planscope.analysis.operators import is_operation
from planscope.analysis.units import plural, size
from planscope.recording.model import Node, Suspect
from planscope.recording.operators import Sink
from planscope.recording.shortage import shortage_of

_NOTABLE_BYTES = 20 * 10**6
_NOTABLE_SHARE = 1 / 3
_NAMES = {"planning": "the planning of the query", "earlier": "what the job held before this query"}


@rule(needs=("run",))
def out_of_memory(plan: Plan) -> Iterator[Diagnostic]:
    """Each suspect, or the fullest node of an engine that measures what its nodes hold."""
    if not shortage_of(plan.recording):
        return
    suspects = plan.recording.outcome.suspects
    for suspect in suspects:
        yield _of_suspect(plan, suspect, [each for each in suspects if each is not suspect])
    if not suspects and (fullest := _fullest(plan)):
        node, grounds = fullest
        title = f"{culprit_name(node)} was filling memory when {_ending(plan)}"
        evidence = f"{grounds}{workload(plan, node)} {paragraph(_circumstances(plan, node))}".rstrip()
        yield Diagnostic(node, title, evidence, advice_for(plan, node, "rows"), costs_time=False)


def _of_suspect(plan: Plan, suspect: Suspect, rivals: list[Suspect]) -> Diagnostic:
    node = plan.nodes.get(suspect.node or "")
    is_in_doubt = rivals or shortage_of(plan.recording) == "possible"
    verb = "may have been" if is_in_doubt else "was probably"
    sentences = [
        _grounds(plan, node, suspect) if node else _grounds_without_a_node(plan, suspect),
        f"the engine does not say what holds its memory, so this is inferred, as is its share of about "
        f"{size(suspect.held_bytes)}",
        *(f"{_name(plan, each)} fits too, with about {size(each.held_bytes)}" for each in rivals),
        *_circumstances(plan, node),
    ]
    advice = advice_for(plan, node, suspect.cause) if node else advice_without_a_node(plan, suspect)
    if node and suspect.cause != "join-build" and needless_sample(node):
        advice = "It holds a sample of its larger input: see the finding large-join-sample."
    title = f"{_name(plan, suspect)} {verb} filling memory when {_ending(plan)}"
    return Diagnostic(node, title, paragraph(sentences), advice, costs_time=False)


def _ending(plan: Plan) -> str:
    return (
        "the process was killed" if plan.recording.outcome.status == "killed" else "the recording broke off"
    )


def _name(plan: Plan, suspect: Suspect) -> str:
    if suspect.node is None:
        return _NAMES[suspect.cause]
    node = plan.nodes[suspect.node]
    if isinstance(node.op, Sink) and node.op.format == "memory":
        return "the result"
    part = {"morsel": "a morsel in ", "row-groups": "a row group of ", "function": "the Python function in "}
    return part.get(suspect.cause, "") + culprit_name(node)


def _grounds_without_a_node(plan: Plan, suspect: Suspect) -> str:
    if suspect.cause == "earlier":
        return "that memory was in use when the query began, and was not given back"
    return (
        "the process grew before any node ran" if plan.nodes else "the process grew before there was a plan"
    )


def _grounds(plan: Plan, node: Node, suspect: Suspect) -> str:
    """Why the node fits. The counts are the last that were reported, and so are lower bounds."""
    rows = "rows" if suspect.rows is None else f"at least {plural(suspect.rows, 'row')}"
    if suspect.row_bytes:
        rows += f" of about {size(suspect.row_bytes)}"
    match suspect.cause:
        case "groups":
            return f"it had taken in {rows}, and keeps a part of each unless they fall into few groups"
        case "join-sample":
            return f"it keeps {rows} as a sample, by which it chooses its build side"
        case "join-build":
            return f"it keeps {rows} to build its table on"
        case "backlog":
            return f"it keeps {rows} that one of its readers has not taken"
        case "function":
            return "the process grew while the function ran, by more than the rows that are kept explain"
        case "morsel":
            given = f"up to {plural(suspect.rows, 'row')}" if suspect.rows else "its rows"
            sent = node.metrics.morsels_out
            done = "" if sent is None else f", and had sent {plural(sent, 'morsel')} when last counted"
            return f"it works on {given} at once, however large their values become{done}"
        case "row-groups" if suspect.rows:
            decoded = size(node.quantities.largest_piece_bytes)
            return f"its largest has {plural(suspect.rows, 'row')}, or about {decoded} once it is decoded"
        case "row-groups":
            return (
                "the rows that other nodes keep do not explain the growth, and the file could not be measured"
            )
        case "file" if (mapped := mapped_growth(plan.recording)) >= suspect.held_bytes:
            return f"the pages of mapped files grew by {size(mapped)}, and a scan maps the file that it reads"
        case "file":
            read = node.quantities.bytes_read
            return "it reads ahead of the rows that it sends" + (
                f", and had read {size(read)}" if read else ""
            )
    return (
        f"it keeps {rows}" if suspect.rows else "the process grew while it took in rows or changed its state"
    )


def _fullest(plan: Plan) -> tuple[Node, str] | None:
    """The node, and the grounds."""
    outcome, memory = plan.recording.outcome, plan.recording.memory
    held = (memory[-1].by_node if memory and outcome.status == "killed" else None) or {}
    if max(held.values(), default=0) < _NOTABLE_BYTES:
        return None
    fullest = plan.nodes[max(held, key=held.__getitem__)]
    if is_operation(fullest, "multiplexer") and (causes := plan.fallbacks_behind(fullest)):
        return causes[0], f"At the last report, {size(held[fullest.id])} were waiting for it."
    return fullest, "At the last report it held the most."


def _circumstances(plan: Plan, node: Node | None) -> Iterator[str]:
    outcome = plan.recording.outcome
    if resident := resident_sizes(plan.recording):
        first, peak = resident[0], max(resident)
        reached = f"the process reached {size(peak)}"
        if first > _NOTABLE_SHARE * peak:
            reached += f", of which {size(first)} were in use before the query began"
        yield reached
    if shortage_of(plan.recording) == "possible" and outcome.memory_allowed:
        allowed = size(outcome.memory_allowed)
        yield f"that is far below the {allowed} it could have, so {outcome.signal} may have another cause"
    if node is None:
        return
    if plan.multiplexers_waiting_for(node):
        yield "until it has its result, the multiplexer before it keeps all the other columns"
    if ahead := [culprit_name(later) for later in nodes_ahead(plan, node) if gathers_every_row(later)]:
        yield f"later, {in_words(ahead)} will gather every row too"
