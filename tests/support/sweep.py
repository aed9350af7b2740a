"""Calls of every public method of Polars' frames and expressions, on data with nulls.

`python -m tests.support.sweep` prints how many give Polars' frame, and how many morselflow runs by itself.
"""

import datetime as dt
import io
import sys
import warnings
from decimal import Decimal
from functools import cache
from pathlib import Path

import polars as pl

from planscope import MorselflowEngine
from planscope.adapter.query import PolarsQuery, left_to_polars
from tests.support.comparing import assert_same
from tests.support.differential import SAMPLE, cases

FOLDER = Path(__file__).parents[1] / "workbench" / "adapter"
EXPRESSION_CALLS = cases((FOLDER / "expression_calls.txt").read_text())
FRAME_CALLS = cases((FOLDER / "frame_calls.txt").read_text())


@cache
def sample():
    """The differential tests' sample, with the types that only Polars has."""
    pair = pl.struct(key=pl.col("g").fill_null("none"), value="i")
    return pl.from_arrow(SAMPLE).with_columns(
        a=pl.concat_arr("i", "k"),
        st=pl.when(pl.col("k") != 3).then(pl.struct("i", "g")),
        y=pl.col("s").cast(pl.Binary),
        en=pl.col("g").cast(pl.Enum(["b", "a"])),
        tz=pl.col("ts").dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Oslo"),
        day=pl.col("t").dt.to_string(),
        j=pl.format('{{"a": {}}}', "i"),
        flags=pl.when(pl.col("k") != 4).then(pl.concat_list("b", pl.col("i") > 0)),
        pairs=pl.when(pl.col("k") != 2).then(pl.concat_list(pair)),
        m=pl.when(pl.col("k") != 2).then(pl.concat_list(pair)).list.to_map(),
    )


def evaluated(text):
    """`lf` is the sample, `few` a few of its columns, and each column is a variable."""
    rows = sample()
    scope = {name: pl.col(name) for name in rows.columns}
    scope |= {"pl": pl, "cs": pl.selectors, "dt": dt, "io": io, "D": Decimal, "when": pl.when, "lit": pl.lit}
    scope["lf"], scope["few"] = rows.lazy(), rows.select("k", "g", "i", "x").lazy()
    scope["other"] = pl.LazyFrame(
        {"k": [0, 2, 2, 5, 7], "g": ["a", "b", "b", None, "c"], "y": [1.5, 2.0, None, 4.0, 9.0]}
    )
    with warnings.catch_warnings(action="ignore"):
        return eval(text, scope)


def query_of(text):
    rows, result = sample(), evaluated(text)
    if isinstance(result, pl.LazyFrame):
        return result
    names = [] if result.meta.has_multiple_outputs() else result.meta.root_names()
    return rows.select([name for name in rows.columns if name in names] or rows.columns).lazy().select(result)


def delegated_in(query):
    """The names of the calls that would be left to Polars."""
    return left_to_polars(PolarsQuery(query).sinks())


def main():
    """Returns the number of calls that do not give Polars' frame."""
    calls, wrong, native = EXPRESSION_CALLS + FRAME_CALLS, 0, 0
    for text in calls:
        query = query_of(text)
        try:
            assert_same(query.collect(engine=MorselflowEngine()), query.collect())
        except Exception as error:
            wrong += 1
            print(f"{text}: {error}")
        else:
            native += not delegated_in(query)
    print(f"{len(calls) - wrong} of {len(calls)} calls give Polars' frame")
    print(f"{native} ({native / len(calls):.0%}) run with nothing left to Polars")
    return wrong


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(bool(main()))
