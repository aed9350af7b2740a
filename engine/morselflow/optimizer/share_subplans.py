"""Compute a subplan that occurs twice only once. Lowering then feeds its consumers from a multiplexer.

join                    join
  group-by                group-by (shared #1)
    scan a      ->          scan a
  group-by                group-by (shared #1)
    scan a
"""

from collections.abc import Sequence

from morselflow.logical.node import LogicalNode, rewrite
from morselflow.logical.plan import Sink


def share_subplans(roots: Sequence[LogicalNode]) -> list[LogicalNode]:
    first_of: dict[object, LogicalNode] = {}

    def share(node: LogicalNode) -> LogicalNode:
        return node if isinstance(node, Sink) else first_of.setdefault(node.signature(), node)

    return rewrite(roots, share)
