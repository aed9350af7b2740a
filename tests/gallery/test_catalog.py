import pytest

import planscope_gallery as gallery


def test_the_gallery_holds_all_of_tpch_after_the_examples():
    names = gallery.names()
    assert names[-22:] == [f"tpch/q{number:02}" for number in range(1, 23)]
    assert names[0].startswith("examples/")
    assert names[-23].startswith("findings/")


def test_a_title_is_the_first_line_of_the_docstring():
    assert gallery.title("tpch/q03") == "Q3: Shipping priority"


@pytest.mark.parametrize("name", ["tpch/q23", "catalog", "tpch/../data", ""])
def test_only_listed_names_have_a_source(name):
    with pytest.raises(LookupError, match="no query named"):
        gallery.source(name)


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize("name", gallery.names())
def test_every_query_gives_rows_on_polars_with_only_its_import_changed(name, floats):
    text = gallery.source(name)
    assert text.count("import morselflow as pl\n") == 1
    names = {}
    with gallery.dataset(0.01, floats=floats):
        exec(text.replace("import morselflow as pl", "import polars as pl"), names)
    query = names["query"]
    assert (query[0] if isinstance(query, list) else query).collect().height > 0


def test_q6_keeps_the_same_rows_on_floats_as_on_decimals():
    def discounts(floats):
        text = gallery.source("tpch/q06").replace("morselflow", "polars")
        names = {}
        with gallery.dataset(0.01, floats=floats):
            exec(text, names)
        return float(names["query"].collect().item())

    # Losing the rows at 0.07 would take away over a third. Rounding each product moves it far less.
    assert discounts(True) == pytest.approx(discounts(False), rel=1e-5)
