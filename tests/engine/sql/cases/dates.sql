select dt + 1, 1 + dt, dt - k, dt - DATE '2020-01-01', ts - TIMESTAMP '2020-01-01', ts - dt, dt < ts, dt = '2021-01-03'
    from t;
select dt + INTERVAL 1 MONTH AS p, dt - INTERVAL '90' DAY AS q, ts + INTERVAL '1 year 2 days 03:00:00' AS r
    from t;
select dt + INTERVAL (k) MONTH AS p, ts - k * INTERVAL '2 hours' AS q, dt - INTERVAL '1' YEAR AS r, INTERVAL '1.5 days' AS w
    from t;
select dt <= DATE '2020-03-29' - INTERVAL 1 MONTH AS p, dt < TIMESTAMP '2020-02-29 01:00' AS q, ts - dt > INTERVAL 1 HOUR AS r
    from t;
select year(dt), quarter(dt), month(ts), week(dt), day(ts), dayofweek(dt), isodow(dt), dayofyear(dt), yearweek(dt)
    from t;
select hour(ts), minute(ts), second(ts), millisecond(ts), microsecond(ts), hour(dt), epoch(ts), epoch(dt), epoch_ms(ts)
    from t;
select extract(year FROM dt), extract(dow FROM ts), extract('month' FROM dt) AS p, date_part('century', dt), decade(dt)
    from t;
select extract(day FROM ts - DATE '2020-03-01'), extract(hour FROM ts - DATE '2020-03-01'), epoch(ts - dt)
    from t;
select date_trunc('year', dt), date_trunc('quarter', ts), date_trunc('week', ts), date_trunc('hour', ts), last_day(dt)
    from t;
select date_diff('day', dt, DATE '2021-01-01'), date_diff('month', ts, DATE '2021-01-01'), datediff('year', dt, DATE '2021-01-01')
    from t;
select date_diff('week', dt, DATE '2021-01-01'), date_diff('hour', ts, DATE '2021-01-01'), date_sub('month', dt, DATE '2020-04-30')
    from t;
select dayname(dt), monthname(ts), strftime(ts, '%Y-%m-%d %H:%M:%S.%g'), strftime(dt, '%-d %b %y'), date(ts) AS p
    from t;
select strptime('31/01/2020', '%d/%m/%Y'), try_strptime(s, '%d.%m.%Y'), make_date(2020, k, id), date_add(dt, INTERVAL 1 DAY) AS p
    from t;
select time_bucket(INTERVAL 15 MINUTE, ts) AS p, time_bucket(INTERVAL 5 MONTH, dt) AS q, to_timestamp(id), to_days(k)
    from t;
select make_timestamp(2020, 1, id, 1, 2, 3.5), current_date > dt AS p, now() > ts AS q, epoch_ms(id) from t;
select year(age(DATE '2022-03-01', dt)) AS p, month(age(DATE '2020-03-01', ts)) AS q, day(age(DATE '2020-03-30', ts)) AS r
    from t;
select ts + INTERVAL 2 SECOND / 3 AS a, ts + case when i <> 0 then INTERVAL 1 SECOND / i end AS b,
  epoch_ms(TIMESTAMP '1970-01-01' + to_microseconds(9007199254740999)) AS c from t;
select ts::time + INTERVAL 90 MINUTE AS p, ts::time - (ts - DATE '2020-01-01') AS q, ts::time + INTERVAL (k) MONTH AS r,
    dt + TIME '01:02:03.5' AS w, ts::time + dt AS z from t;
select ts + '1 month' AS p, ts - dt > '1 hour' AS q, (k || ' days')::interval AS r, try_cast(s AS interval) AS w,
    try_cast('soon' AS interval) AS z, (ts - DATE '2020-01-30')::varchar AS spelt, (dt - ts)::varchar AS short, epoch_us(ts) from t;
select year(ts - dt), month(ts - dt), day(INTERVAL (k) MONTH) AS p, try_strptime(' 2020-02-03 ', '%Y-%m-%d') from t;
select median(ts::timestamptz) AS p, avg(dt::timestamptz) AS q from t where id in (2, 3);
select timestamp '2020-01-01 10:00'::date AS p, date '2020-01-01'::timestamp::varchar AS q, timestamp '2020-01-05 10:00+02' AS r;
select * from generate_series(timestamptz '2020-01-01', timestamptz '2020-01-02', interval 12 hour), range(date '2020-01-01', date '2020-03-01', '1 month');
