"""What images, terminals and previews say."""

from datetime import date
from decimal import Decimal
from xml.etree import ElementTree

from rich.console import Console

import morselflow as pl
from planscope.capture.morselflow.preview import MAX_ROWS, preview
from planscope.recording.model import Metrics
from planscope.render.terminal.plan import metrics_table, plan_text
from tests.support.pictures import svg_of
from tests.workbench.runs import AWKWARD_QUERY, gallery_run, run_text

MARKUP = "<img src=x onerror=alert(1)>"


def printed(renderable):
    console = Console(width=300, color_system=None)
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def test_an_svg_holds_names_as_text():
    root = ElementTree.fromstring(svg_of(run_text(AWKWARD_QUERY)))
    text = "".join(root.itertext())
    assert MARKUP in text
    assert "N&amp;[bold]" in text
    assert not any(element.tag.endswith(("img", "script")) for element in root.iter())


def test_a_terminal_gets_names_as_text():
    text = printed(plan_text(run_text(AWKWARD_QUERY)))
    assert "[bold]**a**" in text
    assert "\x1b" not in text


def test_the_table_gives_each_node_once_with_its_exact_rows():
    recording = gallery_run("tpch/q21")
    lines = printed(metrics_table(recording)).splitlines()
    assert any("(see above)" in line for line in lines)
    for node in recording.nodes:
        (line,) = (line for line in lines if f"{node.kind} {node.id} " in line and "see above" not in line)
        assert line.split()[-6:-4] == [f"{node.metrics.rows_in:,}", f"{node.metrics.rows_out:,}"]


def test_a_missing_figure_is_unknown_and_not_zero():
    recording = gallery_run("examples/one_pipeline").model_copy(deep=True)
    recording.nodes[-1].metrics = Metrics()
    assert printed(metrics_table(recording)).splitlines()[1].split()[-4:] == ["unknown"] * 4


def test_a_preview_keeps_every_digit_and_tells_null_from_the_word():
    frame = pl.DataFrame(
        {
            "big": [2**63 - 1, None],
            "price": [Decimal("1.10"), Decimal("2.00")],
            "day": [date(1995, 3, 15), None],
            "word": ["null", None],
        }
    )
    assert [column.cells for column in preview(frame).columns] == [
        ["9223372036854775807", None],
        ["1.10", "2.00"],
        ["1995-03-15", None],
        ["null", None],
    ]


def test_a_preview_is_capped_but_knows_the_full_height():
    shown = preview(pl.DataFrame({"n": list(range(1000))}))
    assert (shown.height, len(shown.columns[0].cells)) == (1000, MAX_ROWS)
