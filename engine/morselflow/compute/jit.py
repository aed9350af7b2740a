"""Kernels: Python loops that numba compiles to machine code, and that run without the GIL.

A kernel has one signature, read from its annotations. All are compiled (or read from numba's cache) by
`load_kernels` before a query's clock starts, so compiling is never charged to a node.
"""

import inspect
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Annotated, Any, ParamSpec, TypeVar, get_args

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from morselflow.compute.fingerprint import fingerprint
from morselflow.interruption import interruption_point

P = ParamSpec("P")
R = TypeVar("R")


def _array(element: Any, *, writable: bool = False) -> Any:
    return numba.types.Array(element, 1, "C", readonly=not writable)


Flags = Annotated[NDArray[np.bool_], _array(numba.boolean)]
Bytes = Annotated[NDArray[np.uint8], _array(numba.uint8)]
Rows = Annotated[NDArray[np.uint32], _array(numba.uint32)]
"""Row or group numbers. They are unsigned because numba tests a signed index for a negative value."""
Words = Annotated[NDArray[np.int64], _array(numba.int64)]
HalfWords = Annotated[NDArray[np.int32], _array(numba.int32)]
Hashes = Annotated[NDArray[np.uint64], _array(numba.uint64)]
Floats = Annotated[NDArray[np.float64], _array(numba.float64)]

FlagsOut = Annotated[NDArray[np.bool_], _array(numba.boolean, writable=True)]
BytesOut = Annotated[NDArray[np.uint8], _array(numba.uint8, writable=True)]
RowsOut = Annotated[NDArray[np.uint32], _array(numba.uint32, writable=True)]
WordsOut = Annotated[NDArray[np.int64], _array(numba.int64, writable=True)]
HashesOut = Annotated[NDArray[np.uint64], _array(numba.uint64, writable=True)]
FloatsOut = Annotated[NDArray[np.float64], _array(numba.float64, writable=True)]
Unsigned = Annotated[np.uint64, numba.uint64]

NO_ROW = np.uint32(0xFFFF_FFFF)
"""Stands in a `Rows` array where there is no row."""

_KERNEL_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_HELPER_OPTIONS: dict[str, Any] = {"inline": "always", "error_model": "numpy"}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_pending: list[tuple[Any, tuple[Any, ...]]] = []
_loading = threading.Lock()


def records(dtype: np.dtype[Any]) -> Any:
    """For an annotation: a writable array of records, whose fields a kernel reads as attributes."""
    return _array(numba.from_dtype(dtype), writable=True)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` for the types in its annotations. It does not check bounds."""
    return _compiled(function, _KERNEL_OPTIONS)


def brief_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that keeps the GIL, since it ends sooner than it could get that back."""
    return _compiled(function, _KERNEL_OPTIONS | {"nogil": False})


def _compiled(function: Callable[P, R], options: dict[str, Any]) -> Callable[P, R]:
    annotations = (parameter.annotation for parameter in inspect.signature(function).parameters.values())
    signature = tuple(_SCALARS.get(annotation) or get_args(annotation)[1] for annotation in annotations)
    compiled = numba.njit(**options)(function)
    _pending.append((compiled, signature))

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if _pending:
            load_kernels()
        interruption_point()
        result: R = compiled(*args, **kwargs)
        return result

    return call


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a small function that kernels call."""
    compiled: Callable[P, R] = numba.njit(**_HELPER_OPTIONS)(function)
    return compiled


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a longer function that kernels call. It is compiled once, and not again at each call.

    It cannot make an array. That spares it counting references to those that it is given.
    """
    compiled: Callable[P, R] = register_jitable(error_model="numpy", _nrt=False)(function)
    return compiled


def _enable_caching(compiled: Any) -> None:
    """numba's cache goes by a function's name, so the name must tell apart all builds that differ."""
    function = compiled.py_func
    own_options = {name: compiled.targetoptions[name] for name in _KERNEL_OPTIONS}
    options = f"{own_options} {_HELPER_OPTIONS} boundscheck={bool(numba.config.BOUNDSCHECK)}"
    function.__qualname__ = f"{function.__name__}_{fingerprint(function, options)}"
    # numba caches beside the source, or failing that in the user's cache folder. Both may be read-only.
    with suppress(RuntimeError):
        compiled.enable_caching()


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once. numba tells it only of code that is not in the cache."""

    def __init__(self, on_compiling: Callable[[], None]) -> None:
        self._on_compiling = on_compiling
        self._given = False

    def on_start(self, started: Any) -> None:
        compiled = started.data["dispatcher"]
        if self._given or not _pending or compiled is not _pending[0][0]:
            return
        self._given = True
        again = (
            "Later runs will not have to."
            if compiled.stats.cache_path
            else "To keep them for later runs, set NUMBA_CACHE_DIR to a folder that can be written."
        )
        print(f"morselflow is compiling its kernels. {again}", file=sys.stderr, flush=True)
        self._on_compiling()

    def on_end(self, ended: Any) -> None:
        pass


def load_kernels(on_compiling: Callable[[], None] = lambda: None) -> None:
    """Make every kernel ready to call. The first call after an install has to compile, and says so."""
    if not _pending:
        return
    with _loading, event.install_listener("numba:compile", _CompilingNotice(on_compiling)):
        while _pending:
            compiled, signature = _pending[0]
            _enable_caching(compiled)
            compiled.compile(signature)
            compiled.disable_compile()
            _pending.pop(0)  # From the front: an import may have added to the end meanwhile.
