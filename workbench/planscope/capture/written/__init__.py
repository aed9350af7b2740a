"""A Polars frame as it was written: its steps, their inputs and arguments, and a frame for each step.

This package imports Polars. It reads the form in which Polars serializes a plan, which is there for any
frame, and adds the traced calls where the frame was built under the tap.
"""

from planscope.capture.written.encoding import Tree, UnreadableError, expression_of, tree_of
from planscope.capture.written.node import Written, nodes_of
from planscope.capture.written.reading import read_frames

__all__ = ["Tree", "UnreadableError", "Written", "expression_of", "nodes_of", "read_frames", "tree_of"]
