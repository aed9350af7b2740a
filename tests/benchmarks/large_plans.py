"""How time grows with the size of a plan: `uv run python -m tests.benchmarks.large_plans`.

A time covers building, planning and running, and is the best of three. A table has twice `size` columns.
"""

import time

from tests.support.large_plans import SHAPES

SIZES = [500, 1000, 2000, 4000]


def seconds(shape, size):
    started = time.perf_counter()
    query, expected = shape(size)
    assert query.collect().item(-1, -1) == expected
    return time.perf_counter() - started


if __name__ == "__main__":
    print(
        f"{'size':30}" + "".join(f"{size:>8}" for size in SIZES) + "  last over first, for 8 times the size"
    )
    for name, shape in SHAPES.items():
        times = [min(seconds(shape, size) for _ in range(3)) for size in SIZES]
        print(
            f"{name:30}" + "".join(f"{each:7.2f}s" for each in times) + f"  {times[-1] / times[0]:.1f}",
            flush=True,
        )
