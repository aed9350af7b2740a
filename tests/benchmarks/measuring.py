"""Timing and weighing the three engines on the same work."""

import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

ENGINES = ("morselflow", "polars", "duckdb")


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def in_turns(actions, turns):
    """Each action's median seconds. They take turns, so that a slow moment of the machine hits all alike."""
    times = [[*map(seconds, actions)] for _ in range(turns)]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def in_new_process(function, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def peak_megabytes():
    """This process's highest resident memory. Linux's `ru_maxrss` would begin at its parent's."""
    if psutil.LINUX:
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def summary(ratios):
    """Of a ratio for each name."""
    mean, worst = statistics.geometric_mean(ratios.values()), max(ratios, key=ratios.get)
    return f"geometric mean {mean:.2f}, most {ratios[worst]:.2f} ({worst})"
