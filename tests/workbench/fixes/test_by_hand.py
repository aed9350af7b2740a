"""Code that is written from the plan computes what the user's step did, or is not written."""

import re

import polars as pl
import pytest

import planscope
from planscope.analysis.findings.plan import Plan
from planscope.fixes import findings_with_fixes
from planscope.fixes.reconstruct import step_code
from tests.support.comparing import assert_same
from tests.support.fix_programs import HEAD, as_killed, recording_of
from tests.support.sweep import EXPRESSION_CALLS, evaluated, sample

pytestmark = pytest.mark.filterwarnings("ignore")
EASILY_MISSPELT = [
    "(~b).sum()",
    "(-k).pow(2)",
    "lit(2).pow(k)",
    "when(b).then(lit('g')).otherwise(g)",
    "pl.coalesce(g, lit('k'))",
    "g.fill_null('k')",
    "k.cum_sum().over(g, mapping_strategy='join')",
    "k.cum_sum().over(g, order_by=x, descending=True)",
    "pl.sum_horizontal(i, k, ignore_nulls=False)",
    "(d * lit(D('1.50'))).sum()",
    "(k * lit(D('1.50'))).sum()",
    "(k * lit(0.1, pl.Float32)).sum()",
    "(x * 0.123456789).sum()",
    "(x + 1234567.891).max()",
    "y.fill_null(lit(b'a')).first()",
]


@pytest.mark.parametrize("engine", ["polars", "morselflow"])
@pytest.mark.parametrize(
    ("step", "killed_in"),
    [
        ('with_columns(c("x").rank("min").alias("place, at once"))', None),
        ('group_by("k", "g").agg(top=c("n").max())', "group-by"),
        ('group_by_dynamic("day", every="1w", group_by="g").agg(c("n").sum())', None),
        ('group_by("g").agg(c("n").median(), bad=(~(c("x") > 0)).sum())', None),
        ('sort("g", "id", descending=[True, False])', "sort"),
    ],
)
def test_without_the_source_there_is_complete_code_with_the_user_s_columns(engine, step, killed_in):
    head = HEAD.format(engine=engine)
    recording = recording_of(f"{head}query = rows.{step}")
    finding = findings_with_fixes(as_killed(recording, killed_in) if killed_in else recording, {})[0]
    assert finding.fix.edits == [] and "source was not read" in finding.fix.why_no_edit
    by_hand = recording_of(f"{head}lf = rows\n{finding.rewrite}\nquery = lf")
    assert planscope.compare(recording.result, by_hand.result, ordered=killed_in == "sort").same


@pytest.mark.parametrize("engine", ["polars", "morselflow"])
@pytest.mark.parametrize(
    ("call", "options"),
    [
        *(
            ('join(other, on="k"', each)
            for each in ("", "nulls_equal=True", "coalesce=False", 'suffix="_"', 'validate="m:1"')
        ),
        ('join(other, on="k"', 'how="full", coalesce=True'),
        *(
            ('join_asof(other, on="t", by="k"', each)
            for each in ("", 'strategy="forward"', "tolerance=2", "allow_exact_matches=False", 'suffix="_"')
        ),
    ],
)
def test_a_join_is_written_only_if_it_has_no_other_options(engine, call, options):
    head = HEAD.format(engine=engine) + 'other = rows.head(40).collect().lazy().unique("k").sort("t")\n'
    recording = recording_of(f"{head}query = rows.{call}, {options})")
    join = next(node for node in recording.nodes if node.op.type == "join")
    assert (step_code(Plan(recording), join) is None) == bool(options)


def test_nor_is_there_code_if_the_plan_hides_that_a_key_is_computed():
    recording = recording_of(HEAD.format(engine="polars") + 'query = rows.group_by(c("id") % 4).len()')
    assert findings_with_fixes(as_killed(recording, "group-by"), {})[0].rewrite is None


@pytest.mark.parametrize("engine", ["polars", "morselflow"])
@pytest.mark.parametrize(
    "options", ['offset="1d"', 'closed="right"', 'label="right"', 'start_by="friday"', 'period="2w"']
)
def test_windows_with_other_options_are_not_taken_for_plain_ones(engine, options):
    step = f'group_by_dynamic("day", every="1w", group_by="g", {options}).agg(c("n").sum())'
    recording = recording_of(f"{HEAD.format(engine=engine)}query = rows.{step}")
    assert [each.rewrite for each in findings_with_fixes(recording, {})] == [None]


@pytest.mark.parametrize(
    ("step", "name"),
    [('group_by_dynamic("day", every="1w"', "dynamic"), ('rolling("day", period="2d"', "rolling")],
)
def test_windows_whose_order_a_sort_loses_are_still_windows(step, name):
    code = f'query = rows.{step}, group_by="g").agg(c("n").sum()).sort("n")'
    [finding] = findings_with_fixes(recording_of(HEAD.format(engine="polars") + code), {})
    assert finding.title == f"The {name}-group-by falls back to memory"
    assert 'pl.col("day").dt.truncate("1w")' in finding.rewrite if name == "dynamic" else not finding.rewrite


@pytest.mark.parametrize("engine", [None, "morselflow"])
def test_every_call_of_the_api_is_written_rightly_or_not_at_all(engine):
    rows, written = sample().with_columns(half=pl.col("k") % 2), 0
    for text in EXPRESSION_CALLS + EASILY_MISSPELT:
        value = evaluated(text)
        if value.meta.has_multiple_outputs():
            continue
        used = {"half", "k", *value.meta.root_names()}
        lf = rows.select(name for name in rows.columns if name in used).lazy()
        query = lf.group_by("half").agg(middle=pl.col("k").median(), value=value)
        try:
            expected = query.collect().sort("half")
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            continue  # It does not work in groups.
        recording = planscope.record(query, engine=engine)
        for node in (node for node in recording.nodes if node.op.type == "aggregate"):
            code = step_code(Plan(recording), node)
            if code and not re.search(r"map_(batches|elements)", code):  # Their functions are not here.
                assert_same(eval(f"lf.{code}", {"lf": lf, "pl": pl}).collect().sort("half"), expected)
                written += 1
    assert written > 100
