"""Random plans give one answer on Polars, in memory, and streamed under every setting.

For a longer run: `uv run python -m tests.engine.test_random_plans FIRST_SEED COUNT`.
"""

import itertools
import random
import sys
import traceback

import polars
from hypothesis import given, settings, strategies as st

import morselflow
from morselflow.optimizer import RULE_NAMES
from tests.support.comparing import assert_same
from tests.support.random_plans import Plan
from tests.support.rules import run_checked

SETTINGS = [
    {"morsel_rows": rows, "threads": threads, "disabled_rules": disabled}
    for rows, threads, disabled in itertools.product([1, 3, None], [1, 4], [(), RULE_NAMES])
]


def check(plan, some_settings):
    # Polars at its plainest is the oracle: in memory, with its optimizer off.
    expected = plan.build(polars).collect(engine="in-memory", optimizations=polars.QueryOptFlags.none())
    query = plan.build(morselflow)
    assert_same(query.collect(engine="in-memory"), expected)
    for each in some_settings:
        with morselflow.Config(**each):
            assert_same(run_checked(query)[0], expected)


@settings(max_examples=100)
@given(st.randoms(use_true_random=False).map(lambda generator: Plan(generator.choice)))
def test_every_engine_and_setting_agrees(plan):
    check(plan, SETTINGS)


def main(first_seed, count):
    """Each plan takes the next two of the twelve settings. Returns the number of failures."""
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
