"""map: call a function on each morsel, such as explode, unpivot or one of the user's."""

from collections.abc import Callable

from morselflow.compute.frame import Frame
from morselflow.nodes.parts.streaming import mirror, spawn_lanes
from morselflow.runtime.node import ComputeNode, Inputs, Outputs
from morselflow.runtime.ports import Ports
from morselflow.runtime.state import ExecutionState


class FunctionNode(ComputeNode):
    name = "map"

    def __init__(self, function: Callable[[Frame], Frame]) -> None:
        super().__init__()
        self._function = function

    def update_state(self, recv: Ports, send: Ports, state: ExecutionState) -> None:
        mirror(recv, send)

    def spawn(self, inputs: Inputs, outputs: Outputs, state: ExecutionState) -> None:
        # The function may return far more rows than it was given.
        spawn_lanes(
            self,
            inputs,
            outputs,
            state,
            lambda frame: self._function(frame).split(state.settings.morsel_rows),
        )
