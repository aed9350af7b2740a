"""Noting each call that builds one of Polars' LazyFrames.

Every such call ends by wrapping a native plan in a new LazyFrame. Only that last function is replaced, and it
reads the call off the stack. So the tap is not on the stack while Polars warns, raises or calls back.
"""

from __future__ import annotations

import functools
import re
import sys
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from types import FrameType
from typing import Any

from .calls import Instruction, instruction_of, is_the_users
from .wrapping import Intercepted, around, intercepting, replace

_PASSING_THROUGH = ("wrap_ldf", "wrapper")
_EAGER_MODULES = ("polars.dataframe", "polars.series")
_INPUT_NAMES = (("self", "other", "others", "indices"), ("elems",), ("lfs",), ("lf",))
"""Polars' variables for the frames that a call works on. The first group that has any counts."""
_OPTION_NAMES = (
    *("how", "validate", "by", "by_left_", "by_right_", "index_column", "descending"),
    *("columns", "existing", "new", "name", "source", "sources"),
)
_PLAIN_TYPES = (bool, str, int)
_MAX_CALLERS = 12
_MAX_CALL_PATHS = 16

Line = tuple[str, int]


class TracedCall:
    """One frame's making. It holds no frame, and no expression that the frame's plan does not hold."""

    __slots__ = ("builder", "callers", "expressions", "inputs", "instruction", "method", "options")

    def __init__(self, method: str, builder: str, instruction: Instruction | None = None) -> None:
        self.method = method
        """What the user called, such as `head`."""
        self.builder = builder
        """The function of Polars' that made the plan, such as `slice`."""
        self.instruction = instruction
        self.callers: tuple[Line, ...] = ()
        self.inputs: list[TracedCall] = []
        self.expressions: list[Any] = []
        self.options: dict[str, object] = {}


class Tracer:
    """The calls behind the frames that are alive."""

    def __init__(self) -> None:
        self._notes: dict[int, tuple[weakref.ref[Any], Any]] = {}
        """By an object's id: a frame's call, a SQL context's tables, or the call paths in a piece of code."""
        self._named_after_values: set[str] = set()
        """The columns that a DataFrame's `pivot` or `to_dummies` has made. Their names are data."""
        self._lock = threading.RLock()
        self._users = 0
        self._hooks = ExitStack()

    def call_of(self, frame: object) -> TracedCall:
        """A frame that was built out of the tracer's sight has a call with no place."""
        if id(frame) not in self._notes:
            self._keep(frame, TracedCall("", ""))
        call: TracedCall = self._notes[id(frame)][1]
        return call

    def caller_of(self, call: TracedCall) -> Line | None:
        """If the call's place has been reached in several ways, the line that sets this one apart."""
        paths = self._call_paths(call.instruction) if call.instruction else []
        for depth, caller in enumerate(call.callers):
            if any(path[depth : depth + 1] != (caller,) for path in paths):
                return caller
        return None

    @contextmanager
    def tracing(self) -> Iterator[None]:
        """Polars must be imported. Several threads may trace at once."""
        with self._lock:
            if not self._users:
                self._install(sys.modules["polars"])
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._hooks.close()

    def _install(self, polars: Any) -> None:
        self._polars = polars
        self._group_by = sys.modules["polars.lazyframe.group_by"].LazyGroupBy
        self._native_expression = type(polars.col("")._pyexpr)
        make_frame, start_group_by = polars.LazyFrame._from_pyldf.__func__, self._group_by.__init__

        def _from_pyldf(cls: type, ldf: object) -> object:
            frame = make_frame(cls, ldf)
            self._note(frame)
            return frame

        def __init__(group_by: object, *arguments: object, **options: object) -> None:
            start_group_by(group_by, *arguments, **options)
            self._note(group_by)

        vars(_from_pyldf)["tracer"] = self
        replace(self._hooks, polars.LazyFrame, "_from_pyldf", classmethod(_from_pyldf))
        replace(self._hooks, self._group_by, "__init__", __init__)
        context = polars.SQLContext
        replace(self._hooks, context, "register", around(context.register, self._registering))
        for name in ("pivot", "to_dummies"):
            method = getattr(polars.DataFrame, name)
            replace(self._hooks, polars.DataFrame, name, intercepting(method, self._widening))

    @contextmanager
    def _widening(self, call: Intercepted) -> Iterator[None]:
        yield
        self._named_after_values |= set(call.result.columns) - set(call.first("self", 0).columns)

    @contextmanager
    def _registering(self, *arguments: Any, **options: Any) -> Iterator[None]:
        yield
        given = dict(zip(("self", "name", "frame"), arguments), **options)  # noqa: B905 (for Python 3.9)
        context, frame = given["self"], given["frame"]
        tables = self._table_for(context)
        tables.pop(given["name"], None)
        if isinstance(frame, self._polars.LazyFrame):
            tables[given["name"]] = self.call_of(frame)

    def _call_paths(self, instruction: Instruction) -> list[tuple[Line, ...]]:
        """The ways in which a place in the code has been reached."""
        paths: list[tuple[Line, ...]] = self._table_for(instruction.code).setdefault(instruction.offset, [])
        return paths

    def _table_for(self, owner: object) -> dict[Any, Any]:
        if id(owner) not in self._notes:
            self._keep(owner, {})
        table: dict[Any, Any] = self._notes[id(owner)][1]
        return table

    def _keep(self, owner: object, note: object) -> None:
        # The callback is built in, so no Python code runs when a frame is freed.
        forget = functools.partial(self._notes.pop, id(owner))
        self._notes[id(owner)] = (weakref.ref(owner, forget), note)

    def _note(self, made: object) -> None:
        try:  # noqa: SIM105 (`suppress` is slow)
            self._note_call(made, sys._getframe(2))
        except Exception:  # Polars' variables are private. The frame then counts as untraced.
            pass

    def _note_call(self, made: object, frame: FrameType | None) -> None:
        in_polars: list[FrameType] = []
        while frame is not None and not is_the_users(frame):
            if _module(frame).startswith("polars") and frame.f_code.co_name not in _PASSING_THROUGH:
                in_polars.append(frame)
            frame = frame.f_back
        builder, entry = in_polars[0], in_polars[-1]
        method, name = entry.f_code.co_name, builder.f_code.co_name
        if _module(entry).startswith(_EAGER_MODULES) and not method.startswith(("lazy", "write_")):
            return  # The frame is gone again before the user's call returns.
        variables = builder.f_locals
        owner = variables.get("self")
        call = TracedCall(
            "LazyFrame" if method == "__init__" else method,
            f"group_by.{name}" if isinstance(owner, self._group_by) else name,
            frame and instruction_of(frame),
        )
        call.callers = tuple(_callers_of(frame))
        if isinstance(owner, self._polars.DataFrame):
            call.options = {"columns": owner.columns, "rows": owner.height}
            if generated := self._named_after_values.intersection(owner.columns):
                call.options["generated"] = sorted(generated)
        elif isinstance(owner, self._polars.SQLContext):
            call.inputs = self._tables_in(variables["query"], owner)
            call.options = {"query": [variables["query"]]}
        elif name == "update":  # It hands on a frame that its own traced calls have made.
            call.inputs = [self.call_of(variables["result"])]
        else:
            call.inputs = self._inputs(in_polars[:2] if "sink" in name else [builder], made)
            call.expressions, call.options = self._expressions(variables), _options(variables)
        self._keep(made, call)
        if method == "__init__" and isinstance(entry.f_locals["self"], self._polars.LazyFrame):
            self._keep(entry.f_locals["self"], call)  # It takes over the plan of the frame just made.
        if call.instruction:
            paths = self._call_paths(call.instruction)
            if len(paths) < _MAX_CALL_PATHS and call.callers not in paths:
                paths.append(call.callers)

    def _inputs(self, frames: Sequence[FrameType], made: object) -> list[TracedCall]:
        kinds = (self._polars.LazyFrame, self._group_by)
        for frame in frames:
            variables = frame.f_locals
            for names in _INPUT_NAMES:
                values = [each for name in names if name in variables for each in _items(variables[name])]
                if found := [each for each in values if isinstance(each, kinds) and each is not made]:
                    return [self.call_of(each) for each in found]
        return []

    def _tables_in(self, query: str, context: object) -> list[TracedCall]:
        tables = self._table_for(context)
        return [call for name, call in tables.items() if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", query)]

    def _expressions(self, variables: Mapping[str, object]) -> list[Any]:
        """The native ones that the arguments were parsed into, or else the arguments themselves."""
        native: dict[int, Any] = {}
        given: list[Any] = []
        for value in variables.values():
            if value is None or type(value) in _PLAIN_TYPES:  # As most of a scan's many options are.
                continue
            items = _items(value)
            if items and isinstance(items[0], self._native_expression):
                native.update((id(each), each) for each in items)
            elif isinstance(value, self._polars.Expr):
                given.append(value)
        return [*native.values()] or [each._pyexpr for each in given]


_OWN_TRACER = Tracer()


def tracer() -> Tracer:
    """The process's tracer. A script that is being recorded may import a second copy of this package."""
    hook = sys.modules["polars"].LazyFrame._from_pyldf
    found: Tracer = getattr(hook, "tracer", _OWN_TRACER)
    return found


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _callers_of(frame: FrameType | None) -> Iterator[Line]:
    """Up to the top level of a module or of a notebook's cell."""
    for _ in range(_MAX_CALLERS):
        if frame is None or frame.f_back is None or frame.f_code.co_name == "<module>":
            return
        frame = frame.f_back
        if is_the_users(frame):
            yield frame.f_code.co_filename, frame.f_lineno


def _items(value: object) -> Sequence[Any]:
    """A generator or a collection of the user's is never iterated."""
    return value if type(value) is list or type(value) is tuple else (value,)


def _options(variables: Mapping[str, object]) -> dict[str, object]:
    options: dict[str, object] = {}
    for name in _OPTION_NAMES:
        if name in variables:
            items = _items(variables[name])
            items = items[:1] if name.startswith("source") else items
            if plain := [str(each) for each in items if isinstance(each, (str, bool, PurePath))]:
                options[name] = plain
    return options
