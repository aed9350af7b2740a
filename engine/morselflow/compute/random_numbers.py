"""Random numbers that follow from a counter, so that any lane can draw those of its own rows."""

import random

import numpy as np
from numpy.typing import NDArray

from morselflow.compute.jit import Floats


def fractions(counters: NDArray[np.integer], entropy: int) -> Floats:
    """A number from 0 up to 1 for each counter, by the generator SplitMix64."""
    start = np.uint64(random.Random(entropy).getrandbits(62))
    state = (counters.astype(np.uint64) + start) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return (state >> np.uint64(11)) / 2.0**53
