"""The one red node that stands for a query that could not be streamed at all. It has no ports."""

from collections.abc import Callable

import pyarrow as pa

from morselflow.nodes.base.stateful import Starting, State, StatefulNode
from morselflow.runtime.node import Stage
from morselflow.runtime.ports import Ports
from morselflow.runtime.state import ExecutionState
from morselflow.runtime.working_memory import LEAST_MEASURED_BYTES
from morselflow.style import Style


class WholeQueryNode(StatefulNode):
    """Holds the query's results, which the in-memory executor makes in the node's first state update.

    States: done.
    """

    name = "in-memory-map"
    style = Style.FALLBACK

    def __init__(self, execute: Callable[[], list[pa.Table]], cause: str) -> None:
        super().__init__()
        self.reason = f"runs the whole query on the in-memory executor, because {cause}"
        self._execute = execute
        self.state = Starting(self._run_query)

    def _run_query(self, execution: ExecutionState) -> State:
        # How much it will read is not known, so it is always measured.
        with execution.memory.measuring(self.memory, LEAST_MEASURED_BYTES):
            results = self._execute()
            self.memory.add(sum(table.nbytes for table in results))
        self.report.result_rows = [table.num_rows for table in results]
        return Complete(results)

    @property
    def results(self) -> list[pa.Table]:
        """A table for each sink, once the query has succeeded."""
        assert isinstance(self.state, Complete)
        return self.state.results


class Complete(State):
    """Holds a table for each of the query's sinks."""

    stage = Stage.DONE

    def __init__(self, results: list[pa.Table]) -> None:
        self.results = results

    def set_ports(self, recv: Ports, send: Ports) -> None:
        """There are none."""
