"""Uploads in SQL and in Python, and what the page says of them."""

import re

import pytest

from planscope.app.catalog import first_rows_in_python
from planscope.app.read_options import CONTROLS
from tests.workbench.app.acting import Page

pytestmark = pytest.mark.filterwarnings("ignore::morselflow.exceptions.DataWarning")


@pytest.fixture
def page():
    page = Page()
    yield page
    page.tabs.close()


def said_of(page):
    document = page.run("select * from t", label="New SQL query")
    return " ".join([document.view.recording.outcome.message or "", *document.warnings]).strip()


def cells(document):
    return [column.cells for column in document.view.results[0].columns]


@pytest.mark.parametrize(
    ("content", "choice"),
    [
        (b"name\ncaf\xe9\n", "Encoding: cp1252"),
        (b"day,n\n01/02/2024,1\n", "Dates: Month first"),
        (b"a;b\nx;1.000\ny;2\n", "Decimals: 1.5"),
        (b"a,b;c\n1,2;3\n4,5;6\n", "Separator: Semicolon"),
        (b'a,b\n"x"y,1\n', "Quotes: None"),
        (b"a,b\n2024-01-01 00:00:00.123456789,1\n", "Types: All text"),
    ],
)
def test_a_message_names_the_control_that_settles_it(page, content, choice):
    path = page.upload("t.csv", content)
    said = said_of(page)
    assert f'"{choice}"' in said and '"t.csv"' in said and not re.search(r"\w=", said)
    label, name = choice.split(": ")
    option = next(option for option, control in CONTROLS.items() if control.label == label)
    page.session.catalog.read_options[path] = {option: CONTROLS[option].choices[name]}
    assert label not in said_of(page) and page.session.document.recording.outcome.status == "ok"


def test_a_warning_gives_the_value_and_the_recording_does_not(page):
    page.upload("t.csv", b"n\n" + b"1\n" * 50 + b"tbd\n")
    assert 'typed under "Missing". One such value is "tbd"' in said_of(page)
    assert "tbd" not in page.session.document.recording.model_dump_json()


def test_a_corrected_upload_does_not_keep_the_old_files_encoding(page):
    path = page.upload("t.csv", "name\ncafé\n".encode("cp1252"))
    page.session.catalog.read_options[path] = {"encoding": "cp1252"}
    page.upload("t.csv", "name\ncafé\n".encode())
    assert said_of(page) == "" and cells(page.session.document) == [["café"]]


@pytest.mark.parametrize("engine", ["morselflow", "polars"])
def test_python_reads_an_upload_by_its_name_and_other_files_as_ever(page, engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here.csv").write_text("n\n2\n")
    page.upload("t.csv", b"n\n1\n")
    text = (
        f"import {engine} as pl\nframes = [pl.scan_csv(name) for name in ('./t.csv', 'here.csv')]\n"
        "query = pl.concat(frames).with_columns(file=pl.lit('t.csv'))"
    )
    assert cells(page.run(text)) == [["1", "2"], ["t.csv", "t.csv"]]


def test_the_python_for_a_table_has_the_options_that_were_chosen(page):
    path = page.upload("it's.csv", b'day;mark\n01/02/2024;"\n')
    page.session.catalog.read_options[path] = {"day_first": True, "quote_char": ""}
    assert cells(page.run(first_rows_in_python("it's", page.session.catalog))) == [["2024-02-01"], ['"']]
