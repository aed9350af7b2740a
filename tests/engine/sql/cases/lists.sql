select [1, 2.5], [i, k], [g, c][-1] as p, len([i]), [1, 2] = [1, k] as q from t;
select id, unnest(string_split(s, ',')) from t;
select upper(unnest([g, c])) as letter, count(*) as n from t group by g, c;
select * from unnest([3, 1, null]);
select id, part from t, unnest(string_split(s, ',')) as parts(part) where part <> '';
select * from generate_series(date '2020-01-31', date '2020-05-29', interval 1 month);
select * from range(date '2020-01-03', date '2020-01-01', interval '-12 hours');
select s[2:-2], s[:2], s[-3:], s[i:id] as a, string_split(s, ',')[2:] as b, [id, i, k][0:-2] as c from t;
select list_sort([i, k, 4]), list_reverse([g, s]), list_sort(list_distinct([i, k, 7])), list_append([k], id), list_concat(string_split(s, ','), [g]) from t;
select list_sum(l), list_avg(l), list_min(l), list_max(l), list_count(l) from (select case when b then [i, k] when not b then [i] end as l from t);
select unnest(generate_series(1, 3)), range(2), {'a': id, 'name': g} from t;
select list_contains([k, i], 1.4) AS a, list_contains([i], 3000000000) AS b, list_contains([odd], odd) AS c,
  list_contains(case when k > 1 then [i, k] end, id) AS d, list_contains([], id) AS e, list_contains([[k]], [1]) AS f from t;
select l || [0.5] AS a, [g] || [c] AS b, coalesce(l, []) AS c, l::varchar[] AS d, try_cast([s, '1'] AS int[]) AS e, [[x], null]::int[][] AS f,
  array_to_string(l, '-') AS h, list_concat(l, null) AS j from (select *, case when b then [i, k] when not b then [i] end AS l from t);
select k in l, k not in [1, null] AS a, k = any(l) AS b, 3 = any(l) AS c, contains(l, 7), 'a' in s AS d
  from (select *, case when id < 5 then [i, k] when id < 8 then [i][2:] end AS l from t);
select list_contains([i][2:], k) AS a, array_to_string([g], ',') AS b, pair['A'] AS c from (select *, {'a': i} AS pair from t);
select [k] AS l from t union all select [1.5] union all select [];
select *, n + z AS a, generate_series + unnest AS b from generate_series(1, 3) n, unnest([10, 20]) z where n.n > 1;
select [pair][1].a AS a, (pair).A AS b, typeof(pair) AS c from (select {'a': i, 'd': d} AS pair from t);
select q.list[2] AS a, array[id] AS b from (select id, [i, k] AS list from t) q;
