"""A name that only Polars has gives an error that points to the adapter."""

import copy

import polars
import pytest

import morselflow
from morselflow.api.missing import only_in_polars


def owners(pl):
    expr, frame = pl.col("a"), pl.LazyFrame({"a": [1]})
    return {
        "polars": pl,
        "selectors": pl.selectors,
        "LazyFrame": frame,
        "LazyGroupBy": frame.group_by("a"),
        "DataFrame": pl.DataFrame({"a": [1]}),
        "Series": pl.Series([1]),
        "Expr": expr,
        **{name: getattr(expr, name) for name in ("str", "dt", "list", "struct", "name")},
    }


def missing_names(owner):
    theirs, ours = owners(polars)[owner], owners(morselflow)[owner]
    public = theirs.__all__ if owner in ("polars", "selectors") else dir(type(theirs))
    return sorted(name for name in set(public) if not name.startswith("_") and not hasattr(ours, name))


@pytest.mark.parametrize("owner", owners(polars))
def test_each_name_that_only_polars_has_points_to_the_adapter(owner):
    assert only_in_polars().get(owner, []) == missing_names(owner)
    for name in missing_names(owner):
        with pytest.raises(AttributeError, match=rf"'{name}'.*MorselflowEngine.*--engine morselflow"):
            getattr(owners(morselflow)[owner], name)


@pytest.mark.parametrize("owner", owners(polars))
def test_a_typing_error_gets_the_plain_message(owner):
    with pytest.raises(AttributeError, match=r"has no attribute 'fliter'$"):
        owners(morselflow)[owner].fliter  # noqa: B018


def test_a_namespace_of_a_series_points_there_too():
    with pytest.raises(AttributeError, match="MorselflowEngine"):
        morselflow.Series(["a"]).str.normalize()


def test_frames_and_expressions_can_still_be_copied():
    frame = copy.copy(morselflow.LazyFrame({"a": [1]}))
    assert frame.select(copy.copy(morselflow.col("a"))).collect().item() == 1
