"""Plans in which one stream splits and meets itself again. None hangs, whatever stops, is empty or fails."""

import itertools
import threading

import pytest

import morselflow as pl
from tests.support.differential import assert_engines_agree
from tests.support.rules import kinds

ROWS = 60

BRANCHES = {
    "plain": lambda m, q: q,
    "slice": lambda m, q: q.head(4),
    "empty": lambda m, q: q.filter(m.col("n") < 0),
    "blocker": lambda m, q: q.sort("n", descending=True),
    "late rows": lambda m, q: q.filter(m.col("n") > ROWS - 5),
}
MEETINGS = {
    "join": lambda m, a, b: a.join(b, on="n", how="full"),
    "semi-join": lambda m, a, b: a.join(b, on="n", how="semi"),
    "zip": lambda m, a, b: m.concat([a, b.rename({"n": "m"})], how="horizontal_extend"),
    "ordered union": lambda m, a, b: m.concat([a, b]),
    "unordered union": lambda m, a, b: m.union([a, b]),
    "merge": lambda m, a, b: a.sort("n").merge_sorted(b.sort("n"), "n"),
    "zip under a slice": lambda m, a, b: m.concat([a, b.rename({"n": "m"})], how="horizontal_extend").head(2),
}
SETTINGS = [{"morsel_rows": 1, "threads": 1, "lanes": 3}, {"morsel_rows": 2, "threads": 4}]


def shared(module):
    return module.LazyFrame({"n": range(ROWS)}).select(module.col("n") * 1)


@pytest.mark.parametrize("meeting", MEETINGS)
@pytest.mark.parametrize("branch", BRANCHES)
def test_a_branch_may_stop_starve_or_block(branch, meeting):
    for order in (1, -1):

        def query(module, order=order):
            source = shared(module)
            return MEETINGS[meeting](module, *[BRANCHES[branch](module, source), source.slice(1)][::order])

        assert "multiplexer" in kinds(query(pl))
        assert_engines_agree(query, ordered=False, settings=SETTINGS)


def test_diamonds_upon_diamonds():
    def query(module):
        frame = shared(module)
        for _ in range(4):
            frame = frame.join(frame.select(module.col("n") + 1), on="n").filter(
                module.col("n") > module.col("n").min()
            )
        return frame

    assert_engines_agree(query, ordered=False, settings=SETTINGS)


@pytest.mark.parametrize(("meeting", "order"), [*itertools.product(list(MEETINGS)[:-1], [1, -1])])
def test_an_error_in_one_branch_ends_the_one_that_waits(meeting, order):
    def fail_late(n):
        return 1 // (ROWS - 1 - n)

    source, threads = shared(pl), threading.active_count()
    failing = source.select(pl.col("n").map_elements(fail_late, pl.Int64))
    for settings in SETTINGS:
        with pl.Config(**settings), pytest.raises(ZeroDivisionError):
            MEETINGS[meeting](pl, *[failing, source][::order]).collect()
    assert threading.active_count() == threads
