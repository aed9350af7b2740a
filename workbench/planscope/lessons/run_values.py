"""What a claim can be about, and where a run has it. Lessons rely on these names, so none is ever dropped."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from planscope.analysis.naming import keys_of, operation_name, table_of
from planscope.analysis.operators import is_fallback
from planscope.capture.morselflow.preview import Preview
from planscope.lessons.diagnosis_values import Diagnosis
from planscope.lessons.lesson import NoValueError, Value
from planscope.lessons.settings import whole_number
from planscope.recording.model import Flow, Metrics, Node, Recording, phase_count
from planscope.recording.operators import Join, Other
from planscope.recording.spelling import brief
from plantext import did_you_mean, listing

_METRICS = ("rows_in", "rows_out", "morsels_in", "morsels_out", "peak_bytes", "spilled_bytes")
_COLOURS = {"generic": "plain", "memory-intensive": "yellow", "in-memory-fallback": "red"}
_RESULT = re.compile(r"result\s*(\d{1,4})?", re.IGNORECASE)
_FINDING_OR_STEP = re.compile(r"(finding|step)\s+([\w-]+)")


class RunValues:
    """The values of one run, or of one of its phases, by the names that claims use."""

    def __init__(
        self, recording: Recording, results: Sequence[Preview], diagnosis: Diagnosis, index: int | None = None
    ) -> None:
        """With no `index`, counts are totals and states are those at the end."""
        self._recording, self._results, self._diagnosis, self._index = recording, results, diagnosis, index

    def of(self, subject: str, figure: str) -> Value:
        """Such as the `rows_out` of `sort`. The subject is empty for the run itself."""
        key = _key(figure)
        known: Mapping[str, Value | None]
        if not subject:
            known = {"findings": self._diagnosis.rules()} if key == "findings" else self._of_run()
        elif found := _FINDING_OR_STEP.fullmatch(subject.lower()):
            figures = self._diagnosis.of_finding if found[1] == "finding" else self._diagnosis.of_step
            known = figures(found[2])
        elif found := _RESULT.fullmatch(subject):
            known = self._of_result(int(found[1] or 1))
        elif "->" in subject:
            known = self._of_pipe(*subject.split("->", 1))
        elif key == "count":
            return len(self._named(subject))
        else:
            known = self._of_node(self.node(subject))
        known = {_key(name): value for name, value in known.items()}
        if key not in known:
            hint = did_you_mean(key, known) or f" There are {listing(known, 20)}"
            raise NoValueError(f'no figure named "{figure}".{hint}')
        if (value := known[key]) is None:
            raise NoValueError(f"no {figure} here")
        return value

    def node(self, name: str) -> Node:
        """The one node that the words fit."""
        nodes = self._named(name)
        if len(nodes) > 1:
            raise NoValueError(f'several nodes that "{name}" fits: {listing(map(_with_id, nodes))}')
        if not nodes:
            raise NoValueError(f'no node "{name}", only {listing(map(_with_id, self._recording.nodes))}')
        return nodes[0]

    def labels(self, ids: Collection[str]) -> list[str]:
        """What to call these nodes in a message."""
        return [_with_id(node) for node in self._recording.nodes if node.id in ids]

    def _named(self, name: str) -> list[Node]:
        """The nodes that every word fits. One that is a node's whole kind or table counts for more."""
        words = set(re.findall(r"[\w\[\]-]+", name.lower())) - {"the", "on", "by"}
        fitting = [node for node in self._recording.nodes if words <= _words_of(node)]
        exact = [node for node in fitting if words <= {node.kind, _own_words(node)}]
        return exact or fitting

    def _of_run(self) -> dict[str, Value | None]:
        phase = self._recording.phases[self._at]
        lists = {name: getattr(phase, name) for name in ("running", "blockers", "runnable")}
        peaks = {node.id: node.metrics.peak_bytes or 0 for node in self._recording.nodes}
        most = max(peaks.values())
        return {
            "phases": phase_count(self._recording),
            "most_memory": {id for id, peak in peaks.items() if peak == most},
            **{name: None if ids is None else set(ids) for name, ids in lists.items()},
        }

    def _of_result(self, number: int) -> dict[str, Value | None]:
        if not 1 <= number <= len(self._results):
            raise NoValueError(f"no result {number}")
        result = self._results[number - 1]
        columns: dict[str, Value | None] = {
            f"column {column.name}": ["null" if cell is None else cell for cell in column.cells]
            for column in result.columns
        }
        return {"rows": result.height, **columns}

    def _of_node(self, node: Node) -> dict[str, Value | None]:
        phase = self._recording.phases[self._at]
        idle = Metrics.model_validate(dict.fromkeys(_METRICS, 0))
        metrics = node.metrics if self._index is None else phase.metrics.get(node.id, idle)
        return {
            **{name: _number_or_text(fact) for name, fact in node.facts.items()},
            **{name: getattr(metrics, name) for name in _METRICS},
            "state": phase.states.get(node.id),
            "colour": _COLOURS[node.style],
            "detail": "\n".join(node.detail),
        }

    def _of_pipe(self, sender: str, receiver: str) -> dict[str, Value | None]:
        """A name may fit several nodes, as long as only one pipe joins such ends."""
        senders, receivers = (
            {node.id for node in self._named(name) or [self.node(name.strip())]}
            for name in (sender, receiver)
        )
        pipes = [
            pipe for pipe in self._recording.pipes if pipe.sender in senders and pipe.receiver in receivers
        ]
        if len(pipes) != 1:
            raise NoValueError(f"{len(pipes) or 'no'} pipes from {sender.strip()} to {receiver.strip()}")
        [pipe], phase = pipes, self._recording.phases[self._at]
        flow = pipe if self._index is None else phase.flows.get(pipe.id, Flow(rows=0, morsels=0))
        return {
            "send": phase.ports[pipe.id].send,
            "recv": phase.ports[pipe.id].recv,
            "rows": flow.rows,
            "morsels": flow.morsels,
            "link": flow.link if isinstance(flow, Flow) else None,
            **self._of_moves(pipe.id),
        }

    def _of_moves(self, pipe: str) -> dict[str, Value | None]:
        kept = self._recording.kept
        shown = [move for move in (kept and kept.moves) or [] if self._index in (None, move.phase)]
        moves = [move for move in shown if move.pipe == pipe]
        changes = ((1 if move.kind == "sent" else -1) if move.pipe == pipe else 0 for move in shown)
        queued = list(accumulate(changes, initial=0))
        values: dict[str, Value | None] = {
            "sent_order": [str(move.seq) for move in moves if move.kind == "sent"],
            "received_order": [str(move.seq) for move in moves if move.kind == "received"],
            "most_queued": max(queued),
            "fullest_at_move": queued.index(max(queued)),
            "lanes": len({move.lane for move in moves} - {None}),
        }
        return values if kept and kept.moves is not None else dict.fromkeys(values)

    @property
    def _at(self) -> int:
        return -1 if self._index is None else self._index


def _key(figure: str) -> str:
    key = re.sub(r"[\s_-]+", "_", figure.lower())
    return "colour" if key == "color" else key


def _number_or_text(fact: str) -> int | str:
    number = whole_number(fact)
    return fact if number is None else number


def _own_words(node: Node) -> str:
    """What tells it from others of its kind, in lower case: its table, its keys, or the step that it runs."""
    op = node.op
    if is_fallback(node):
        words = [operation_name(op) or ""]
    elif isinstance(op, Join):
        words = [brief(side) for key in op.keys for side in (key.left, key.right)]
    elif isinstance(op, Other) and op.operation == "merge-sorted":
        words = op.columns
    else:
        words = [table] if (table := table_of(node)) else keys_of(op)
    return " ".join(dict.fromkeys(words)).lower()


def _words_of(node: Node) -> set[str]:
    kind = node.kind.lower()
    return {
        node.id,
        kind,
        node.family.lower(),
        *re.findall(r"\w+", f"{kind} {_own_words(node)}"),
    }


def _with_id(node: Node) -> str:
    return f"{node.kind} {node.subject} ({node.id})" if node.subject else f"{node.kind} ({node.id})"
