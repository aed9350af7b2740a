"""Random plans give one answer on Polars, in memory, streamed under every setting, and through the adapter.

For a longer run: `uv run python -m tests.engine.test_random_plans FIRST_SEED COUNT`.
"""

import itertools
import random
import sys
import traceback

import polars
import pytest
from hypothesis import given, settings, strategies as st

import morselflow
from morselflow.optimizer import RULE_NAMES
from morselflow.runtime.observer import Observer
from planscope import MorselflowEngine
from tests.support.comparing import assert_same
from tests.support.differential import SPILLING
from tests.support.random_plans import Plan
from tests.support.rules import run_checked

SETTINGS = [
    {"morsel_rows": rows, "threads": threads, "disabled_rules": disabled}
    for rows, threads, disabled in itertools.product([1, 3, None], [1, 4], [(), RULE_NAMES])
] + [SPILLING, {**SPILLING, "morsel_rows": 1, "threads": 3, "disabled_rules": RULE_NAMES}]


def check(plan, some_settings):
    # Polars at its plainest is the oracle: in memory, with its optimizer off.
    expected = plan.build(polars).collect(engine="in-memory", optimizations=polars.QueryOptFlags.none())
    query = plan.build(morselflow)
    assert_same(query.collect(engine="in-memory"), expected)
    for each in some_settings:
        with morselflow.Config(**each):
            assert_same(run_checked(query)[0], expected)
    with morselflow.Config(**some_settings[0]):
        assert_same(plan.build(polars).collect(engine=MorselflowEngine()), expected)


@settings(max_examples=60)
@given(st.randoms(use_true_random=False).map(lambda generator: Plan(generator.choice)))
def test_every_engine_and_setting_agrees(plan):
    check(plan, SETTINGS)


class RandomPauses(Observer):
    """Any consumer may ask its source to pause at any time, so the answer must not depend on it."""

    def __init__(self, seed):
        self._generator = random.Random(seed)

    def morsel_received(self, pipe, lane, morsel):
        if self._generator.random() < 0.05:
            morsel.source_token.stop()


def check_with_pauses(seed):
    """The tables are long enough to fill every buffer."""
    generator = random.Random(seed)
    query = Plan(generator.choice, heights=(30, 45), steps=(1, 2, 3)).build(morselflow)
    threads, lanes = generator.choice([(1, 1), (1, 3), (2, 2), (3, 2)])
    expected = query.collect(engine="in-memory")
    rows, limit = 1 + expected.height // 100, generator.choice([1, 2000, None])
    with morselflow.Config(threads=threads, lanes=lanes, morsel_rows=rows, memory_limit=limit):
        assert_same(run_checked(query, RandomPauses(seed))[0], expected)


@pytest.mark.parametrize("seed", range(40))
def test_pauses_lose_nothing_and_hang_nothing(seed):
    check_with_pauses(seed)


def main(first_seed, count):
    """Each plan takes the next two of the settings. Returns the number of failures."""
    failures = 0
    for seed in range(first_seed, first_seed + count):
        plan = Plan(random.Random(seed).choice)
        try:
            check(plan, [SETTINGS[(seed + step) % len(SETTINGS)] for step in (0, 7)])
        except (Exception, polars.exceptions.PanicException):
            failures += 1
            print(f"seed {seed}\n{plan}\n{traceback.format_exc(limit=-3)}", flush=True)
    print(f"{count - failures} of {count} plans agree")
    return failures


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
