"""The page of operations is true, and so is what a red node says about Polars."""

import polars

import morselflow
from morselflow.style import Style
from tests.docs import operations_page as generated
from tests.support.differential import evaluated
from tests.support.rules import planned


def test_the_page_is_up_to_date():
    assert generated.PAGE.read_text(encoding="utf-8") == generated.page()


def test_a_red_node_says_that_polars_streams_it_exactly_when_polars_does():
    claims, facts = {}, {}
    for text in generated.EXPRESSIONS + generated.FRAMES + generated.IN_GROUPS + generated.VARIANTS:
        nodes = [node.compute for node in planned(evaluated(text, morselflow)).graph.nodes]
        if reasons := [node.reason for node in nodes if node.style is Style.FALLBACK]:
            claims[text] = all(
                "Polars 2.2 streams it" in cause for reason in reasons for cause in reason.split(", and ")
            )
            facts[text] = generated.nodes_and_colour(text, polars)[1] != "red"
    assert set(facts.values()) == {True, False}
    assert {text for text in claims if claims[text] != facts[text]} == set()
