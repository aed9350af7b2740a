"""Notes on an error about the rows that were being worked on, for a debugger to read."""

from collections.abc import Sequence
from dataclasses import dataclass

from morselflow.compute.buffers import Value
from morselflow.compute.frame import Frame
from morselflow.expressions.tree import Expression


@dataclass(slots=True)
class Blame:
    frame: Frame | None = None
    call: Expression | None = None
    """The element-wise call that failed, if its `args` line up with the frame's rows."""
    args: Sequence[Value] = ()
    row: int | None = None
    """The row at which the call failed, if it went through them one by one."""

    def __reduce__(self) -> tuple[type["Blame"], tuple[()]]:
        """An error that is pickled leaves the rows behind."""
        return Blame, ()


def blame_of(error: BaseException) -> Blame:
    """The error's note, which starts empty."""
    blame: Blame = vars(error).setdefault("_blame", Blame())
    return blame


def blame_call(error: BaseException, frame: Frame, call: Expression, args: Sequence[Value]) -> None:
    blame = blame_of(error)
    blame.frame, blame.call, blame.args = frame, call if call.elementwise else None, args
