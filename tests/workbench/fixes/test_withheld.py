"""Code that looks like a fixable fault, and in which the edit would change the result."""

import pytest

from planscope.fixes import findings_with_fixes
from tests.support.fix_programs import FILE, HEAD, as_killed, recording_of

pytestmark = pytest.mark.filterwarnings("ignore:Sortedness of columns")


def fix_of(code, rule, engine="morselflow", killed_in=None):
    text = HEAD.format(engine=engine) + code + "\n"
    recording = recording_of(text)
    findings = findings_with_fixes(as_killed(recording, killed_in) if killed_in else recording, {FILE: text})
    return next(each for each in findings if each.rule == rule).fix


def new_text(fix):
    return "".join(edit.text for edit in fix.edits if not edit.is_definition) if fix else ""


@pytest.mark.parametrize(
    "code",
    [
        # The sorted frame has another reader.
        'by_x = rows.sort("x")\nquery = by_x.group_by("g").agg(c("n").sum())\nbest = by_x.head(1)',
        'by_x = rows.sort("x")\nbest = lambda: by_x.head(1)\nquery = by_x.group_by("g").agg(c("n").sum())',
        'lf = rows.sort("x")\nif len(few.collect_schema()):\n    lf = lf.group_by("g").len()\nquery = lf',
        'def by_x(lf):\n    return lf.sort("x")\nquery = by_x(rows).group_by("g").len()',
        'lf = rows\nfor _ in [1]:\n    first = lf.head(1)\n    lf = lf.sort("x")\n'
        '    query = lf.group_by("g").len()',
        # Another caller's aggregate needs the order.
        'def summary(lf, value):\n    return lf.sort("x").group_by("g").agg(value)\n'
        'query = summary(rows, c("n").sum())\nlatest = summary(rows, c("n").last())',
        'values = [c("n").sum()]\nif not few.collect_schema():\n    values.append(c("x").last())\n'
        'query = rows.sort("x").group_by("g").agg(values)',
        'options = {}\nquery = rows.sort("x").group_by("g", **options).agg(c("n").sum())',
        # The comment would be lost.
        'query = rows.sort(\n    "x",  # the price\n).group_by("g").len()',
    ],
)
def test_a_sort_that_something_may_need_stays(code):
    assert new_text(fix_of(code, "full-sort")) == ""


@pytest.mark.parametrize(
    "code",
    [
        'query = rows.with_columns(run=c("n").cum_sum().over("g")).filter(c("k") == 3)',
        'query = rows.with_columns(run=c("n").cum_sum().over("k") + c("n").sum()).filter(c("k") == 3)',
        'query = rows.with_columns(run=c("n").cum_sum().over("k")).filter(c("k") == 3, c("n") > 0)',
        'limit = 9\nlf = rows.with_columns(run=c("n").cum_sum().over("k"))\nlimit = 3\n'
        'query = lf.filter(c("k") < limit)',
        'query = rows.join(few, left_on="k", right_on="key", how="left").filter(c("label").is_null())',
        'query = rows.join(few, left_on="k", right_on="key", how="left")'
        '.filter(c("label").fill_null("") == "")',
        'def pick(lf, other):\n    return lf.join(other, left_on="k", right_on="key", how="left")'
        '.filter(c("label") == "l7")\nquery = pick(rows, few)\nalso = lambda: pick(few, rows)',
    ],
)
def test_a_filter_that_would_change_what_a_step_sees_stays(code):
    assert new_text(fix_of(code, "filter-not-pushed")) == ""


@pytest.mark.parametrize(
    "code",
    [
        'query = rows.with_columns(c("x", "n").is_unique())',
        'query = rows.with_columns(c("^[xn]$").is_unique())',
        'once = c("x").is_unique()\nquery = rows.with_columns(once)\nalso = rows.group_by("g").agg(once)',
        "def once(name):\n    return c(name).is_unique()\n"
        'query = rows.select(once("x"))\nall_ = once(["x", "n"])',
        'query = rows.with_columns(c("x").rank(), c("n").cum_sum())',
        'query = rows.select(c("n").cum_sum().rank())',
        'query = rows.select(c("n").quantile(0.3, "linear"))',
        'query = rows.select(c("day").median())',
        'query = rows.group_by_dynamic("day", every="3d", closed="right", group_by="g").agg(pl.len())',
        'query = rows.group_by_dynamic("day", every="3d", period="6d", group_by="g").agg(pl.len())',
    ],
)
@pytest.mark.parametrize("engine", ["polars", "morselflow"])
def test_a_fallback_whose_streaming_form_means_something_else_stays(code, engine):
    assert new_text(fix_of(code, "in-memory-fallback", engine)) == ""


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ('query = rows.group_by("n", c("id").cum_sum() // 20).len()', "group-by"),
        ('query = rows.group_by(run=c("n").rle_id() // 2).agg(c("id").sum())', "group-by"),
        (
            "def sizes(key):\n    return rows.group_by(key).len()\n"
            'query = sizes("k")\nsizes(c("k").rle_id())',
            "group-by",
        ),
        ('values = (c(name).sum() for name in "xn")\nquery = rows.group_by("k").agg(values)', "group-by"),
        ('import time\nquery = rows.group_by("k").agg(at=pl.lit(time.time()))', "group-by"),
        ('query = rows.with_columns(a=c("x").cum_sum().over("n"), b=c("x").cum_sum().over("k"))', "window"),
        ('query = rows.with_columns(c("id").cum_sum().over("n") / c("id").sum())', "window"),
        ('query = rows.with_columns(pl.all().forward_fill().over("n"))', "window"),
        (
            'by = {"k": "n"}\nfor key in by:\n    query = rows.with_columns(c("x").shift().over(key))',
            "window",
        ),
        ('from polars import len\nquery = rows.group_by("k").agg(len())', "group-by"),
    ],
)
def test_a_step_is_not_split_where_a_piece_would_lack_something(code, kind):
    assert "in_pieces" not in new_text(fix_of(code, "out-of-memory", "polars", kind))


@pytest.mark.parametrize(
    ("after", "keeps_result"),
    [
        ("", True),
        ('.sort("k").head(3)', True),
        ('.group_by("g").agg(c("n").sum())', True),
        ('.with_columns(c("n").sum().over("g"))', True),
        ('.with_columns(c("n").rank("dense").over("g"))', True),
        ('.with_columns(c("n").rank("ordinal").over("g"))', False),
        (".with_row_index()", False),
        ('.with_columns(c("n").cum_sum())', False),
        ('.group_by("g").agg(c("n").first())', False),
        ('.group_by("g").agg("n")', False),
        ('.unique("g", keep="first")', False),
        ('.with_columns(c("n").shift().over("g"))', False),
    ],
)
@pytest.mark.parametrize("engine", ["polars", "morselflow"])
def test_a_new_order_keeps_the_result_only_if_no_later_step_goes_by_it(engine, after, keeps_result):
    code = f'query = rows.join(few, left_on="k", right_on="key", build_side="force_left"){after}'
    fix = fix_of(code, "large-build-side", engine)
    assert (fix.keeps_result, fix.effect) == (keeps_result, "order" if keeps_result else "differs")


def test_a_variable_that_is_assigned_with_others_is_followed():
    code = 'lf, place = rows, c("x").rank().alias("place")\nquery = lf.with_columns(place)'
    assert "with_columns_apart, _column0=place" in new_text(
        fix_of(code, "out-of-memory", "polars", "columnar")
    )


def test_an_order_that_was_promised_is_given_up_only_on_request():
    fix = fix_of(
        'query = few.join(rows, left_on="key", right_on="k", maintain_order="left")', "large-build-side"
    )
    assert (fix.effect, fix.keeps_result) == ("order", False) and "maintain_order" not in new_text(fix)


@pytest.mark.parametrize(
    "step",
    [
        'group_by("g", maintain_order=True).agg(c("n").median())',
        'group_by_dynamic("day", every="1w", group_by="g").agg(c("n").sum()).with_columns(c("n") + 1)',
        'join_asof(spans.sort("start"), left_on="t", right_on="start", by="k")',
    ],
)
def test_a_head_that_polars_hides_in_a_red_node_still_goes_by_the_order(step):
    fix = fix_of(f"query = rows.{step}.head(2)", "in-memory-fallback", "polars")
    assert fix.effect == "differs" and "head()" in fix.difference


@pytest.mark.parametrize(
    "step",
    [
        'group_by("g").map_groups(lambda group: group, schema=rows.collect_schema())',
        'group_by_dynamic("day", every="1w", group_by="g").agg(c("n").median())',
    ],
)
def test_there_is_no_fix_after_which_the_step_would_still_fall_back(step):
    assert fix_of(f"query = rows.{step}", "in-memory-fallback", "polars") is None


def test_a_line_that_is_only_inferred_gets_code_and_no_edit():
    text = HEAD.format(engine="polars") + 'query = rows.select(c("x").is_unique())\n'
    recording = recording_of(text)
    for node in recording.nodes:
        node.source = node.source and node.source.model_copy(update={"inferred": True})
    [finding] = findings_with_fixes(recording, {FILE: text})
    assert finding.fix.edits == [] and 'c("x").len().over(c("x")).eq(1)' in finding.rewrite
