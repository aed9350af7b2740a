with recursive r(n) as (select 1 union all select n + 1 from r where n < 5) select n, n * n as square from r where n > 1;
with recursive chain as (select id, k, 0 as depth, id::text as path from t where id = 3 or k is null union all select t.id, t.k, depth + 1, path || '>' || t.id from t join chain on t.k = chain.id where t.id <> t.k) from chain;
with recursive reach(node, g) as (select k, g from u union select (node + t.id) % 4, t.c from reach, t where reach.g is not distinct from t.g) from reach;
with recursive days(d) as (select max(dt) from t union all select d + interval 1 month from days where d < '2025-03-01'), counts as (select count(*) as n from days) from days, counts;
with recursive r(n, m) as (select k, 6 from u union all select n - 1, case when n > 1 then 6 // (n - 1) end from r where n in (select id from t)) select a.n, count(b.m) as c from r a join r b using (n) group by 1;
with recursive a(n) as (select 1 union all select n + 1 from a where n < 3), b(m) as (select 0 union select m + n from b, a where m < 4), plain as (select 1 as one) from b, plain;
with recursive u as (select uid from u union all select uid + 1 from main.u), v as (select n from v) from u, v;
