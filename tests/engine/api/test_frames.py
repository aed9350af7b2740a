"""Every method of LazyFrame gives Polars' names, types and values, and its order where that is defined."""

import datetime as dt
import itertools
import warnings
from collections import namedtuple

import polars
import pytest

import morselflow
from tests.support.differential import SAMPLE, assert_engines_agree, cases, evaluated

ORDERED = """
lf.select(k, p=pl.struct(i, s), q=pl.struct(i)).unnest(separator=".") ; lf.select(k, pl.struct(i)).unnest()
lf.describe().lazy() ; lf.head(0).select(k, g, t, du).describe(None).lazy()
lf.select(k, t, d).describe([0.9, 0.125], interpolation="linear").lazy()
lf.cast({cs.float(): pl.String}) ; lf.remove().select(k)
lf.select(l, k).group_by("l", maintain_order=True).head(1)
lf.with_columns(p=s + "(").join(other.head(0), on="k", how="semi").filter(s.str.contains(pl.col("p")))
lf.clear() ; lf.select(i, x).interpolate() ; lf.drop(cs.numeric()).sort(cs.string())
lf.pivot("g", ["a", None, "z"], index="b", values="k", aggregate_function="sum", maintain_order=True)
lf.select(g, b, x, s).pivot("b", [True, False], index="g", aggregate_function="last", maintain_order=True)
lf.select(g, b, x).pivot("g", ["a"], values="x", aggregate_function="len", maintain_order=True)
lf.pivot("k", [1, 3], index="g", values=["s", "i", "l"], maintain_order=True)
lf.select(g, k, x).group_by("g", maintain_order=True).quantile(0.5)
lf.group_by("k", maintain_order=True).agg(cs.integer().max())
lf.sort("l", "k") ; lf.group_by("l", maintain_order=True).len() ; lf.unique(maintain_order=True)
lf.drop_nans() ; lf.select(k).quantile(0.5) ; lf.cache() ; lf.sort(s.str.split(","), k, descending=True)
lf.rolling("k", period="3i").agg(i.sum(), s) ; lf.select("i", "s").std() ; lf.select("i", "x").var(0)
lf.drop_nulls("ts").rolling("ts", period="1mo", closed="both").agg(k, pl.len())
lf.select() ; lf.select(lit(1), i) ; lf.select(lit(1), i.sum()) ; lf.select(z=k + 1, g="s")
lf.head(0).with_columns(lit(1)) ; lf.with_columns(k=i, i=k)
lf.with_columns(i.sum(), z=k.head(1)).select("i", "z") ; lf.select(k, z=lit(1)).select("z")
lf.drop(pl.all()).select(pl.len()) ; lf.select(i.sum(), k.max()).select(pl.len()) ; lf.filter(b)
lf.filter(i > 0, g="a") ; lf.filter(x > x.mean()) ; lf.filter(True) ; lf.filter(lit(None, pl.Boolean))
lf.remove(b) ; lf.filter(i.is_not_null()).filter(k > k.mean())
lf.filter(s.str.starts_with("-")).filter(s.cast(pl.Int64) < 0) ; lf.drop_nulls() ; lf.drop_nulls(["i", "g"])
lf.rename({"i": "k", "k": "i"}) ; lf.rename(str.upper) ; lf.rename({"absent": "z"}, strict=False)
lf.drop("i", ["k"]) ; lf.drop("absent", "i", strict=False) ; lf.cast({"i": pl.Float32})
lf.select("i", "k").cast(pl.String) ; lf.select("i", "f", "s", "b").fill_null(0) ; lf.fill_null("?")
lf.fill_nan(1) ; lf.select("i", "s").fill_null(strategy="forward") ; lf.head(3) ; lf.limit(0) ; lf.tail(3)
lf.tail(0) ; lf.slice(2) ; lf.slice(-3, 2) ; lf.slice(-9, 4) ; lf.slice(9, 1) ; lf.slice(1, 4).slice(2, 9)
lf.first() ; lf.last() ; lf.with_row_index() ; lf.with_row_index("row", 5).filter(b)
lf.filter(b).with_row_index().tail(2) ; lf.gather_every(2, 1) ; lf.reverse() ; lf.select("i", "s").shift(2)
lf.sort("f", maintain_order=True) ; lf.sort("g", "k", descending=[True, False], nulls_last=True)
lf.sort(["c", -k], nulls_last=[True, False]) ; lf.sort(i.rank("ordinal"), k) ; lf.sort("d", "k").head(3)
lf.sort("s").slice(1, 2) ; lf.sort("big").head(0) ; lf.sort(pl.struct(b, k)) ; lf.top_k(3, by="big").sort("k")
lf.bottom_k(3, by=["g", "k"], reverse=[True, False]).sort("k")
lf.unique("g", keep="first", maintain_order=True) ; lf.unique("f", keep="last", maintain_order=True)
lf.unique(["i", "b"], keep="none", maintain_order=True) ; lf.select("g", "b").unique(maintain_order=True)
lf.group_by("g", maintain_order=True).agg(i.sum(), x.mean() * 2, k, z=lit(1), n=pl.len())
lf.group_by("f", "c", maintain_order=True).len("rows")
lf.group_by(z=k > k.mean(), maintain_order=True).agg(s.max())
lf.select("g", "i", "x").group_by("g", maintain_order=True).mean()
lf.select("g", "i").group_by("g", maintain_order=True).all()
lf.select("g", "k").group_by("g", maintain_order=True).head(2)
lf.select("g", "k").group_by("g", maintain_order=True).tail(1)
lf.group_by("g", maintain_order=True).agg(k.sort_by(big).first(), pl.struct(i, s)) ; lf.group_by(lit(1)).len()
lf.sort("g", maintain_order=True).group_by("g", maintain_order=True).agg(x.median(), k)
lf.set_sorted("k").group_by("k", maintain_order=True).agg(i.sum()) ; lf.select("i", "f", "s", "b").sum()
lf.select("i", "s", "d").mean() ; lf.select("i", "s").max() ; lf.null_count() ; lf.select("i", "s").min()
lf.select("i", "x").median() ; lf.sort("k") ; lf.set_sorted("k") ; lf.bottom_k(1, by="k")
lf.top_k(1, by="k") ; lf.shift() ; lf.group_by_dynamic("k", every="2i").agg(i) ; lf.select("i", "s").count()
lf.explode("l") ; lf.explode("l", empty_as_null=True).filter(k > 1, l > 1).select("l")
lf.select(l, m=l).explode("l", "m") ; lf.select(k, pl.struct(i, s)).unnest("i") ; pl.concat([lf, lf.head(2)])
pl.concat([lf.select(i), lf.select(i=x)], how="vertical_relaxed")
pl.concat([lf.select(k, i), other], how="diagonal")
pl.concat([lf.select(k=i8), other], how="diagonal_relaxed")
pl.concat([lf.select(i), lf.select(k).reverse()], how="horizontal")
pl.concat([lf.select(i), other], how="horizontal_extend")
pl.concat([lf.select(i), other], how="horizontal_extend").select("y")
lf.join(other, on="k", how="left", maintain_order="left_right")
lf.join(other, on="g", how="right", maintain_order="right_left")
lf.join(other, how="cross", maintain_order="right_left")
lf.join(other, on="k", how="full", maintain_order="left_right").head(8)
lf.join(other, on="k", how="anti", maintain_order="left") ; lf.select(k).merge_sorted(other.select(k), "k")
lf.select(k, y=x).merge_sorted(other.drop("g"), "k", maintain_order=True) ; lf.join_asof(other, on="k")
lf.join_asof(other, on="k", strategy="forward", coalesce=False)
lf.join_asof(other, on="k", strategy="nearest")
lf.join_asof(other, on="k", tolerance=1, allow_exact_matches=False) ; lf.join_asof(other, on="k", by="g")
lf.join_asof(other.rename({"k": "j", "g": "h"}), left_on="k", right_on="j", by_left="g", by_right="h",
    strategy="nearest")
lf.drop_nulls("ts").join_asof(lf.select(ts + dt.timedelta(1), z=k).drop_nulls(), on="ts", tolerance="30d")
lf.group_by_dynamic("k", every="3i").agg(i.sum(), s)
lf.group_by_dynamic("k", every="2i", period="5i", closed="both", include_boundaries=True,
    label="right").agg(pl.len())
lf.group_by_dynamic("k", every="4i", period="1i", offset="1i", closed="right").agg(x.median())
lf.group_by_dynamic("k", every="2i", group_by="g", label="datapoint", start_by="datapoint").agg(i)
lf.drop_nulls("t").group_by_dynamic("t", every="1mo", include_boundaries=True).agg(k)
lf.drop_nulls("ts").group_by_dynamic("ts", every="1w", period="2w", start_by="friday").agg(k.sum())
lf.drop_nulls("ts").group_by_dynamic("ts", every=dt.timedelta(hours=6), offset="-1h", closed="none").agg(k)
lf.head(0).group_by_dynamic("k", every="2i").agg(i.sum()) ; lf.map_batches(lambda df: df.filter(k > k.mean()))
lf.select(k).map_batches(lambda df: df.select(z=k * 1.5), schema={"z": pl.Float64}, streamable=True)
lf.pipe(lambda q, rows: q.head(rows), 2)
pl.LazyFrame({"a": [1, None], "b": "x"}, schema={"a": pl.Int8, "b": pl.Categorical})
pl.LazyFrame(np.arange(4).reshape(2, 2), ["a", "b"]) ; pl.LazyFrame(np.arange(6).reshape(2, 3), ["a", "b"])
pl.LazyFrame(pl.Series(pl.Series("a", [1]))) ; pl.LazyFrame({"a": 1, "b": {"x": 2}})
pl.LazyFrame(zip([1, 2, 3], "abc"), ["n", "s"])
lf.with_columns(z=np.arange(7)).filter(k > 3) ; lf.filter(np.arange(7) > 4) ; lf.filter([True] * 6 + [False])
lf.select(l, z=pl.struct(g, i)).max() ; lf.select(g, x).interpolate()
lf.pivot("ts", [dt.datetime(2021, 1, 3)], index="k", values="i", maintain_order=True)
lf.update(other) ; lf.select(k, g).update(other, on="k") ; lf.update(other, on="k", include_nulls=True)
lf.update(other.rename({"y": "i"}), "g", "inner", maintain_order="left_right")
lf.update(other.select(k), "k")
lf.head(2).update(other, how="full", maintain_order="left_right")
lf.update(other, left_on="i", right_on="k", how="full", include_nulls=True, maintain_order="left_right")
lf.join_asof(other, on="k", check_sortedness=False)
lf.join_asof(other, on="k", by="g", check_sortedness=False)
pl.LazyFrame([(1, "a"), (2, "b")], schema=["n", "s"], orient="row")
pl.LazyFrame([{"a": 1}, {"a": 2, "b": 1.5}]) ; pl.LazyFrame(schema={"a": pl.Date})
pl.LazyFrame({"a": [D("1.5"), D("2.25")], "u": [2**63, 0], "e": [[], [1]]})
pl.LazyFrame({"a": [1]}, schema_overrides={"a": pl.Float32}) ; pl.LazyFrame()
"""
UNORDERED = """
lf.select(l, z=pl.struct(l, b)).unique() ; lf.select(l, k).join(lf.select(l, i), on="l")
lf.rolling("k", period="4i", group_by="g").agg(i.mean(), x.last())
lf.group_by("g", "b").agg(d.sum(), f.max(), s.first(), k.n_unique()) ; lf.group_by("d", "ts", "u64").len()
lf.group_by(pl.struct(g, b)).agg(k.last()) ; lf.select("g").unique() ; lf.join(other, on="k")
lf.group_by("g").len() ; lf.unique("g", keep="last") ; lf.unique("i", keep="none")
lf.select("i", "s", "f").unpivot(index="s")
lf.unpivot(["i", "s"], index=["k"], variable_name="a", value_name="z") ; pl.union([lf, lf.tail(2)])
lf.select(k.sort().over("g", mapping_strategy="explode")) ; lf.join(other, left_on=k + 1, right_on="k")
lf.join(other, left_on="i8", right_on="k", how="full", coalesce=True)
lf.join(other, left_on="x", right_on="y", suffix="_o") ; lf.join(other, how="cross")
lf.join(lf, on=["f", "d", "s"], nulls_equal=True)
lf.join(other, left_on="c", right_on=g.cast(pl.Categorical), how="anti")
lf.join(other, on="k", validate="1:m") ; lf.join(other, on="k", build_side="force_left", how="left")
lf.join(other, on="k", build_side="force_right", how="right") ; lf.join(other.head(0), on="k", how="full")
lf.head(0).join(other, on="k", how="right") ; lf.join(other, on="k", how="left").filter(pl.col("y").is_null())
lf.join(other, on="k", how="full").filter(k > 2)
lf.join(other, on="k").filter(k > 2, (i > 0) & (pl.col("y") > 2) | (i < 0) & (pl.col("y") < 3))
lf.join_where(other, k < pl.col("k_right")) ; lf.join_where(other, pl.col("y") >= x, pl.col("y") < x + 2)
lf.join_where(other, k >= pl.col("k_right"), k <= pl.col("k_right") + 2)
lf.join_where(other, g == pl.col("g_right"), f > pl.col("y")) ; lf.join_where(other, s > pl.col("g_right"))
lf.join_where(other, d * 2 <= pl.col("k_right")) ; lf.join_where(other, k != pl.col("k_right"))
lf.join_where(other, f >= pl.col("y"), k < pl.col("k_right"))
"""
JOINS = [
    f'lf.join(other, on={on}, how="{how}", nulls_equal={nulls_equal}, coalesce={coalesce})'
    for on, how, (nulls_equal, coalesce) in itertools.product(
        ['"k"', '["g", "k"]', '"g"'],
        ["inner", "left", "right", "full", "semi", "anti"],
        [(False, None), (True, True), (False, False)],
    )
]
REFUSED = """
lf.join(other, on="k", validate="m:1") ; lf.join(other, left_on="k", right_on="y")
lf.reverse().join_asof(other, on="k") ; lf.with_columns(k.head(2)) ; lf.rename({"i": "k"}) ; lf.drop("absent")
pl.concat([lf.select(k), other], how="horizontal") ; pl.concat([lf.select(i), other], how="horizontal")
pl.concat([lf.select(i), lf.select(i=x)]) ; lf.group_by_dynamic("t", every="1d").agg(i)
lf.map_batches(lambda df: df.drop("k")) ; lf.with_row_index("k")
lf.pivot("g", ["a"], index="n", values="k")
lf.select(l, m=l.reverse()).explode("l", "m") ; lf.group_by("k").agg(k.sum())
"""


@pytest.mark.parametrize("text", cases(ORDERED))
def test_it_agrees_with_polars_in_order(text):
    assert_engines_agree(lambda module: evaluated(text, module))


@pytest.mark.parametrize("text", cases(UNORDERED) + JOINS)
def test_it_agrees_with_polars(text):
    assert_engines_agree(lambda module: evaluated(text, module), ordered=False)


@pytest.mark.parametrize("text", cases(REFUSED))
def test_what_polars_refuses_is_refused(text):
    with pytest.raises(polars.exceptions.PolarsError):
        evaluated(text, polars).collect()
    for engine in ("streaming", "in-memory"):
        with pytest.raises(morselflow.exceptions.PolarsError):
            evaluated(text, morselflow).collect(engine=engine)


@pytest.mark.parametrize(
    "text",
    cases("""
df.pivot("g", index="big", values="k", aggregate_function="max", sort_columns=True).to_dicts()
df.join(other=df, on="k").shape ; df.select("g", "b").describe(0.5).rows()
df["g"].value_counts(sort=True).head(1).to_dicts() ; df["k"].alias("z").name ; (10 - df["k"]).name
df.select(s=pl.struct("k", "g"))["s"].struct.field("g").name ; df["k"][1:3].to_list() ; df[-2:].rows()
df.select(s=pl.struct("k", "g"))["s"].struct.unnest().to_dicts() ; df[["g", "k"]].to_dicts()
"k" in df, "z" in df, [column.name for column in df] ; pl.DataFrame(df.to_pandas().iloc[[4, 1, 0]]).columns
pl.DataFrame([namedtuple("Point", "x y")(1, 2)] * 3).to_dicts()
df.row(-1) ; list(df.iter_rows(named=True)) ; df.select("k", "big").drop_nulls().to_numpy().tolist()
pl.from_dicts(df.select("k", "g").to_dicts()).rows() ; df.lazy().clone().width ; df.to_pandas().shape
set(df.sample(4).rows()) < set(df.rows()) ; df.sample(fraction=2.5, with_replacement=True).shape
df.sample(3, seed=1, shuffle=True).rows() == df.sample(3, seed=1, shuffle=True).rows()
df.group_by("g").agg(pl.col("k").sample(1).first().is_in(pl.col("k").implode()))["k"].to_list()
pl.date_range(dt.date(2020, 1, 1), dt.date(2020, 1, 15), "1w", closed="left", eager=True).to_list()
"""),
)
def test_a_dataframe_agrees_with_polars(text):
    def answer(module):
        frame = module.from_arrow(SAMPLE.select(["k", "g", "b", "big"]))
        with warnings.catch_warnings(action="ignore"):
            return eval(text, {"pl": module, "df": frame, "dt": dt, "namedtuple": namedtuple})

    assert answer(morselflow) == answer(polars)
