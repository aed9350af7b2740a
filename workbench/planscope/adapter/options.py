"""Options that several calls and steps share, as morselflow spells them."""

from morselflow.api.datatypes import TimeUnit
from morselflow.compute.aggregation.quantiles import Interpolation
from morselflow.compute.time.time_windows import Closed
from planscope.adapter.operands import chosen, require
from planscope.capture.written import Tree

_CLOSED: dict[str, Closed] = {"Left": "left", "Right": "right", "Both": "both", "None": "none"}
_UNITS: dict[str, TimeUnit] = {"Nanoseconds": "ns", "Microseconds": "us", "Milliseconds": "ms"}
_INTERPOLATIONS: dict[str, Interpolation] = {
    "Nearest": "nearest",
    "Lower": "lower",
    "Higher": "higher",
    "Midpoint": "midpoint",
    "Linear": "linear",
}


def closed_of(option: Tree) -> Closed:
    """Which ends of a window belong to it."""
    return chosen(option, _CLOSED)


def unit_of(option: Tree) -> TimeUnit:
    """A unit of time."""
    return chosen(option, _UNITS)


def interpolation_of(option: Tree) -> Interpolation:
    """How a quantile between two values is found."""
    return chosen(option, _INTERPOLATIONS)


def interval_of(option: Tree) -> str:
    """A duration as text, such as `1mo2d`."""
    require(option.keys() == {"months", "weeks", "days", "nsecs", "negative", "parsed_int"})
    counts = {"mo": option["months"], "w": option["weeks"], "d": option["days"]}
    rest = option["nsecs"]
    if option["parsed_int"]:
        counts["i"] = rest
    else:
        for unit, size in {"h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9, "us": 10**3, "ns": 1}.items():
            counts[unit], rest = divmod(rest, size)
    text = "".join(f"{count}{unit}" for unit, count in counts.items() if count)
    return ("-" if option["negative"] else "") + (text or ("0i" if option["parsed_int"] else "0d"))


def order_of(
    *, descending: Tree, nulls_last: Tree, multithreaded: bool, maintain_order: bool, limit: None
) -> dict[str, Tree]:
    """The arguments of a sort. morselflow's sorts are stable, which suits either `maintain_order`."""
    require(limit is None)
    flags = {"descending": descending, "nulls_last": nulls_last}
    return {
        name: each[0] if isinstance(each, list) and len(each) == 1 else each for name, each in flags.items()
    }
