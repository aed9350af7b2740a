"""The audit's rules: planted mistakes with their mended twins, and everyday queries that raise nothing."""

import re

import polars
import pytest

import morselflow
import planscope
from planscope.analysis.findings import findings_of, rank_of
from planscope.queries.job import Job, Options
from planscope.queries.query_file import from_gallery
from tests.support.gallery import TPCH
from tests.support.shop import shop_frames

ENGINES = pytest.mark.parametrize("pl", [morselflow, polars], ids=["morselflow", "polars"])

# The rule, what its finding says, the mistake, and its mended twin.
PLANTED = [
    (
        "join-repeats-rows",
        "customer is unique but for 4 of 3. matching keys",
        "orders.join(history, on='customer', how='left')",
        "orders.join(history.sort('since').unique('customer', keep='last'), on='customer', how='left')",
    ),
    (
        "join-repeats-rows",
        'on the right met more.*validate="1:m"',
        "history.join(orders, on='customer').group_by('segment').agg(pl.len())",
        "history.filter(col('until') == 99).join(orders, on='customer').group_by('segment').agg(pl.len())",
    ),
    (
        "join-repeats-rows",
        '90 of 120 rows on the left.*sum for "shipping".*takes 90',
        "orders.join(lines, on='id').group_by('status').agg(col('shipping').sum(), col('qty').sum())",
        "orders.join(lines.group_by('id').agg(col('qty').sum()), on='id').group_by('status')"
        ".agg(col('shipping').sum(), col('qty').sum())",
    ),
    (
        "join-repeats-rows",
        'mean for "gross"',
        "lines.join(orders, on='id').with_columns(gross=col('amount') * 1.2).select(col('gross').mean())",
        "orders.join(lines, on='id', how='semi').with_columns(gross=col('amount') * 1.2)"
        ".select(col('gross').mean())",
    ),
    (
        "join-repeats-rows",
        'sum for "total"',
        "orders.join(lines, on='id').with_columns(total=col('shipping').sum().over('status'))",
        "orders.with_columns(total=col('shipping').sum().over('status')).join(lines, on='id')",
    ),
    (
        "join-repeats-rows",
        'count for "name"',
        "customers.join(orders, on='customer').group_by('segment').agg(col('name').count())",
        "customers.join(orders, on='customer').group_by('segment').agg(col('name').n_unique())",
    ),
    (
        "join-drops-rows",
        "drops 12 rows with a null key",
        "dirty.join(customers, on='customer')",
        "dirty.join(customers, on='customer', how='left')",
    ),
    (
        "join-drops-rows",
        '12 rows with a null key.*how="right"',
        "customers.join(dirty, on='customer')",
        "customers.join(dirty.drop_nulls('customer'), on='customer')",
    ),
    (
        "join-drops-rows",
        "drops 12 rows with a null key",
        "dirty.join(dirty.group_by('customer').agg(most=col('amount').max()), on='customer')",
        "dirty.join(dirty.group_by('customer').agg(most=col('amount')"
        ".max()), on='customer', nulls_equal=True)",
    ),
    (
        "join-drops-rows",
        "whose key the other side lacks",
        "orders.join(some_customers, on='customer')",
        "orders.join(customers, on='customer')",
    ),
    (
        "join-drops-rows",
        "15 would match but for letter case.*to_lowercase",
        "dirty.join(customers, on='email')",
        "dirty.with_columns(col('email').str.to_lowercase()).join(customers, on='email')",
    ),
    (
        "join-drops-rows",
        r"120 would match but for a mix of spaces at the ends and letter case\..*to_lowercase\(\)\.$",
        "orders.join(customers, left_on=col('email').str.to_uppercase() + ' ', right_on='email')",
        "orders.join(customers, on='email')",
    ),
    (
        "join-drops-rows",
        "20 would match but for spaces",
        "dirty.join(zones, on='zip')",
        "dirty.join(zones, left_on=col('zip').str.strip_chars(), right_on='zip')",
    ),
    (
        "join-drops-rows",
        "120 would match but for leading zeros",
        "orders.join(zones.select('zone', zip=col('number').cast(pl.String)), on='zip')",
        "orders.with_columns(number=col('zip').cast(pl.Int64)).join(zones, on='number')",
    ),
    (
        "join-drops-rows",
        "120 would match but for the time of day",
        "orders.join(rates, on='at')",
        "orders.join(rates, on='day')",
    ),
    (
        "nulls-made",
        "8 of 120 values of price",
        "dirty.with_columns(col('price').cast(pl.Int64, strict=False))",
        "dirty.with_columns(col('price').str.replace(',', '').cast(pl.Int64, strict=False))",
    ),
    (
        "nulls-made",
        "8 of 120 values of price",
        "dirty.group_by('day').agg(col('price').cast(pl.Float64, strict=False).fill_null(0).sum())",
        "orders.group_by('day').agg(col('price').cast(pl.Float64, strict=False).fill_null(0).sum())",
    ),
    (
        "nulls-made",
        "lenient parse turns 6 values",
        "dirty.select(col('note').str.to_date('%Y-%m-%d', strict=False))",
        "dirty.select(pl.coalesce([col('note').str.to_date(f, strict=False) for f in ('%Y-%m-%d', "
        "'%d/%m/%Y')]))",
    ),
    (
        "filter-drops-nulls",
        "drops 10 rows.*ne_missing",
        "dirty.filter(col('status') != 'void')",
        "dirty.filter(col('status').ne_missing('void'))",
    ),
    (
        "filter-drops-nulls",
        "drops 5 rows.*nulls_equal",
        "dirty.filter(~col('status').is_in(['void', 'open']), col('id') < 60)",
        "dirty.filter(~col('status').is_in(['void', 'open'], nulls_equal=True), col('id') < 60)",
    ),
    (
        "arbitrary-row",
        "8 rows share 4 values of customer and differ in segment, since, until",
        "history.unique('customer')",
        "history.sort('since').unique('customer', keep='last')",
    ),
    (
        "arbitrary-row",
        "gives them no order",
        "history.sort('customer').unique('customer', keep='first')",
        "history.sort('customer', 'since').unique('customer', keep='first')",
    ),
    (
        "join-repeats-rows",
        "repeats 4 rows",
        "customers.head(20).join(history, on='customer')",
        "customers.head(20).join(history.filter(col('since') == 0), on='customer')",
    ),
    (
        "arbitrary-row",
        "free to ignore the sort",
        "history.sort('since').unique('customer')",
        "history.sort('since').unique('customer', keep='first')",
    ),
    (
        "arbitrary-row",
        r"first\(\) picks an arbitrary row for 4 keys",
        "history.group_by('customer').agg(col('segment', 'name').first())",
        "history.group_by('customer').agg(col('segment').sort_by('since').first(), col('name').first())",
    ),
    (
        "arbitrary-row",
        r"last\(\) picks",
        "history.with_columns(now=col('segment').last().over('customer'))",
        "history.with_columns(now=col('segment').last().over('customer', order_by='since'))",
    ),
    (
        "arbitrary-row",
        "8 rows share 4 values of customer and differ in segment.* tie in the sort by credit",
        "history.sort('credit').filter(col('credit') > 0).unique('customer', keep='last')",
        "history.sort('credit', 'since').filter(col('credit') > 0).unique('customer', keep='last')",
    ),
    (
        "arbitrary-row",
        r"first\(\) picks an arbitrary row for 30 keys.* tie in the sort by late",
        "lines.with_columns(late=col('line') > 2).filter(col('id') % 4 == 3).sort('late')"
        ".group_by('id').agg(col('sku').first())",
        "lines.with_columns(late=col('line') > 2).filter(col('id') % 4 == 3).sort('late')"
        ".group_by('id').agg(col('sku').last())",
    ),
    (
        "nulls-made",
        "left join gives nulls to 15 rows.*15 would match but for letter case.*to_lowercase",
        "dirty.join(customers, on='email', how='left')",
        "dirty.with_columns(col('email').str.to_lowercase()).join(customers, on='email', how='left')",
    ),
    (
        "filter-drops-nulls",
        r"drops 10 rows.*negated condition on status.*fill_null\(False\)",
        "dirty.filter(~col('status').str.starts_with('v'))",
        "dirty.filter(~col('status').str.starts_with('v').fill_null(False))",
    ),
]

PLANTED_IN_SQL = [
    (
        "filter-drops-nulls",
        "10 rows.*IS NOT TRUE",
        "select * from dirty where status not like 'v%'",
        "select * from dirty where (status like 'v%') is not true",
    ),
    (
        "arbitrary-row",
        "tie in the sort.*ORDER BY",
        "select distinct on (customer) * from history order by customer, credit",
        "select distinct on (customer) * from history order by customer, credit, since",
    ),
    (
        "nulls-made",
        "20 would match but for spaces",
        "select * from dirty left join zones using (zip)",
        "select * from dirty d left join zones z on trim(d.zip) = z.zip",
    ),
    (
        "join-repeats-rows",
        "QUALIFY",
        "select segment, sum(amount) from orders left join history using (customer) group by all",
        "select segment, sum(amount) from orders o join history h "
        "on o.customer = h.customer and o.id % 10 >= since and o.id % 10 < until group by all",
    ),
    (
        "join-repeats-rows",
        "WHERE EXISTS",
        "select sum(shipping) from orders o, lines l where o.id = l.id",
        "select sum(shipping) from orders o where exists (from lines l where o.id = l.id)",
    ),
    (
        "join-drops-rows",
        "12 rows with a null key.*LEFT JOIN",
        "select name, amount from dirty join customers using (customer)",
        "select name, amount from dirty d join customers using (customer) where d.id % 10 > 0",
    ),
    (
        "nulls-made",
        "8 of 120",
        "select sum(try_cast(price as int)) from dirty",
        "select sum(cast(replace(price, ',', '') as int)) from dirty",
    ),
    (
        "filter-drops-nulls",
        "10 rows.*IS DISTINCT FROM",
        "select * from dirty where status <> 'void'",
        "select * from dirty where status is distinct from 'void'",
    ),
    (
        "filter-drops-nulls",
        "80 rows",
        "select * from orders where status not in ('void', null)",
        "select * from orders where status not in ('void')",
    ),
    (
        "filter-drops-nulls",
        "NOT EXISTS",
        "select * from customers where customer not in (select customer from dirty)",
        "select * from customers c where not exists (from dirty d where d.customer = c.customer)",
    ),
    (
        "arbitrary-row",
        "DISTINCT ON",
        "select distinct on (customer) * from history",
        "select distinct on (customer) * from history order by customer, since",
    ),
    (
        "arbitrary-row",
        "4 keys",
        "select customer, first(segment) from history group by all",
        "select customer, first(segment order by since) from history group by all",
    ),
]

EVERYDAY = [
    "orders.join(orders.select(id=col('id') + 1, before=col('amount')), on='id')",
    "orders.join(history, on='customer').sort('since').unique('id', keep='last').select(col('amount').sum())",
    "orders.join(rates, on='day').with_columns(daily=col('rate').mean().over('day'))",
    "customers.join(orders, on='customer')",
    "customers.join(orders, on='customer', how='left').group_by('name').agg(col('amount')"
    ".sum(), col('id').count())",
    "customers.join(orders, on='customer').group_by('segment').agg(col('customer').count(), pl.len())",
    "customers.join(orders, on='customer').group_by('name').agg(col('credit').mean(), col('credit')"
    ".first().alias('c'))",
    "orders.join(customers.filter(col('segment') == 'a'), on='customer')",
    "dirty.join(customers, on='customer').filter(col('segment') == 'a')",
    "orders.join(vips, on='customer')",
    "orders.join(some_customers.select('customer'), on='customer')",
    "orders.join(returns, on='id')",
    "customers.join(orders.group_by('customer').agg(col('amount').sum()), on='customer')",
    "lines.join(products, on='sku').group_by('kind').agg((col('qty') * col('cost')).sum())",
    "orders.join(lines, on='id').group_by('sku').agg((col('status') == 'paid').sum(), "
    "n=pl.when(col('amount') > 12).then(1).otherwise(0).sum())",
    "products.join(tags, on='sku').group_by('tag').agg(col('cost').sum())",
    "orders.join(lines, on='id').with_columns(part=col('shipping') / pl.len().over('id'))"
    ".select(col('part').sum())",
    "orders.join(lines, on='id').filter(col('line') == 0).select(col('shipping').sum())",
    "orders.join(lines, on='id').unique('id').select(col('shipping').sum())",
    "orders.join(history, on='customer').filter((col('id') % 10)"
    ".is_between('since', 'until', closed='left'))",
    "history.join(history, on='customer').select('since', 'since_right')",
    "orders.join(customers, left_on=['customer', pl.when(col('id') > 9).then(pl.lit('a'))"
    ".otherwise(pl.lit('b'))], "
    "right_on=['customer', 'segment'])",
    "dirty.join(customers, on='customer', how='anti')",
    "orders.sort('at').join_asof(rates, on='at').select((col('amount') * col('rate')).sum())",
    "dirty.filter(col('status').is_not_null() & (col('status') != 'void'))",
    "dirty.filter((col('status') != 'void') | col('status').is_null())",
    "dirty.filter(col('status') != '', col('status') == 'paid')",
    "dirty.filter(col('status') != 'void').drop_nulls('status')",
    "dirty.with_columns(col('spare').cast(pl.Int64, strict=False))",
    "dirty.filter(col('price').cast(pl.Int64, strict=False).is_null())",
    "dirty.with_columns(n=col('price').cast(pl.Int64, strict=False)).filter(col('n').is_null())",
    "history.unique('customer').select('customer', 'name')",
    "history.unique()",
    "pl.concat([customers, some_customers.with_columns(col('credit') + 1)]).unique('customer', keep='last')",
    "orders.sort('at').group_by('customer').agg(col('amount').first())",
    "dirty.filter(col('customer').cast(pl.Float64).is_not_nan())",
    "dirty.filter(~col('status').is_null())",
    "dirty.join(some_customers, on='customer', how='left')",
]

EVERYDAY_SQL = [
    "select name, count(id), sum(amount) from customers left join orders using (customer) group by all",
    "select * from orders join customers using (customer) join lines using (id) join products using (sku)",
    "select * from dirty join customers using (customer) where segment = 'a'",
    "select * from dirty d left join customers c on d.customer = c.customer and amount * 10 > credit",
    "select * from dirty d where amount > (select avg(amount) from dirty e where e.customer = d.customer)",
    "select *, (select count(*) from history h where h.customer < d.customer) from dirty d",
    "select * from dirty where customer in (select customer from history)",
    "select * from history qualify row_number() over (partition by customer order by since desc) = 1",
    "select distinct segment from history union select status from dirty",
]


def wrong_results(query):
    recording = planscope.record(query, audit=True)
    assert recording.audit.failed == 0, recording.notes
    return [finding for finding in findings_of(recording) if not rank_of(finding)[0]]


def built(pl, text):
    return eval(text, {"pl": pl, "col": pl.col, **shop_frames(pl)})


def in_sql(text):
    return morselflow.sql(text, shop_frames(morselflow))


def assert_raises_only(rule, says, query):
    findings = wrong_results(query)
    assert [finding.rule for finding in findings] == [rule]
    assert re.search(says, f"{findings[0].title} {findings[0].evidence} {findings[0].advice}")


@ENGINES
@pytest.mark.parametrize(("rule", "says", "mistake", "twin"), PLANTED, ids=range(len(PLANTED)))
def test_a_mistake_raises_its_rule_and_the_mended_twin_raises_none(pl, rule, says, mistake, twin):
    assert_raises_only(rule, says, built(pl, mistake))
    assert wrong_results(built(pl, twin)) == []


@pytest.mark.parametrize(("rule", "says", "mistake", "twin"), PLANTED_IN_SQL, ids=range(len(PLANTED_IN_SQL)))
def test_the_same_in_sql(rule, says, mistake, twin):
    assert_raises_only(rule, says, in_sql(mistake))
    assert wrong_results(in_sql(twin)) == []


@ENGINES
@pytest.mark.parametrize("text", EVERYDAY, ids=range(len(EVERYDAY)))
def test_an_everyday_query_raises_nothing(pl, text):
    assert wrong_results(built(pl, text)) == []


@pytest.mark.parametrize("text", EVERYDAY_SQL, ids=range(len(EVERYDAY_SQL)))
def test_everyday_sql_raises_nothing(text):
    assert wrong_results(in_sql(text)) == []


@pytest.mark.parametrize("name", [*TPCH, *(name.replace("tpch", "sql") for name in TPCH)])
def test_tpch_raises_nothing(name):
    recording = Job(from_gallery(name), Options(audit=True, scale=0.01)).run()
    assert recording.audit.failed == 0
    assert [finding for finding in findings_of(recording) if not rank_of(finding)[0]] == []


@ENGINES
def test_a_left_join_whose_growth_proves_duplicates_needs_no_audit(pl):
    facts = pl.LazyFrame({"k": [n % 10 for n in range(1000)]})
    [finding] = findings_of(
        planscope.record(facts.join(pl.LazyFrame({"k": [*range(10), 0]}), on="k", how="left"))
    )
    assert (finding.rule, finding.title) == ("join-repeats-rows", "The left join adds 100 rows")
    assert findings_of(planscope.record(facts.unique().join(facts, on="k", how="left"))) == []


def test_ties_that_the_query_asks_to_keep_in_order_are_no_finding():
    text = "history.sort('credit', maintain_order=True).unique('customer', keep='last')"
    assert wrong_results(built(polars, text)) == []


def test_wrong_results_come_before_speed():
    slow = "dirty.with_columns(col('id').map_elements(abs, return_dtype=pl.Int64))"
    slow += ".filter(col('status') != 'void')"
    rules = [finding.rule for finding in findings_of(planscope.record(built(morselflow, slow), audit=True))]
    assert rules == ["filter-drops-nulls", "python-udf"]


@ENGINES
def test_the_advice_on_validate_is_a_check_that_fails_where_validate_does(pl):
    left = pl.LazyFrame({"k": [1, 1, 2]})
    unique = pl.LazyFrame({"id": [1, 2, None, None]})
    [finding] = findings_of(planscope.record(left.join(unique, left_on="k", right_on="id", validate="m:1")))
    assert finding.advice.startswith("Keep validate=")
    check = re.search(r"assert .*is_empty\(\)", finding.advice)[0]
    exec(check, {"pl": pl, "right": unique})
    with pytest.raises(AssertionError):
        exec(check, {"pl": pl, "right": pl.LazyFrame({"id": [1, 1]})})
