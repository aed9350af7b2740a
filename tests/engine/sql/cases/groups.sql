select count(*), count(i), count(1), count(null), sum(i), sum(id), sum(d), sum(f), sum(b), sum(1) from t;
select g, avg(i), avg(d), avg(x), min(s), max(s), min(dt), max(odd), min(odd), max(b), max(c) from t group by g;
select sum(i), avg(i), min(i), count(i), list(i), string_agg(s), bool_or(b), product(i) from t where id > 99;
select g, count(distinct k), sum(distinct i), avg(distinct d), count(distinct c), max(distinct i) from t group by g;
select count(distinct k), count(distinct 1), stddev(distinct i), median(distinct i) from t;
select g, count(*) filter (where b), sum(i) filter (where i > 0), count(distinct k) filter (where b) from t group by 1;
select g, stddev(i), stddev_pop(x), variance(d), var_pop(i), covar_pop(i, id), covar_samp(i, id) from t group by g;
select corr(i, id), regr_slope(i, x), regr_intercept(i, x), count_if(b), bool_and(b), product(x) from t;
select g, median(i), median(d), median(s), quantile_cont(x, 0.25), quantile_disc(i, 0.5), median(dt) from t group by g;
select percentile_cont(0.3) within group (order by x desc) a, percentile_disc(0.5) within group (order by id desc) b,
    mode(k), mode() within group (order by g) c from t;
select g, first(i order by id), last(i order by id), any_value(x order by id), arg_max(s, id), min_by(i, id)
    from t group by g;
select g, string_agg(s, '|' order by id desc), list(i order by id) filter (where b), array_agg(distinct k order by k)
    from t group by g;
select sum(i) / count(*), sum(i) // 2, sum(d) * 1.5, round(avg(d), 1), max(ts) - min(ts), coalesce(sum(k), 0) from t;
select k % 2 as parity, count(*) from t group by parity;
select k % 2 + 1, max(k % 2) from t group by k % 2;
select g, k, sum(i) from t group by all;
select 'all' as label, count(*) from t group by label;
select g from t group by g;
select g, sum(i) as i from t group by g having i > 0;
select g from t group by g having count(*) > 2 and min(id) < 5;
select count(*) from t having count(*) > 1;
select 1 from t having true;
select g, sum(i) as total from t group by g order by total desc, max(id);
select count(*) from (select count(*) from t);
select g, k, sum(i), grouping(g), grouping(g, k) from t group by rollup (g, k);
select g, b, count(*) from t group by cube (g, b) having grouping(g) = 0 or b;
select g, k, b, count(distinct i) from t group by grouping sets ((g, k), (b), (), g);
select g, k, max(k) from t group by g, rollup (k);
select 'x' as tag, upper(g), count(*) from t group by rollup (tag, upper(g));
select g, sum(i) from t group by rollup (g) order by grouping(g), g;
select count(distinct (k, g)) as pairs, avg(ts - dt) as mean, (select count(*) from u where n > 1) from t where id < 4;
select upper(g) as g, count(*) from t group by g;
select null as z, max(null), min('a'), avg(1), list(1) from t group by z;
select g, skewness(id * id), kurtosis(id * id), regr_r2(x, id), weighted_avg(x, id), geomean(id), approx_count_distinct(k) from t group by g;
select skewness(i), kurtosis(d), kurtosis(1), regr_r2(1, id), regr_r2(id, 1), percentile_cont(0.5) within group (order by x) from t;
select median(n), quantile_cont(n, 0.25) from (select sum(id) AS n from t where id < 3 group by id);
select median(d + 1234567890123456789012), quantile_cont(d + 1234567890123456, 1), quantile_cont(-abs(d)::decimal(20, 2), 0.33),
  string_agg(s, NULL) from t;
select arg_max(id, k order by id desc) AS a, min_by(id, k order by id desc) filter (id > 1) AS b, quantile_cont(x, 0.2 order by x desc) AS c,
  quantile_disc(x, 0.2 order by x desc) AS d from t where k < 9;
select g, k, count(*), count(i), avg(i), avg(k), min(g), max(i), bool_or(b), sum(i) filter (k > 1) from t group by cube (g, k);
select g, k, avg(i) filter (k > 100), count(*) filter (k > 100), sum(i) / count(*), count(1) from t group by rollup (g, k) having count(*) > 0;
select g, k from t group by grouping sets ((g, k), (k, g), (k), ());
select g, median(i), arg_max(id, id), sum(distinct k), sum(i) from t group by rollup (g);
select id, (select sum(n) from (select count(*) as n from t as u where u.k > t.k group by rollup (g))) from t;
select id, (select max(n) from (select avg(i) as n from t as u where u.k = t.k group by rollup (g, b))) from t;
select g, avg(i::decimal(12, 2)), sum(i::decimal(12, 2)), avg(i::double), avg(i::float), avg(i::hugeint), sum(i::hugeint) from t group by rollup (g);
