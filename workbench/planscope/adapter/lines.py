"""The user's lines: each traced call of Polars' as a step of morselflow's."""

from morselflow.source import Instruction, Source, Step, merged
from morselflow.traversal import post_order
from planscope.capture.tap.tracing import TracedCall
from planscope.capture.written import Written


class Lines:
    """The steps of one query. A frame that was built out of the tracer's sight has none."""

    def __init__(self) -> None:
        self._steps: dict[TracedCall, Step] = {}

    def source_of(self, node: Written) -> Source | None:
        """The node's place and steps. A group-by and its `agg` are two steps, and it points at the first."""
        if node.call is None or node.call.instruction is None:
            return None
        step = self._step_of(node.call)
        if node.call.builder.startswith("group_by.") and step.inputs:
            grouping = step.inputs[0]
            while grouping.method == "having" and grouping.inputs:
                grouping = grouping.inputs[0]
            return merged([grouping.source, step.source])
        return step.source

    def _step_of(self, last: TracedCall) -> Step:
        for call in post_order([last], lambda call: [] if call in self._steps else _placed_inputs(call)):
            if call not in self._steps:
                assert call.instruction is not None
                code, offset, line = call.instruction
                place = Source(code.co_filename, line, instruction=Instruction(code, offset))
                self._steps[call] = Step(
                    call.method, place, [self._steps[each] for each in _placed_inputs(call)]
                )
        return self._steps[last]


def _placed_inputs(call: TracedCall) -> list[TracedCall]:
    return [each for each in call.inputs if each.instruction is not None]
