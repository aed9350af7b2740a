"""Following a column through the nodes around one node, to learn what the user's code calls it.

An engine makes several nodes of one step. For `group_by(pl.col("id") % 4)`, Polars first computes the key
in a select, under the name `id`, so the group-by's `id` is not that of the user's frame.
"""

from collections.abc import Iterable

from planscope.analysis.findings.plan import Plan
from planscope.analysis.operators import computed_by, is_grouping, is_operation, is_projection
from planscope.recording.expressions import Column
from planscope.recording.model import Node
from planscope.recording.operators import Project, Window


def is_input_column(plan: Plan, node: Node, name: str, port: int = 0) -> bool:
    """Whether a column that the node reads is certain to be in the frame that its step was applied to."""
    inputs = plan.inputs(node)
    if name in plan.temporaries or port >= len(inputs):
        return False
    earlier: Node | None = inputs[port]
    while earlier and _may_share_a_step(earlier, node) and _only_adds_columns(earlier):
        if name in computed_by(earlier.op):
            return not (earlier.steps and node.steps) and _is_an_earlier_step(plan, earlier, node)
        earlier = _input_with(plan, earlier, name)
    return earlier is not None


def follows_other_rows(plan: Plan, node: Node) -> bool:
    """Whether the step may first compute a value, such as a key, from other rows than its own."""
    return any(_reads_other_rows(node, plan.chain_before(earlier)) for earlier in plan.inputs(node))


def precedes_other_rows(plan: Plan, node: Node) -> bool:
    """Whether the step may go on to compute such a value, as a second window does."""
    return _reads_other_rows(node, plan.chain_after(node))


def name_in_query(plan: Plan, node: Node, name: str) -> str | None:
    """What the query calls a column that the node makes. None if it is only part of a larger expression."""
    later = plan.chain_after(node)
    while name in plan.temporaries:
        following = next(later, None)
        if following is None:
            return None
        copies = (new for new, value in computed_by(following.op).items() if value == Column(name=name))
        name = next(copies, name)
    return name


def _is_an_earlier_step(plan: Plan, maker: Node, node: Node) -> bool:
    """For a recording without steps: whether the user wrote the node that computes a column for `node`.

    What an engine computes for a step has a temporary name, with two exceptions that can have the name
    of a key: the select just before a streaming group-by, and a value that needs other rows.
    """
    if isinstance(maker.op, Project) and maker.op.keeps_others:
        return True
    is_key_select = is_grouping(node) and maker is plan.inputs(node)[0]
    return is_projection(maker) and not is_key_select and not follows_other_rows(plan, maker)


def _reads_other_rows(node: Node, neighbours: Iterable[Node]) -> bool:
    """Of the nearest neighbour that is more than a projection."""
    nearest = next((each for each in neighbours if not is_projection(each)), None)
    if nearest is None or not _may_share_a_step(nearest, node):
        return False
    return _only_adds_columns(nearest) or is_operation(nearest, "multiplexer")


def _may_share_a_step(one: Node, other: Node) -> bool:
    return not (one.steps and other.steps) or not set(one.steps).isdisjoint(other.steps)


def _only_adds_columns(node: Node) -> bool:
    return isinstance(node.op, Project | Window) or is_operation(node, "zip")


def _input_with(plan: Plan, node: Node, name: str) -> Node | None:
    inputs = plan.inputs(node)
    if len(inputs) == 1:
        return inputs[0]
    return next((each for each in inputs if name in (each.columns or {})), None)
