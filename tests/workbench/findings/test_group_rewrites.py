"""The rewrites for groups that outgrow memory are run as they are printed, on both engines."""

import polars
import pytest

import morselflow
import planscope
from planscope.analysis.findings.plan import Plan, is_join
from planscope.analysis.findings.rewrites.groups import WINDOWS, aggregate_first, in_pieces, join_in_pieces
from tests.support.comparing import assert_same
from tests.workbench.findings.test_rewrites import DATA


@pytest.fixture(params=[morselflow, polars], ids=lambda module: module.__name__)
def pl(request):
    return request.param


def window_of(query):
    """The result, the window's node, and the columns of its input."""
    recording = planscope.record(query)
    [at] = (at for at, node in enumerate(recording.nodes) if node.family in WINDOWS)
    return recording.result, recording.nodes[at], recording.nodes[at - 1].columns


def after(rewrite, pl, **names):
    scope = {"pl": pl, "lf": pl.LazyFrame(DATA), **names}
    exec(rewrite.code, scope)
    return scope["lf"].collect()


@pytest.mark.parametrize("keys", [["g"], ["g", "n"]])
def test_a_window_of_aggregates_becomes_a_join(pl, keys):
    windows = {"x_max": pl.col("x").max(), "n_sum": pl.col("n").sum(), "group_len": pl.len()}
    query = pl.LazyFrame(DATA).with_columns(**{name: each.over(keys) for name, each in windows.items()})
    expected, window, _ = window_of(query)
    assert_same(after(aggregate_first(window), pl), expected, ordered=False)


def test_another_window_is_taken_in_pieces(pl, tmp_path, monkeypatch):
    def step(rows):
        return rows.with_columns(total=pl.col("id").cum_sum().over("n"))

    monkeypatch.chdir(tmp_path)
    expected, window, columns = window_of(step(pl.LazyFrame(DATA)))
    assert aggregate_first(window) is None
    rewrite = in_pieces(window, columns, can_hash=pl is polars)
    assert_same(after(rewrite, pl, step=step), expected, ordered=False)


@pytest.mark.parametrize("how", ["full", "anti"])
def test_a_join_is_taken_in_pieces(pl, how, tmp_path, monkeypatch):
    def step(left, right):
        return left.join(right, left_on="n", right_on="key", how=how, nulls_equal=True)

    monkeypatch.chdir(tmp_path)
    other = pl.LazyFrame({"key": [3, None, -4, 3, 70], "value": range(5)})
    recording = planscope.record(step(pl.LazyFrame(DATA), other))
    plan = Plan(recording)
    [join] = filter(is_join, recording.nodes)
    rewrite = join_in_pieces(join, [node.columns for node in plan.inputs(join)], can_hash=pl is polars)
    assert_same(after(rewrite, pl, step=step, other=other), recording.result, ordered=False)


def test_windows_over_different_keys_get_neither():
    total = morselflow.col("id").sum()
    _, window, columns = window_of(morselflow.LazyFrame(DATA).select(a=total.over("n"), b=total.over("id")))
    assert aggregate_first(window) is None and in_pieces(window, columns, can_hash=False) is None
