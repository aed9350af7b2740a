"""Every expression gives Polars' name, type and values, on both executors."""

import re

import polars
import pyarrow.parquet as pq
import pytest

import morselflow
from morselflow.compute.buffers import is_encoded
from morselflow.io.dataset import ScanOptions
from morselflow.io.notes import Notes
from morselflow.io.parquet import ParquetDataset
from morselflow.io.paths import expand
from tests.support.differential import SAMPLE, assert_engines_agree, cases, evaluated

ARITHMETIC = """
d + e ; d - 1 ; 1 - d ; d * d ; d * e ; d / e ; d // e ; d % e ; d / 7 ; d * i ; d * 0.2 ; d * f32 ; d + None
d * D("0.05") ; d + D("0.001") ; -d ; d.abs() ; d.round(1) ; d.round(1, "half_away_from_zero") ; d.floor()
d.sign() ; (d * 10**17) * (e * 10**12) ; d + big ; d.sqrt() ; d.ceil() ; i8 + 1 ; i8 + 1000 ; u8 + -1 ; u8 - 5
u8 + 300 ; i8 + 1.5 ; f32 + 1.5 ; f32 + i ; f32 + i8 ; i8 + u8 ; u64 + 1 ; big + 1 ; big * big ; -big
big.abs() ; big // -1 ; big % -1 ; i / i32 ; i // i32 ; i % i32 ; i8 / i8 ; f32 / 2 ; i // 2 ; i % -2 ; 7 // i
f // 2 ; f % 2 ; f / 0 ; f / f ; i ** 2 ; i ** 0.5 ; f32 ** 2 ; 2 ** u8 ; i8 ** f32 ; b + b ; b + 1 ; b * i
b * 1.5 ; b / b ; i + None ; n + n ; s + s ; s + "x" ; "x" + s ; lit(1) + 2 + i8 ; lit(1) / 2 ; i & i8
u8 | 1 ; i ^ 1 ; ~i ; b & None ; b | n ; b ^ b ; ~b ; b.and_(i > 0, k > 1) ; b.or_(i > 0) ; f.round(2)
f.round(0) ; f32.round(1) ; i.round(1) ; f.floor() ; f.ceil() ; f.sign() ; i.sign() ; i.sqrt() ; f32.exp()
i.log() ; i.log(2) ; f.log10() ; x.log1p() ; x.cbrt() ; x.sin() ; x.cos() ; x.tan() ; i.pow(2) ; i.neg() ; +i
i.clip(0, 5) ; f.clip(1, None) ; i.clip(i32) ; d.clip(0, 2) ; t.clip(dt.date(2020, 2, 1)) ; lit(1)
lit(2**40) ; lit(2**63) ; lit(1.5) ; lit(None) ; lit(D("1.50")) ; lit(dt.timedelta(1)) ; lit([1, 2])
lit(b"a") ; lit(dt.datetime(2020, 1, 1, tzinfo=dt.UTC)) ; lit(1, dtype=pl.Float32)
lit(None, dtype=pl.String) ; of(1, 2) ; lit(2**31 - 1) + 1 ; lit(86_400) * 1000 * 365 + i ; lit(-(2**31)) - 1
lit(-(2**31)) // -1 ; lit(7) // 0
"""
COMPARISONS = """
f == f ; f != 0 ; f > 1e308 ; f >= nan ; f < nan ; f <= x ; 1.5 < f ; f32 > 0.1 ; f32 == 0.1 ; big == 2.0**53
d > 1.25 ; d == D("1.25") ; d < e ; d >= 1 ; d <= f ; d.is_between(0.05, 1.25) ; u64 > -1 ; big > u64 ; i == b
b > False ; s < "b" ; c == "y" ; c == g ; c < "y" ; t > dt.datetime(2020, 1, 31) ; t == ts ; t > 1
du > dt.timedelta(0) ; n == n ; n > 1 ; i.eq_missing(i32) ; i.ne_missing(None) ; f.eq_missing(f)
pl.struct(i, g) == pl.struct(i, g) ; i.is_between(0, 7, closed="left") ; i.is_between("i32", k, closed="none")
s.is_between(lit("a"), lit("i")) ; i.is_in([7, None]) ; i.is_in([7, None], nulls_equal=True) ; i.is_in([])
i8.is_in([1000, 2]) ; f.is_in([nan, 0.0]) ; d.is_in([D("1.25"), D("9.991")]) ; s.is_in({"", "x"})
c.is_in(["x"]) ; t.is_in([dt.date(2020, 2, 29)]) ; b.is_in([True]) ; i.is_in(lit([7])) ; i.is_in(k.implode())
k.is_in(i.implode(), nulls_equal=True) ; i.is_in(i32.implode(), nulls_equal=True) ; i.is_null()
n.is_not_null() ; f.is_nan() ; f.is_not_nan() ; i.is_nan() ; f.is_finite() ; f.is_infinite()
f32.is_in([0.1, 2.0]) ; f.is_in([]) ; d.is_in([]) ; t.is_in([None], nulls_equal=True)
"""
CHOICES = """
when(b).then(d).otherwise(0) ; when(b).then(d).otherwise(0.0) ; when(b).then(d).otherwise(e) ; when(b).then(1)
when(b).then(1).otherwise(0.5) ; when(b).then(i8).otherwise(1000) ; when(b).then(1).otherwise(0) + i8
when(b).then(s).otherwise(1) ; when(i > 0).then("g").when(i < 0).then(lit("neg")).otherwise(s)
when(b, k > 1).then(t).otherwise(ts) ; when(g="a").then(l) ; when(lit(True)).then(i).otherwise(k)
when(b).then(None) ; when(b).then(c) ; when(i.sum() > 0).then(k).otherwise(0) ; i.fill_null(1.5)
d.fill_null(0) ; s.fill_null("?") ; i8.fill_null(1000) ; i.fill_null(k) ; b.fill_null(False) ; n.fill_null(1)
f.fill_nan(None) ; f.fill_nan(0) ; i.fill_nan(0) ; pl.coalesce(i, "i32", 0) ; pl.coalesce(["x", "f"])
i.fill_null(strategy="mean") ; x.fill_null(strategy="max") ; s.fill_null(strategy="zero")
i.fill_null(strategy="one") ; i.replace(7, 1) ; i.replace({7: None, None: 0}) ; s.replace(["", "-42"], "x")
g.replace_strict({"a": 1}, default=0) ; g.replace_strict({"a": 1, "b": 2})
g.replace_strict({"a": 1}, default=k, return_dtype=pl.Float32) ; pl.sum_horizontal(i, i8)
pl.sum_horizontal(b, b) ; pl.sum_horizontal(d, e) ; pl.sum_horizontal(i, x, ignore_nulls=False)
pl.mean_horizontal(i, x) ; pl.max_horizontal(f, i) ; pl.min_horizontal(f, i, 1) ; pl.max_horizontal(s, g)
pl.min_horizontal(d, e) ; pl.any_horizontal(b, i > 0) ; pl.all_horizontal(b, i > 0)
pl.sum_horizontal(pl.col("^i.*$")) ; f.replace(0.0, 9.0) ; f.replace_strict({-0.0: 1, nan: 2}, default=0)
"""
CASTS = """
d.cast(pl.Int64) ; d.cast(pl.Decimal(10, 1)) ; d.cast(pl.Decimal(2, 2), strict=False) ; d.cast(pl.String)
d.cast(pl.Float32) ; f.cast(pl.Decimal(10, 2), strict=False) ; f.cast(pl.Int8, strict=False)
f.cast(pl.String) ; f32.cast(pl.String) ; f.cast(bool) ; big.cast(pl.Int32, strict=False)
big.cast(pl.UInt64, strict=False) ; u64.cast(int, strict=False) ; big.cast(float) ; big.cast(str)
of(1e16, 1e15, 1e-5, 1e-7, 123456789.125, 100.0, 2.0**63).cast(str)
of(2.0**63, -(2.0**63)).cast(int, strict=False)
of("1", " 1", "+1", "1.0", "", "99999999999999999999").cast(int, strict=False) ; u64.cast(pl.Decimal(25, 2))
i.cast(pl.Boolean) ; of("+1.5", "inf", "NaN", "1e3", ".5", "5.", "x").cast(float, strict=False)
of("1.255", "1e2", "x").cast(pl.Decimal(10, 2), strict=False) ; b.cast(pl.Int8) ; b.cast(str)
ts.cast(pl.Date) ; t.cast(pl.Datetime) ; ts.cast(pl.Datetime("ms")) ; ts.cast(str) ; t.cast(str)
ts.cast(int) ; i.cast(pl.Date) ; du.cast(pl.Duration("ms")) ; c.cast(str) ; s.cast(pl.Categorical)
l.cast(pl.List(pl.Float64)) ; n.cast(pl.Date) ; t.to_physical() ; du.to_physical()
"""
TEXT = r"""
s.str.count_matches("^.") ; g.str.count_matches(r"\b") ; s.str.count_matches("l*")
s.str.count_matches("", literal=False)
s.str.count_matches("", literal=True) ; s.str.extract_all(r"\w+") ; s.str.extract_all("^.|(l)")
s.str.extract_all("l*") ; s.str.extract_all("z") ; s.head(0).str.extract_all("a")
s.str.escape_regex() ; s.str.extract_groups(r"(?<first>\w)(\d)?") ; s.str.split(r"\W+", literal=False)
s.str.replace("(l)", "$1$2") ; s.str.replace_all("[(l]", "<$1>") ; s.str.replace("l", "L", n=2)
s.str.contains("(", strict=False)
s.str.len_chars() ; s.str.len_bytes() ; s.str.to_uppercase() ; s.str.to_lowercase() ; g.str.to_uppercase()
g.str.to_titlecase() ; s.str.contains("l+o") ; s.str.contains(".", literal=True)
s.str.contains(r"^\w+\s\w+$") ; s.str.contains(g) ; s.str.contains_any(["é", "."]) ; s.str.starts_with("h")
s.str.ends_with(",c") ; s.str.starts_with(g) ; s.str.slice(1, 3) ; s.str.slice(-5, 4) ; s.str.slice(-2)
s.str.slice(-2, 5) ; s.str.head(2) ; s.str.head(-1) ; s.str.tail(2) ; s.str.tail(-1) ; s.str.tail(0)
s.str.strip_chars() ; s.str.strip_chars_start("-h") ; s.str.strip_chars_end() ; s.str.strip_prefix("a,")
s.str.strip_suffix(".") ; s.str.pad_start(5, "*") ; s.str.pad_end(5) ; s.str.zfill(5)
s.str.replace("l", "L") ; s.str.replace_all("l", "L") ; s.str.replace(r"(\d)(\d)", "$2${1}x$$")
s.str.replace(".", "$0", literal=True) ; s.str.replace_all(r"\W", "_") ; s.str.replace_all("", "-")
s.str.replace(r"c$|^h", "!") ; s.str.replace(",", ";", literal=True, n=2) ; s.str.extract(r"(\d)(\d)", 2)
s.str.extract(r"\d+", 0) ; s.str.extract("(x)?a") ; s.str.extract(r"(?P<w>[a-z(]+)") ; s.str.find("l")
s.str.count_matches(",") ; s.str.split(",") ; s.str.split("") ; s.str.split(",").list.get(1, null_on_oob=True)
s.str.join("-") ; s.str.join(ignore_nulls=False) ; s.str.to_integer(strict=False)
pl.concat_str(i, s, f, separator="-") ; pl.concat_str([i, "s", n], separator="-", ignore_nulls=True)
pl.format("a{}b{}", i, s) ; of("2020-01-02", "2020-02-30", None).str.to_date(strict=False)
of("02/01/2020").str.to_date() ; of("Jan 5, 2020").str.to_date("%b %d, %Y")
of("2020-01-02 03:04:05.5", "2020-01-02 03:04:05").str.to_datetime()
of("2020-01-02T03:04:05+0100").str.to_datetime("%Y-%m-%dT%H:%M:%S%z")
of("2020-07-02 03:04").str.strptime(pl.Datetime("ms", "Europe/Oslo"), "%F %H:%M")
of("03:04:05").str.to_time()
"""
TIMES = """
ts.dt.to_string("iso") ; ts.dt.replace_time_zone("Asia/Tokyo").dt.to_string("iso:strict")
t.dt.to_string("iso:strict") ; ts.dt.time().dt.to_string() ; ts.dt.time().cast(str)
ts.dt.replace_time_zone("Asia/Tokyo").cast(pl.Date) ; ts.dt.replace_time_zone("Asia/Tokyo").cast(pl.Time)
ts.dt.replace_time_zone("Asia/Tokyo").dt.time() ; i.cast(pl.Time, strict=False)
of(dt.date.max, dt.date(2020, 1, 1)).cast(pl.Datetime("ns"), strict=False) ; of(dt.date.max).dt.epoch("ns")
of("1969-12-31 23:59:59.9999999", "2020-01-02 03:04:05", None).str.to_datetime(time_unit="ns")
of("2020-01-02 03:04:05.123456789").str.to_datetime() ; of("03:04").str.to_time()
of("2020-01-02 03:04:05.123456789").str.strptime(pl.Datetime, "%F %T%.9f")
of("03:04:05.123456789").str.to_time() ; of("3:04 pm").str.to_time("%l:%M %P")
of("2020-01-02T03:04:05.1Z", "2020-01-02T03:04:05-05:00").str.to_datetime(time_zone="Europe/Oslo")
of("2020-01-02T03:04:05+02:00").str.to_datetime("%+") ; of("2020-01-02T00:04:05+02:00").str.to_date("%FT%T%z")
pl.duration(microseconds=i * 300, time_unit="ms") ; ts.cast(pl.Datetime("ms")).dt.offset_by("-1500us")
t.dt.year() ; t.dt.iso_year() ; t.dt.quarter() ; t.dt.month() ; ts.dt.week() ; t.dt.day() ; t.dt.ordinal_day()
t.dt.weekday() ; t.dt.is_leap_year() ; ts.dt.hour() ; ts.dt.minute() ; ts.dt.second() ; ts.dt.millisecond()
ts.dt.microsecond() ; ts.dt.nanosecond() ; t.dt.days_in_month() ; ts.dt.date() ; ts.dt.time()
ts.dt.time().dt.hour() ; t.dt.month_start() ; ts.dt.month_end() ; ts.dt.epoch("s") ; ts.dt.epoch("d")
t.dt.timestamp("ms") ; ts.dt.truncate("1w") ; ts.dt.truncate("5d") ; ts.dt.truncate("5mo")
t.dt.truncate("1q") ; ts.dt.truncate("3y") ; ts.dt.truncate("90m") ; t.dt.truncate("2w")
t.dt.offset_by("1mo2d") ; t.dt.offset_by("-1y") ; t.dt.offset_by("-5h") ; ts.dt.offset_by("1w3s")
ts.dt.truncate(dt.timedelta(hours=7)) ; ts.dt.strftime("%Y-%m-%d %H:%M:%S %b %j %f %.3f %-d %e %A %% %.f")
t.dt.to_string() ; t.dt.strftime("%d/%m/%y %F") ; ts.dt.replace_time_zone("Europe/Oslo")
ts.dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Kolkata").dt.hour()
ts.dt.replace_time_zone("Europe/Oslo").dt.offset_by("1d")
ts.dt.replace_time_zone("Europe/Oslo").dt.offset_by("5h").dt.truncate("1d")
ts.dt.replace_time_zone("Asia/Tokyo").dt.date() ; ts.dt.replace_time_zone("Asia/Tokyo").cast(str) ; t - t
ts - t ; t + du ; du + t ; t - dt.timedelta(hours=5) ; ts.cast(pl.Datetime("ms")) + du
ts.cast(pl.Datetime("ns")) - ts ; du + du ; -du ; du * 2 ; 1.5 * du ; du / 2 ; du / du ; du.dt.total_days()
du.dt.total_hours() ; du.dt.total_seconds() ; du.dt.total_nanoseconds() ; pl.date(1998, 1, 2)
pl.date(2020, k, 1) ; pl.datetime(2020, 1, 1) ; pl.datetime(2020, 1, k, k, time_unit="ms", time_zone="UTC")
pl.duration(days=1.5) ; pl.duration(days=i, hours=1) ; pl.duration(nanoseconds=1) ; t + pl.duration(weeks=k)
"""
REDUCTIONS = """
i.skew() ; x.skew(bias=False) ; k.kurtosis() ; k.kurtosis(fisher=False, bias=False)
i.sum() ; i8.sum() ; i32.sum() ; u8.sum() ; u64.sum() ; big.sum() ; b.sum() ; d.sum() ; f.sum() ; f32.sum()
du.sum() ; n.sum() ; i.mean() ; d.mean() ; b.mean() ; f32.mean() ; t.mean() ; du.mean() ; i.product()
x.product() ; x.std() ; i.var(0) ; d.std() ; f32.std() ; f.var() ; f.min() ; f.max() ; s.min() ; c.max()
d.max() ; b.min() ; t.max() ; u64.max() ; n.min() ; k.max_by(x) ; s.min_by(i) ; f.arg_max() ; x.arg_min()
i.count() ; i.len() ; pl.len() ; i.null_count() ; i.has_nulls() ; f.n_unique() ; s.n_unique() ; n.n_unique()
pl.struct(g, b).n_unique() ; x.first() ; x.first(ignore_nulls=True) ; i.last() ; l.first()
i.last(ignore_nulls=True) ; b.any() ; b.all() ; (b | True).all(ignore_nulls=False) ; i.median() ; d.median()
f.median() ; f32.median() ; t.median() ; k.quantile(0.25) ; k.quantile(0.3, "linear")
k.quantile(0.3, "midpoint") ; k.quantile(0.3, "higher") ; k.quantile(0.9, "lower")
k.quantile(0.5, "equiprobable") ; i.implode() ; c.implode() ; pl.corr(k, x) ; pl.cov(k, i)
pl.corr(k, x, method="spearman") ; i.filter(b).sum() ; i.filter(k > 9).min() ; i.filter(k > 9).mean()
i.drop_nulls().first() ; i.unique().len() ; (i.filter(b) * 2).std() ; x.filter(k > 1).drop_nulls().last()
k.filter(b).max_by(e.filter(b)) ; s.filter(k == 9).cast(int).sum() ; i.sum() / k.sum() ; (i - i.mean()).max()
lit(2).sum() ; i.sum().sum() ; pl.sum("i", "k") ; pl.mean("x") ; pl.count("i") ; pl.quantile("k", 0.5)
"""
SEQUENCES = """
k.ewm_mean(alpha=0.3) ; x.ewm_mean(span=3, adjust=False) ; i.ewm_mean(com=2, ignore_nulls=True, min_samples=2)
x.ewm_mean(half_life=2) ; (k // 3 == 1).value_counts(sort=True, name="rows").first()
i.cum_sum() ; i8.cum_sum() ; b.cum_sum() ; d.cum_sum() ; (d * 10**18).cum_sum() ; f.cum_sum() ; i32.cum_prod()
f.cum_max() ; f.cum_min() ; s.cum_max() ; i.cum_count() ; i.cum_sum(reverse=True) ; x.cum_min(reverse=True)
i.cum_count(reverse=True) ; du.cum_sum() ; i.shift() ; s.shift(3) ; l.shift(-2) ; i.shift(0) ; i.shift(9)
i.shift(-9, fill_value=1) ; i.shift(2, fill_value=0.5) ; i8.shift(-1, fill_value=k.max()) ; i.diff()
u8.diff() ; t.diff(-1) ; d.diff(2) ; k.pct_change() ; x.forward_fill() ; x.forward_fill(1) ; x.backward_fill()
i.backward_fill() ; x.backward_fill(1) ; s.fill_null(strategy="forward")
c.fill_null(strategy="backward", limit=2) ; x.interpolate() ; i.interpolate() ; s.reverse() ; l.reverse()
b.rle() ; f.rle() ; ts.rle_id() ; f.rle_id() ; pl.struct(b, i8).rle_id() ; f.is_first_distinct()
c.is_first_distinct() ; i.is_last_distinct() ; i.is_unique() ; g.is_duplicated() ; i.rank()
f.rank("dense", descending=True) ; i.rank("min") ; i.rank("max") ; i.rank("ordinal")
g.rank("ordinal", descending=True) ; d.rank() ; k.rolling_sum(3) ; i8.rolling_sum(2, min_samples=1)
b.rolling_sum(2) ; x.rolling_sum(2, min_samples=0) ; x.rolling_mean(3, min_samples=1) ; f.rolling_mean(2)
k.rolling_mean(4, center=True, min_samples=1) ; i.rolling_min(3, min_samples=1, center=True)
f.rolling_max(2, min_samples=1) ; t.rolling_max(2) ; k.rolling_std(3)
x.rolling_var(4, min_samples=1, ddof=0) ; k.rolling_median(4, min_samples=1)
i.rolling_quantile(0.3, "linear", 4, min_samples=1) ; d.rolling_mean(2) ; i.rolling_sum_by(k, "3i")
x.rolling_mean_by(k, "2i", closed="both") ; k.rolling_max_by(t.fill_null(dt.date(2020, 1, 1)), "1mo")
k.rolling_std_by(k.reverse(), "4i") ; f.sort() ; s.sort(descending=True, nulls_last=True)
k.sort_by(g, i, descending=[True, False], maintain_order=True) ; x.top_k(2).sort() ; i.bottom_k(6).sort()
big.arg_sort() ; pl.arg_sort_by(g, k, descending=[False, True]) ; k.search_sorted(4, "left")
k.search_sorted(4, "right") ; g.mode().sort() ; f.unique(maintain_order=True) ; f.drop_nans() ; i.head(3)
i.tail(2) ; i.slice(-9, 4) ; i.slice(2) ; s.gather([0, -1, 0]) ; s.gather(u8 % 7) ; s.get(4)
k.get(9, null_on_oob=True) ; s.get(i.arg_min()) ; k.gather_every(3, 1) ; pl.int_range(pl.len())
pl.int_range(5, 0, -2) ; pl.int_range(k.min(), k.max(), dtype=pl.Int8) ; pl.row_index() ; l.explode()
l.explode(empty_as_null=True, keep_nulls=False) ; i + i.head(1) ; [i, k.head(1)] ; [k.head(1), i.sum()]
[i.head(0), lit(1)] ; i.filter(b) + k.filter(b) ; i.sum().shift(1) + k ; [k.unique().sort(), i]
"""
WINDOWS = """
x.mean().rolling(k, period="3i") ; i.rolling("k", period="2i", offset="1i", closed="both")
i.sum().over("g") ; i.mean().over("g", "b") ; pl.len().over(["g", "b"]) ; x.median().over(g)
i.cum_sum().over("g") ; i.shift().over(k % 2) ; i.rank("dense").over("g")
k.cum_sum().over("g", order_by="big", descending=True)
k.shift(-1).over(order_by=["g", "k"], nulls_last=True) ; (i - i.mean()).over("g") ; i - i.mean().over("g")
pl.int_range(pl.len()).over("g") ; k.rolling_sum(2).over("g") ; x.forward_fill().over("b")
k.sort(descending=True).over("g") ; lit(1).over("g") ; k.over("g", mapping_strategy="join")
i.sum().over("g").max().over("b") ; pl.col("i", "k").max().over("g") ; i.rolling_sum_by(k, "3i").over("g")
"""
OTHERS = """
pl.sum_horizontal(i8, i8) ; pl.sum_horizontal(u8, b) ; pl.format("{k}{{{}}}", g) ; pl.format("{1}{0}", i, g)
k + np.arange(7) ; lit(np.array(["a", "b"])) ; t > np.datetime64("2020-02-01") ; du > np.timedelta64(1, "D")
i.sort(nulls_last=True).search_sorted(of(7, None, -9)) ; s.interpolate() ; pl.col(int) + 0 ; pl.col(float) + 0
pl.struct(i, c, z=s).struct.unnest() ; pl.struct(i, s).struct.field("*").name.prefix("a")
when(b).then(pl.struct(i, k)).struct.unnest() + 1 ; g.value_counts().sort().struct.unnest()
l == l.reverse() ; l.is_first_distinct() ; l.n_unique() ; l.rle_id() ; l.list.sum() ; l.list.mean()
l.list.min() ; l.list.max() ; l.list.n_unique() ; i.diff(2, "drop") ; i.diff(-1, "drop") ; s.str.reverse()
s.str.slice(i, 2) ; s.str.slice(1, u8) ; ts.dt.round("1h") ; t.dt.round("1mo") ; ts.dt.round("2d")
pl.all() ; pl.exclude("l", "^[a-f].*$") ; pl.all().exclude(pl.Float64, pl.Datetime) ; pl.col(pl.Decimal) * 2
pl.col(["k", "i"]).name.suffix("_x") ; pl.col.k ; pl.col("^i.+$") + k ; pl.col("k", "i") + pl.col("x", "f")
k.alias("z").name.prefix("a") ; pl.struct(i, c, z=s) ; pl.struct(i, z=s).struct.field("z") ; l.list.len()
l.list.last() ; i.map_elements(lambda v: v * 1.5) ; s.map_elements(len, return_dtype=pl.Int32)
i.map_elements(str, pl.String, skip_nulls=False) ; pl.struct(i, k).map_elements(lambda r: r["k"], pl.Int64)
i.map_batches(lambda v: v * 1.5) ; k.map_batches(lambda v: v.to_numpy() * 2, pl.Int64, is_elementwise=True)
k.map_batches(lambda v: v - v.min(), pl.Int64)
k.map_batches(lambda v: v.sum(), pl.Int64, returns_scalar=True)
s.map_batches(lambda v: v.str.len_chars(), pl.UInt32) ; k.pipe(lambda v, by: v * by, 2)
"""
LISTS = """
k.is_in("l") ; i.is_in(l, nulls_equal=True) ; lit(1).is_in("l") ; l.list.contains(i8) ; l.max() ; l.arg_min()
c.is_in(pl.concat_list(g, lit("y"))) ; pl.struct(g, i).min() ; pl.struct(g, i).rank()
pl.struct(g, i).rank(descending=True) ; pl.concat_list(pl.struct(g), pl.struct(g=s)).list.sort()
l.list.eval(pl.element() * 2) ; l.list.eval(pl.element().sum()) ; l.list.agg(pl.element().max() + 1)
l.list.median() ; l.list.std() ; l.list.var(0) ; l.list.arg_min() ; l.list.arg_max() ; l.list.reverse()
l.list.sort(descending=True) ; l.list.unique(maintain_order=True) ; l.list.slice(1) ; l.list.head(1)
l.list.tail(2) ; l.list.drop_nulls() ; l.list.filter(pl.element() > 1) ; l.list.contains(2) ; l.list.explode()
pl.concat_list(b, i > 0).list.any() ; pl.concat_list(b, i > 0).list.all() ; s.str.split(",").list.join("+")
pl.concat_list(i8, l, 0) ; pl.concat_list(g, s) ; s.str.split_exact(",", 1) ; s.str.splitn(",", 2)
s.str.splitn("", 3) ; l.list.eval(lit(1)) ; of(*[0.1] * 280).skew()
"""
LIST_EDITS = """
l.list.concat(l) ; l.list.concat([1, 2]) ; l.list.concat(["l", "i"]) ; l.list.concat(0) ; l.list.shift()
l.list.count_matches(1) ; l.list.count_matches(None) ; l.list.count_matches(k.min()) ; l.list.diff()
l.list.diff(-1, "drop") ; l.list.gather([0, -1, None], null_on_oob=True) ; l.list.gather(l, null_on_oob=True)
l.list.gather_every(2) ; l.list.gather_every("k", u8) ; l.list.get(i % 3 - 1, null_on_oob=True)
l.list.head(1).list.item(allow_empty=True) ; l.list.shift(i % 3 - 1) ; l.list.sample(fraction=1.0).list.sort()
l.list.sample(fraction=0.5, shuffle=True).list.len() ; l.list.to_struct(["a", "b"]) ; l.list.set_union([9, 1])
l.list.set_intersection(pl.concat_list(k, i)) ; l.list.set_difference([4])
l.list.set_symmetric_difference([1])
pl.concat_list(i8).list.set_union([1]) ; pl.concat_list(c).list.shift(0)
pl.concat_list(g, s).list.set_union(["a"])
pl.int_ranges(k) ; pl.int_ranges(i, 0, -k, dtype=pl.Int8) ; pl.date_ranges(t, t.dt.offset_by("3mo"), "1mo")
pl.date_ranges(dt.date(2020, 2, 27), "t", "1w", closed="right")
pl.date_ranges(ts, t.dt.offset_by("2d"), closed="none")
pl.datetime_ranges(t, ts, "1h")
pl.datetime_ranges(t, t.dt.offset_by("2d"), time_unit="ms", time_zone="Europe/Oslo")
pl.datetime_ranges(ts.dt.cast_time_unit("ms"), ts + du, "1d1h", closed="left")
"""
STRUCTS = """
when(b).then(pl.struct(i, g)).struct.with_fields(pl.field("i") + 1, "c", z=1) ; pl.struct(i, g).struct[-1]
pl.struct(i, g).struct.with_fields(z=pl.field("i").sum())
pl.struct(i, g).struct.eval(pl.field("i") * k, cs.float())
pl.struct(z=pl.struct(i), i=k).struct.with_fields(pl.field("z").struct.with_fields(j=pl.field("i")))
when(b).then(pl.struct(i, c)).struct.drop(["i", "z"], strict=False) ; pl.struct(i, g).struct.drop(["i"])
when(b).then(pl.struct(i, c)).struct.rename_fields(["p", "q"])
pl.struct(i, g, i8).struct.field("g", "^i.+$")
when(b).then(pl.struct(i, f, s, l, t, b)).struct.json_encode()
pl.struct(d, ts, du, c, n, f32).struct.json_encode()
pl.struct(i).name.prefix_fields("p") ; pl.struct(i).name.suffix_fields("s")
pl.struct(i).name.map_fields(str.upper)
(1 + i * k).alias("z").name.keep() ; when(b).then(i).name.keep() ; when(b).then(1).otherwise(k).name.keep()
big.name.replace("b(i)", "$1$1") ; big.name.replace("b", "$0", literal=True) ; big.name.strip_prefix("b")
big.name.strip_suffix("g") ; s.str.replace_many({"l": "L", ",": ""})
s.str.replace_many(["w", "A"], ["_"], ascii_case_insensitive=True)
pl.struct(i, s).struct.json_encode().str.json_decode(pl.Struct({"s": pl.String, "i": pl.Int8}))
pl.struct(l).struct.json_encode().str.json_path_match("$.l[0]") ; s.str.replace_many({})
s.str.extract_groups("a") ; l.list.count_matches(1.5) ; pl.datetime_ranges(t, t, "1000ns")
l.list.gather(pl.concat_list(u64), null_on_oob=True) ; lit([1, 2, 3]).list.shift(i)
pl.concat_list(g.cast(pl.Enum(["b", "a"]))).list.to_struct(["a"]).struct.json_encode()
lit('{"a":1,"b":[2]}').str.json_path_match("$." + g)
"""
SELECTORS = """
[cs.numeric().max().name.suffix("!"), cs.temporal(), cs.string(include_categorical=True), cs.nested()]
[cs.signed_integer(), cs.unsigned_integer(), cs.float(), cs.decimal(), cs.boolean(), cs.string(), cs.list()]
[cs.date(), cs.datetime(), cs.duration(), cs.time(), cs.binary(), cs.struct(), cs.categorical(), cs.first()]
[cs.by_name("x", "k", "z", require_all=False), cs.by_index(2, -2), cs.by_dtype(pl.Decimal), cs.last()]
(cs.integer() - cs.starts_with("i", "u")) | cs.ends_with("32") ; ~cs.matches("^.$") & cs.contains("3", "8")
cs.exclude("k", pl.String, cs.float()) ^ cs.all() ; cs.float().exclude("f") - 1
"""
ALIASES = """
x.sinh() ; x.cosh() ; x.tanh() ; x.arcsin() ; x.arccos() ; x.arctan() ; x.degrees() ; x.radians() ; i.dot(k)
k.approx_n_unique() ; b.arg_true() ; pl.any("b") ; k.top_k_by(x, 2).sort() ; k.bottom_k_by(x, 2).sort()
k.name.to_uppercase() ; k.alias("K").name.to_lowercase() ; k.name.map(lambda name: name * 2)
pl.from_epoch(i) ; pl.from_epoch("i", "d") ; pl.from_epoch(i8, "ms") ; k.shuffle(1).sort() ; k.sample(3).len()
k.sample(fraction=1) ; pl.date_range(dt.date(2020, 1, 31), dt.date(2020, 4, 30), "1mo")
pl.datetime_range(dt.date(2020, 1, 1), dt.datetime(2020, 1, 2, 6), "10h", closed="none")
k.is_null().value_counts()
i.add(1) ; i.sub(k) ; i.mul(2) ; i.truediv(4) ; i.floordiv(2) ; i.mod(2) ; b.xor(True) ; b.not_() ; i.eq(7)
i.ne(7) ; i.lt(k) ; i.le(3) ; i.gt(3) ; i.ge(3) ; i.limit(2) ; i.alias("z") ; pl.col("k")
pl.col("k", "i").exclude("i") ; pl.min("i") ; pl.max("s") ; pl.first("x") ; pl.last("k") ; pl.median("i")
pl.n_unique("g") ; pl.std("x") ; pl.var("x", 0) ; pl.all("b") ; du.dt.total_minutes()
ts.dt.century() ; t.dt.millennium() ; ts.dt.cast_time_unit("ms") ; ts.dt.second(fractional=True)
du.dt.total_days(fractional=True) ; ts.dt.offset_by("+1d") ; ts.dt.round("1y")
du.dt.total_milliseconds() ; du.dt.total_microseconds() ; l.list.first() ; x.top_k(1) ; x.bottom_k(1)
i.cum_min() ; k.search_sorted(5) ; k.rolling_min_by(k, "3i") ; k.rolling_var_by(k, "3i")
x.rolling_median_by(k, "5i") ; k.rolling_max_by(k, "3i") ; k.rolling_std_by(k, "3i") ; b.drop_nulls()
i.filter(b) ; k.mode().len()
"""
ACCEPTED = (
    ARITHMETIC
    + COMPARISONS
    + CHOICES
    + CASTS
    + TEXT
    + TIMES
    + REDUCTIONS
    + SEQUENCES
    + WINDOWS
    + OTHERS
    + LISTS
    + LIST_EDITS
    + STRUCTS
    + SELECTORS
    + ALIASES
)
REFUSED = """
l.list.item() ; l.list.gather([0]) ; l.list.gather(k) ; l.list.gather_every(0) ; l.list.count_matches(k)
l.list.sample(2) ; l.list.sample(fraction=1.5) ; l.list.set_union(1) ; l.list[0] ; pl.int_ranges(0, k, 0)
pl.date_ranges(t, t, "12h") ; pl.date_ranges(t, t, "-1d") ; pl.field("i") ; lit(1).name.keep()
pl.struct(i).struct.drop(["z"]) ; pl.struct(i).struct.rename_fields(["a", "b"]) ; i.name.prefix_fields("p")
pl.struct(i).struct.with_fields(pl.field("z")) ; s.str.json_decode(pl.Int64) ; s.str.json_path_match("a")
s.str.replace_many(["a", "b"], ["1", "2", "3"]) ; s.str.replace_many(["a", None], ["1"])
ts.dt.convert_time_zone("Nowhere") ; ts.cast(pl.Datetime("us", "Nowhere")) ; k.dt.date()
s.str.to_datetime("%F %H:%M %p", strict=False) ; lit(dt.date.max).cast(pl.Datetime("ns"))
i.struct.unnest() ; s.str.extract_all("(") ; s.str.replace("^.", "_", n=2)
i.replace([7, 7], [1, 2])
s + 1 ; s == 1 ; t > "2020-01-01" ; b - b ; t + 1 ; s.sum() ; t.sum() ; -u8 ; ~f ; b & i ; i.str.contains("a")
t.dt.hour() ; d ** 2 ; i ** -1 ; d / (d - d) ; s.cast(pl.Int64) ; f.cast(pl.Int64) ; big.cast(pl.Int32)
s.cast(pl.Date) ; d.cast(pl.Decimal(2, 2)) ; when(i).then(1) ; i.is_in([7.0]) ; s.is_in([1]) ; k.get(7)
[i.head(2), k] ; i.head(1).over("g") ; pl.date(2020, 2, 30) ; s.str.to_date("%Y") ; g.replace_strict({"a": 1})
l.list.get(1) ; i.shift(1, fill_value=k) ; [i, i] ; k.map_batches(lambda v: v * 2, pl.Float64)
d * 10**18 * 10**18 * 10**18 ; pl.col("absent") ; cs.by_name("absent") ; cs.by_index(99) ; k.sample(8)
"""


@pytest.mark.parametrize("text", cases(ACCEPTED))
def test_it_agrees_with_polars(text):
    assert_engines_agree(lambda module: evaluated(text, module))


def without(words, text):
    return [case for case in cases(text) if not any(word in case for word in words)]


# Positions that the sample has, but a smaller group has not.
BY_POSITION = ["s.get(", "s.gather(", "int_range(k"]


@pytest.mark.parametrize("text", without([*BY_POSITION[:2], "[i, ", "[k.", "[i."], REDUCTIONS + SEQUENCES))
def test_it_agrees_within_groups(text):
    assert_engines_agree(
        lambda module: evaluated(f"lf.group_by(by=k % 3, maintain_order=True).agg({text})", module)
    )


# On no rows, Polars 2.2 gives the fields of `rle` in the wrong order.
@pytest.mark.parametrize("text", without([*BY_POSITION, "rle()"], REDUCTIONS + SEQUENCES + WINDOWS))
def test_it_agrees_on_no_rows(text):
    assert_engines_agree(lambda module: evaluated(f"lf.filter(k < 0).select({text})", module), settings=[{}])


@pytest.fixture(scope="module")
def repetitive(tmp_path_factory):
    """A file whose text the scan keeps dictionary-encoded, with another dictionary in each row group."""
    path = tmp_path_factory.mktemp("encoded") / "sample.parquet"
    sample = polars.from_arrow(SAMPLE)
    rows = polars.concat([sample.drop_nulls("s")] * 50 + [sample.reverse()] * 80).to_arrow()
    pq.write_table(rows, path, row_group_size=300)
    file = ParquetDataset(expand([str(path)], None, patterns=False), ScanOptions()).open(0)
    assert all(is_encoded(split.read(["g"])["g"]) for split in file.splits(["g"], Notes()))
    return path


WITH_TEXT = [
    case
    for case in cases(COMPARISONS + CHOICES + CASTS + TEXT + REDUCTIONS + SEQUENCES + WINDOWS)
    if re.search(r"(?<![%\\\w])[sgc]\b", case)
    and not case.startswith(("of(", "pl.arg_sort_by", "k.cum_sum", "k.shift"))
]


@pytest.mark.parametrize("text", WITH_TEXT)
def test_it_agrees_on_dictionary_encoded_text(text, repetitive):
    assert_engines_agree(
        lambda module: evaluated(text, module, module.scan_parquet(repetitive)), settings=[{}]
    )


@pytest.mark.parametrize("text", cases(REFUSED))
def test_what_polars_refuses_is_refused(text):
    with pytest.raises(polars.exceptions.PolarsError):
        evaluated(text, polars).collect()
    for engine in ("streaming", "in-memory"):
        with pytest.raises(morselflow.exceptions.PolarsError):
            evaluated(text, morselflow).collect(engine=engine)
