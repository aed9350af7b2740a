"""Calendar arithmetic, on days and months counted from January 1970."""

import numpy as np

from morselflow.compute.jit import Words


def first_days(months: Words) -> Words:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def months_of(days: Words) -> Words:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
