"""The types with which morselflow and Polars can give different values, whatever the call.

In each of these cases morselflow's value is the exact one. The adapter still gives Polars', so it leaves the
call to Polars. What concerns one call alone is beside that call, in `functions`.
"""

from collections.abc import Sequence

import polars as pl

from morselflow import types
from planscope.adapter.operands import Operand

_READING_THE_CLOCK = ("dt.", "cast", "datetime", "str.strptime", "rolling", "concat_str", "format")
_MOVING_IN_TIME = ("dt.offset_by", "dt.truncate", "dt.round", "dt.month_", "dt.replace_time_zone", "datetime")


def may_differ(name: str, operands: Sequence[Operand], result: pl.DataType) -> bool:
    """Whether some values of these types give another result on morselflow."""
    dtypes = [*(each.dtype for each in operands), result]
    reads_the_clock = name.startswith(_READING_THE_CLOCK) and name != "dt.convert_time_zone"
    return (
        (reads_the_clock and any(map(has_summer_time, dtypes)))
        or _leaves_nanoseconds(name, dtypes)
        or _mixes_signs(name, operands)
    )


def has_summer_time(dtype: pl.DataType) -> bool:
    """Whether it may have. Polars' rules for summer time end with 2099, and morselflow's go on."""
    return isinstance(dtype, pl.Datetime) and dtype.time_zone not in (None, "UTC")


def is_spelt_alike_in_json(dtype: types.Type) -> bool:
    """Whether both engines are known to read and write each value of the type in the same way."""
    if types.is_list(dtype):
        return is_spelt_alike_in_json(dtype.value_type)
    if types.is_struct(dtype):
        return len(dtype) > 0 and all(is_spelt_alike_in_json(field.type) for field in dtype)
    return bool(types.is_integer(dtype)) or dtype in (types.FLOAT64, types.BOOLEAN, types.STRING, types.DATE)


def _leaves_nanoseconds(name: str, dtypes: Sequence[pl.DataType]) -> bool:
    """Polars wraps or drops a date that nanoseconds cannot hold."""
    leaves = [dtype.inner if isinstance(dtype, pl.List) else dtype for dtype in dtypes]
    is_fine = [isinstance(each, pl.Datetime) and each.time_unit == "ns" for each in leaves]
    if not any(is_fine) or name in ("dt.date", "sort_by", "over", "struct", "min_by", "max_by"):
        return False
    sources = zip(leaves[:-1], is_fine[:-1], strict=True)
    is_mixed = any(isinstance(each, pl.Date | pl.Datetime) and not fine for each, fine in sources)
    return is_mixed or name.startswith(_MOVING_IN_TIME) or (is_fine[-1] and not any(is_fine[:-1]))


def _mixes_signs(name: str, operands: Sequence[Operand]) -> bool:
    """Polars gives null for a UInt64 above 2⁶³ that meets a negative Python integer."""
    is_negative = any((each._node.untyped or 0) < 0 and each.dtype.is_integer() for each in operands)
    return (
        is_negative and name not in ("slice", "shift") and any(each.dtype == pl.UInt64 for each in operands)
    )
