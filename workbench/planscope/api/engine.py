"""`planscope.MorselflowEngine`, whether or not Polars is installed."""

from typing import TYPE_CHECKING

from planscope.adapter.versions import require_polars

if TYPE_CHECKING:
    from planscope.adapter.engine import MorselflowEngine as MorselflowEngine
else:

    def __getattr__(name: str) -> object:
        """The class derives from one of Polars', so it is loaded only when it is asked for."""
        if name != "MorselflowEngine":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            require_polars()
        except ImportError:
            return _without_polars  # So that `from planscope import *` works, and only a call fails.
        from planscope.adapter.engine import MorselflowEngine

        return MorselflowEngine


def _without_polars(*, strict: bool = False) -> None:
    """Raises ImportError, which says what version of Polars `MorselflowEngine` needs."""
    require_polars()
