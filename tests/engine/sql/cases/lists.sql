select [1, 2.5], [i, k], [g, c][-1] as p, len([i]), [1, 2] = [1, k] as q from t;
select id, unnest(string_split(s, ',')) from t;
select upper(unnest([g, c])) as letter, count(*) as n from t group by g, c;
select * from unnest([3, 1, null]);
select id, part from t, unnest(string_split(s, ',')) as parts(part) where part <> '';
select * from generate_series(date '2020-01-31', date '2020-05-29', interval 1 month);
select * from range(date '2020-01-03', date '2020-01-01', interval '-12 hours');
