"""Ways to write an operation so that it does not fall back to memory.

Each reads the red node's detail, and offers nothing unless it understands all that it needs.
In a rewrite, `lf` is the frame that the operation is applied to.
"""

from planscope.analysis.findings.rewrites.expressions import median_over, of_expression
from planscope.analysis.findings.rewrites.steps import STEPS
from planscope.analysis.findings.rewrites.writing import Columns, Rewrite
from planscope.recording.model import Node


def rewrite_of(node: Node, inputs: list[Columns]) -> Rewrite | None:
    """`inputs` has the columns of each of the node's inputs."""
    if node.kind == "columnar-function":
        is_simple = len(inputs) == 1 and len(inputs[0]) <= 1 and node.detail
        return of_expression(node, node.detail[0], inputs[0]) if is_simple else None
    step, *lines = node.detail or [""]
    if step == "select" and inputs:
        rewrites = (median_over(line) or of_expression(node, line, inputs[0]) for line in lines)
        return next(filter(None, rewrites), None)
    if step not in STEPS or not inputs:
        return None
    options = {name: value for name, _, value in (line.partition(": ") for line in lines)}
    return STEPS[step](node, options, inputs[0])
