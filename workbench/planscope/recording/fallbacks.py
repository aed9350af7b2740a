"""What a red node's reason says about Polars."""

from planscope.recording.model import Node


def polars_streams(node: Node) -> bool:
    """Whether only morselflow falls back here. Of several causes, those that Polars shares say "at once"."""
    reason = node.reason or ""
    return "streams it" in reason and "at once" not in reason
