"""How numba is set up for kernels and their helpers. `jit` imports this when the first kernel is loaded."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from morselflow.compute.fingerprint import fingerprint

_HELPER_OPTIONS: dict[str, Any] = {"inline": "always", "error_model": "numpy"}


def scalar_type(dtype: Any) -> Any:
    """numba's type for one of numpy's."""
    return numba.from_dtype(np.dtype(dtype))


def array_type(element: Any, writable: bool) -> Any:
    """numba's type for a contiguous array of one dimension."""
    return numba.types.Array(scalar_type(element), 1, "C", readonly=not writable)


def inlined(function: Callable[..., Any]) -> Any:
    """A helper whose code is copied into each caller."""
    return numba.njit(**_HELPER_OPTIONS)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """A helper that is called, and counts no references."""
    return register_jitable(error_model="numpy", _nrt=False)(function)


def kernel(
    function: Callable[..., Any], signature: tuple[Any, ...], nogil: bool, on_compiling: Callable[[], None]
) -> Any:
    """Read the function's machine code from the cache, or else say so and compile it."""
    options: dict[str, Any] = {"nogil": nogil, "error_model": "numpy"}
    compiled = numba.njit(**options)(function)
    # numba's cache goes by a function's name, so the name must tell apart all builds that differ.
    build = f"{options} {_HELPER_OPTIONS} boundscheck={bool(numba.config.BOUNDSCHECK)}"
    function.__qualname__ = f"{function.__name__}_{fingerprint(compiled.py_func, build)}"
    # numba caches beside the source, or failing that in the user's cache folder. Both may be read-only.
    with suppress(RuntimeError):
        compiled.enable_caching()
    with event.install_listener("numba:compile", _CompilingNotice(compiled, on_compiling)):
        compiled.compile(signature)
    compiled.disable_compile()
    return compiled


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """numba tells it only of code that is not in the cache."""

    def __init__(self, compiled: Any, on_compiling: Callable[[], None]) -> None:
        self._compiled, self._on_compiling = compiled, on_compiling

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self._compiled:
            _explain_once(bool(self._compiled.stats.cache_path))
            self._on_compiling()

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _explain_once(is_kept: bool) -> None:
    again = (
        "It keeps them for later runs."
        if is_kept
        else "To keep them for later runs, set NUMBA_CACHE_DIR to a folder that can be written."
    )
    print(f"morselflow is compiling its kernels. {again}", file=sys.stderr, flush=True)
