"""Kernels: Python loops that numba compiles to machine code, and that run without the GIL.

A kernel has one signature, read from its annotations. It is loaded when it is first called: compiled, or read
from numba's cache. numba itself is imported only then, so a program that runs no query never pays for it.
A run that is measured calls `load_kernels` before its clock starts, so compiling is never charged to a node.
"""

import inspect
import threading
from collections.abc import Callable
from functools import cache, partial, wraps
from importlib import import_module
from typing import Annotated, Any, NamedTuple, ParamSpec, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from morselflow.interruption import interruption_point

P = ParamSpec("P")
R = TypeVar("R")


class _Array(NamedTuple):
    element: Any
    writable: bool = False


Flags = Annotated[NDArray[np.bool_], _Array(np.bool_)]
Bytes = Annotated[NDArray[np.uint8], _Array(np.uint8)]
Rows = Annotated[NDArray[np.uint32], _Array(np.uint32)]
"""Row or group numbers. They are unsigned because numba tests a signed index for a negative value."""
Words = Annotated[NDArray[np.int64], _Array(np.int64)]
HalfWords = Annotated[NDArray[np.int32], _Array(np.int32)]
Hashes = Annotated[NDArray[np.uint64], _Array(np.uint64)]
Floats = Annotated[NDArray[np.float64], _Array(np.float64)]

FlagsOut = Annotated[NDArray[np.bool_], _Array(np.bool_, writable=True)]
BytesOut = Annotated[NDArray[np.uint8], _Array(np.uint8, writable=True)]
RowsOut = Annotated[NDArray[np.uint32], _Array(np.uint32, writable=True)]
WordsOut = Annotated[NDArray[np.int64], _Array(np.int64, writable=True)]
HashesOut = Annotated[NDArray[np.uint64], _Array(np.uint64, writable=True)]
FloatsOut = Annotated[NDArray[np.float64], _Array(np.float64, writable=True)]
Unsigned = Annotated[np.uint64, np.uint64]

NO_ROW = np.uint32(0xFFFF_FFFF)
"""Stands in a `Rows` array where there is no row."""

_COMPILER = "morselflow.compute.compiler"
_SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}


class _Kernel:
    def __init__(self, function: Callable[..., Any], releases_gil: bool) -> None:
        self.function, self.releases_gil = function, releases_gil
        self.compiled: Any = None

    def load(self, on_compiling: Callable[[], None] = lambda: None) -> None:
        from morselflow.compute import compiler

        with _loading:
            if self.compiled is not None:
                return
            _make_helpers()
            parameters = inspect.signature(self.function).parameters.values()
            kinds = [_SCALARS.get(each.annotation) or get_args(each.annotation)[1] for each in parameters]
            signature = tuple(
                compiler.array_type(*kind) if isinstance(kind, _Array) else compiler.scalar_type(kind)
                for kind in kinds
            )
            self.compiled = compiler.kernel(self.function, signature, self.releases_gil, on_compiling)
            _unloaded.remove(self)


class _Helper:
    """Holds the place of a function that kernels call, until numba is there to make it."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.made = cache(make)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with _loading:
            _make_helpers()
        return self.made()(*args, **kwargs)


_unloaded: list[_Kernel] = []
_namespaces: dict[int, dict[str, Any]] = {}
"""The globals of each module that has a kernel or a helper."""
_loading = threading.RLock()


def records(dtype: np.dtype[Any]) -> Any:
    """For an annotation: a writable array of records, whose fields a kernel reads as attributes."""
    return _Array(dtype, writable=True)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` for the types in its annotations. It does not check bounds."""
    return _loaded_on_call(function, releases_gil=True)


def brief_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that keeps the GIL, since it ends sooner than it could get that back."""
    return _loaded_on_call(function, releases_gil=False)


def _loaded_on_call(function: Callable[P, R], releases_gil: bool) -> Callable[P, R]:
    own = _Kernel(function, releases_gil)
    _unloaded.append(own)
    _namespaces[id(function.__globals__)] = function.__globals__

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if own.compiled is None:
            own.load()
        if releases_gil:
            interruption_point()
        result: R = own.compiled(*args, **kwargs)
        return result

    return call


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a small function that kernels call."""
    _namespaces[id(function.__globals__)] = function.__globals__
    return _Helper(lambda: import_module(_COMPILER).inlined(function))


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a longer function that kernels call. It is compiled once, and not again at each call.

    It cannot make an array. That spares it counting references to those that it is given.
    """
    _namespaces[id(function.__globals__)] = function.__globals__
    return _Helper(lambda: import_module(_COMPILER).subroutine(function))


def intrinsic_in(module: str, name: str) -> Callable[..., Any]:
    """A numba intrinsic, for kernels to call. Its module is imported only when one is loaded."""
    return _Helper(lambda: getattr(import_module(module), name))


def _make_helpers() -> None:
    """numba finds a helper among its caller's globals, so each takes the place of its stand-in there."""
    for namespace in list(_namespaces.values()):
        for name, value in list(namespace.items()):
            if isinstance(value, _Helper):
                namespace[name] = value.made()


def load_compiler() -> None:
    """Import numba, and no kernel yet."""
    import_module(_COMPILER)


def load_next_kernel(on_compiling: Callable[[], None] = lambda: None) -> bool:
    """Load one more kernel, or return False if none is left. `on_compiling` tells that it is not cached."""
    with _loading:
        if not _unloaded:
            return False
        _unloaded[0].load(on_compiling)
        return True


def load_kernels(on_compiling: Callable[[float], None] = lambda share: None) -> None:
    """Make every kernel ready to call.

    Before each that is not in the cache, `on_compiling` is told what share of them is done.
    """
    count = len(_unloaded)
    while _unloaded:
        load_next_kernel(partial(on_compiling, max(0.0, 1 - len(_unloaded) / count)))
