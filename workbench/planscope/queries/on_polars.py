"""What a query file's settings mean when its frame is one of Polars'."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

from morselflow.exceptions import ConfigError

_MORSELFLOWS_OWN = {
    "lanes": "Polars ran without the number of lanes, which is a setting of morselflow.",
    "memory_limit": "Polars ran without the memory limit, which is a setting of morselflow.",
    "disabled_rules": "Polars ran with all its own rules: those that are switched off are morselflow's.",
    "build_sides": "Polars chose its own build sides: one can be forced only on morselflow.",
}


def unused_settings(settings: Mapping[str, object]) -> dict[str, str]:
    """A sentence for each of the settings that Polars cannot be given, by the setting's name."""
    unused = {name: sentence for name, sentence in _MORSELFLOWS_OWN.items() if settings[name]}
    threads = sys.modules["polars"].thread_pool_size()
    if settings["threads"] not in (None, threads):
        unused["threads"] = (
            f"Polars ran on {threads} threads and not {settings['threads']}: "
            "set POLARS_MAX_THREADS before planscope starts."
        )
    return unused


@contextmanager
def polars_settings(
    threads: int | None, morsel_rows: int | None, others: Mapping[str, object]
) -> Iterator[None]:
    """Apply a query's settings to Polars. Raises ConfigError for one that it cannot be given.

    `others` are the settings that only morselflow has.
    """
    polars = sys.modules["polars"]
    if given := [name for name, value in others.items() if value]:
        raise ConfigError(f"{given[0]} is a setting of morselflow, and this query is on Polars.")
    if threads not in (None, polars.thread_pool_size()):
        raise ConfigError(
            f"Polars has {polars.thread_pool_size()} threads, and fixes their number when it is imported. "
            f"For {threads}, set POLARS_MAX_THREADS before planscope starts."
        )
    _warm_up()
    with polars.Config(**({"streaming_chunk_size": morsel_rows} if morsel_rows else {})):
        yield


@cache
def _warm_up() -> None:
    """Start Polars' threads and load its code, which would otherwise be charged to the first query."""
    frame = sys.modules["polars"].LazyFrame({"key": [1, 2]})
    frame.join(frame, on="key").group_by("key").len().sort("len").collect(engine="streaming")
