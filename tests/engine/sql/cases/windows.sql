select id, row_number() over (order by i, id), rank() over (order by i), dense_rank() over (order by i desc) from t;
select id, percent_rank() over w, cume_dist() over w from t window w as (partition by g order by k nulls first);
select id, ntile(3) over (order by id), ntile(20) over (partition by g order by id) from t;
select id, lag(i) over w, lead(s, 2) over w, lag(i, 1, -1) over w, lag(i, k) over w, lag(c, 0) over w
    from t window w as (order by id);
select id, lag(i ignore nulls) over w a, last_value(x ignore nulls) over w b, lead(i, 2 ignore nulls) over w c
    from t window w as (order by id);
select id, first_value(i) over w, last_value(i) over w, nth_value(s, 2) over w
    from t window w as (partition by g order by id rows between 1 preceding and 1 following);
select id, sum(i) over (), count(*) over (partition by g), avg(d) over (partition by g, k), sum(1) over () from t;
select id, sum(d) over (order by k), max(s) over (order by k desc), count(x) over (order by k) from t;
select id, sum(x) over w, avg(i) over w, min(d) over w, max(odd) over w, stddev(i) over w, median(i) over w
    from t window w as (order by id rows between 2 preceding and current row);
select id, sum(i) over w, count(*) over w, list(i) over w from t window w as (order by id rows between 2 following and 3 following);
select id, sum(id) over (order by id rows 1 preceding) a, sum(id) over (order by id rows between 1 preceding and 2 preceding) b from t;
select id, sum(id) over (order by id rows between current row and unbounded following) from t;
select id, sum(id) over (order by i range between 4 preceding and 1 following) from t;
select id, sum(id) over (partition by g order by d desc range between 1.25 preceding and current row) from t;
select id, count(*) over (order by x nulls first range between 1 following and unbounded following) from t;
select id, sum(id) over (order by dt range between interval 1 month preceding and current row) a from t;
select id, sum(id) over (order by k groups between 1 preceding and 1 following) from t;
select id, sum(id) over (order by k rows between unbounded preceding and unbounded following exclude current row) a,
    sum(id) over (order by k range unbounded preceding exclude ties) b, count(*) over (order by k groups 1 preceding exclude group) c from t;
select id, count(distinct k) over (order by id), sum(i) filter (where b) over (partition by g),
    string_agg(g, '') over (order by id) from t;
select id, sum(i) over (w order by id) from t window w as (partition by g);
select g, sum(i), sum(sum(i)) over (), rank() over (order by count(*) desc) from t group by g;
select id from t qualify row_number() over (partition by g order by id desc) = 1;
select id, rank() over (order by k) as place from t qualify place <= 2;
select * from (select id, g, sum(id) over (order by id) as total from t) where g = 'a';
select id from t order by sum(id) over (partition by g), id limit 5;
select id, lag(i, 0 ignore nulls) over (order by id) AS a, lead(i, k - 2, 5 ignore nulls) over (order by id) AS b,
    list(c) over (order by id rows 1 preceding) AS c from t;
select id, sum(i) over (order by k groups between 1 preceding and current row exclude ties) from t;
select id, sum(i) over (partition by (g, k)) AS a from t;
