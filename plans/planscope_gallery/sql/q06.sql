-- Q6: Forecasting revenue change.
--
-- What would have been gained in 1994 without
-- the discounts of 5 to 7% on small quantities.

select
  sum(l_extendedprice * l_discount) as revenue
from lineitem
where l_shipdate >= date '1994-01-01'
  and l_shipdate
    < date '1994-01-01' + interval '1' year
  and l_discount
    between 0.06 - 0.01 and 0.06 + 0.01
  and l_quantity < 24;
