"""Reporting the calls on a DataFrame that may be heavy. They run at once, and Polars has no plan for them."""

from __future__ import annotations

import functools
import itertools
import sys
import threading
import time
from contextlib import ExitStack
from typing import Any

from .auditing import auditors
from .calls import current_call
from .hooks import is_unwatched
from .wire import Sender
from .wrapping import around, replace

_METHODS = {
    ("polars", "DataFrame"): (
        "bottom_k describe explode filter join join_asof join_where map_rows merge_sorted partition_by pivot "
        "rows select sort sql to_dicts to_dummies to_numpy to_pandas top_k transpose unique unpivot update "
        "upsample with_columns write_avro write_database write_excel write_json"
    ),
    ("polars.dataframe.group_by", "GroupBy"): "agg map_groups",
    ("polars.dataframe.group_by", "DynamicGroupBy"): "agg map_groups",
    ("polars.dataframe.group_by", "RollingGroupBy"): "agg map_groups",
}
_WORTH_AN_AUDIT = ("filter", "join", "join_asof", "join_where", "unique")
_MANY_ROWS = 10_000
SLOW_NS = 50_000_000
_numbers = itertools.count(1)


def report_eager_calls(undo: ExitStack, sender: Sender) -> None:
    """Until `undo` is closed. Polars must be imported."""
    under_way: set[int] = set()
    for (module, name), methods in _METHODS.items():
        owner: Any = getattr(sys.modules.get(module), name, None)
        for method in methods.split():
            if hasattr(owner, method):
                context = functools.partial(_EagerCall, sender, under_way, method)
                replace(undo, owner, method, around(getattr(owner, method), context))


class _EagerCall:
    """A call on many rows is reported as it starts. One on few rows is reported afterwards, if it was slow.

    `under_way` has the threads that are in such a call. What that call calls is a part of it.
    """

    def __init__(
        self, sender: Sender, under_way: set[int], method: str, /, *arguments: Any, **options: Any
    ) -> None:
        self._sender, self._under_way, self._method = sender, under_way, method
        self._is_inner = threading.get_ident() in under_way
        self._rows = _height(arguments[0]) if arguments else 0
        if method.startswith("join"):  # It may pair every row with every other.
            self._rows *= _height(arguments[1] if len(arguments) > 1 else options.get("other"))
        self._key: str | None = None

    def __enter__(self) -> None:
        self._under_way.add(threading.get_ident())
        is_missed = self._sender in auditors and self._method in _WORTH_AN_AUDIT
        if is_missed and not (self._is_inner or is_unwatched()) and (source := current_call().source):
            self._sender.send("unaudited", function=self._method, file=source["file"], line=source["line"])
        self._started_ns = time.monotonic_ns()
        if self._rows >= _MANY_ROWS and not self._is_inner:
            self._start(is_late=False)

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if self._is_inner:
            return
        self._under_way.discard(threading.get_ident())
        if self._key is None and time.monotonic_ns() - self._started_ns >= SLOW_NS:
            self._start(is_late=True)
        if self._key is not None:
            if error is not None:
                self._sender.send("failed", query=self._key, message=type(error).__name__)
            self._sender.send("ended", query=self._key)

    def _start(self, *, is_late: bool) -> None:
        self._key, call = f"eager-{next(_numbers)}", current_call()
        self._sender.send(
            "eager",
            query=self._key,
            at_ns=self._started_ns,
            source=call.source,
            function=self._method,
            is_late=is_late,
        )


def _height(owner: object) -> int:
    """Of a DataFrame, or of the one that a group-by is on."""
    data_frame = sys.modules["polars"].DataFrame
    frame = owner if isinstance(owner, data_frame) else getattr(owner, "__dict__", {}).get("df")
    return int(frame._df.height()) if isinstance(frame, data_frame) else 0
