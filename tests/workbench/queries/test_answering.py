"""The answers to the page's questions about rows, on each engine."""

import pytest

from planscope.queries.answering import answer
from planscope.queries.job import Job, Options
from planscope.queries.query_file import QueryFile
from planscope.queries.questions import SameOnEachEngine, Tables, Why, WhyNot
from planscope.worker.question_task import first_rows

PYTHON = """\
import {engine} as pl
orders = pl.LazyFrame({{"customer": [7, 8, None], "amount": [0.1, 0.2, 0.3]}})
customers = pl.LazyFrame({{"customer": [7, 8, 8], "site": ["north", "south", "south"]}})
joined = orders.join(customers, on="customer")
query = [orders, joined.group_by("site").agg(pl.col("amount").sum()).sort("site")]
"""
SQL = """\
select site, sum(amount)
from (values (7, 0.1), (8, 0.2), (null, 0.3)) as orders(customer, amount)

join (values (7, 'north'), (8, 'south'), (8, 'south')) as customers(customer, site) using (customer)
group by site order by site
"""
FILES = [
    QueryFile(name="q", file="q.py", text=PYTHON.format(engine=each)) for each in ("morselflow", "polars")
]


@pytest.mark.parametrize(
    "file", [*FILES, QueryFile(name="q", file="q.sql", text=SQL)], ids=["api", "polars", "sql"]
)
def test_a_clicked_row_is_traced_to_the_recordings_own_steps(file):
    recording = Job(file, Options()).run()
    result = 0 if file.is_sql else 1
    values = first_rows(recording.result if file.is_sql else recording.result[1])
    [join] = [node for node in recording.nodes if node.op.type == "join"]

    cards = answer(Why(result=result, row=1, values=values), file, Options()).cards
    [(number, blamed)] = [(number, card) for number, card in enumerate(cards) if card.is_to_blame]
    narrowed = answer(Why(result=result, row=1, values=values, repeats=[number]), file, Options()).cards
    tables = answer(Tables(result=result), file, Options()).cards
    lost = answer(WhyNot(result=result, table=0, row=2), file, Options())

    assert (blamed.step in join.steps, blamed.place, blamed.count) == (True, f"{file.file}:4", 2)
    assert next(card.row_numbers for card in narrowed if card.is_to_blame) == [1, 2]
    assert [card.rows.height for card in tables] == [3, 3]
    assert "dropped the row: The key" in lost.sentences[0]
    assert [card.step for card in lost.cards if card.is_to_blame] == [blamed.step]


@pytest.mark.parametrize(
    ("condition", "message"),
    [("site ==", "This is not an expression"), ("7", "it gives 7"), ('pl.col("sites") == 1', "sites")],
)
def test_a_wrong_condition_is_the_answers_error(condition, message):
    found = answer(Why(result=1, condition=condition), FILES[0], Options())

    assert message in found.error
    assert "planscope" not in found.error


def test_the_engines_that_agree_are_named():
    [sentence] = answer(SameOnEachEngine(), FILES[0], Options()).sentences

    assert sentence == "The results are the same on Polars in memory, Polars streaming, morselflow."
