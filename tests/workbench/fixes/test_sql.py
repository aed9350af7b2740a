"""The fixes for SQL are applied as text, and both versions are run."""

import pytest

import planscope
from planscope.analysis.findings import findings_of
from planscope.fixes import findings_with_fixes
from planscope.fixes.texts import edited
from planscope.queries.evaluation import evaluate
from planscope.queries.query_file import QueryFile
from tests.support.fix_programs import file

RUNNING = "sum(n) OVER (PARTITION BY k, g ORDER BY id) AS run"


def recording_of(text):
    tables = {"facts": file("rows"), "few": file("few")}
    return planscope.record(evaluate(QueryFile(name="q.sql", file="q.sql", text=text), tables=tables))


def fix_for(text, rule):
    recording = recording_of(text)
    fixes = (each.fix for each in findings_with_fixes(recording, {"q.sql": text}) if each.rule == rule)
    return recording, next(fixes)


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        (
            "full-sort",
            "-- é\r\nSELECT g, sum(n) FROM (\r\n  SELECT * FROM facts -- all\r\n  ORDER BY x\r\n) GROUP BY g",
            "-- é\r\nSELECT g, sum(n) FROM (\r\n  SELECT * FROM facts -- all\r\n  \r\n) GROUP BY g",
        ),
        (
            "full-sort",
            "with s as (select * from facts order by x) select id, label from s join few on k = key",
            "with s as (select * from facts) select id, label from s join few on k = key",
        ),
        (
            "filter-not-pushed",
            "select 'é', id from facts left outer join few on k = key where label = 'l7'",
            "select 'é', id from facts inner join few on k = key where label = 'l7'",
        ),
        (
            "filter-not-pushed",
            f"SELECT * FROM (\n  SELECT *, {RUNNING}\n  FROM facts\n)\nWHERE k < 3 AND g = 'a'",
            f"SELECT * FROM (\n  SELECT *, {RUNNING}\n  FROM facts\n  WHERE k < 3 AND g = 'a'\n)",
        ),
        (
            "filter-not-pushed",
            f"WITH r AS (SELECT k, {RUNNING} FROM facts WHERE id > 9 OR n > 0) SELECT * FROM r WHERE k = 3",
            f"WITH r AS (SELECT k, {RUNNING} FROM facts WHERE (id > 9 OR n > 0) AND (k = 3)) SELECT * FROM r",
        ),
    ],
)
def test_the_result_is_as_the_fix_says_and_the_finding_is_gone(rule, text, expected):
    before, fix = fix_for(text, rule)
    assert edited(text, fix.edits) == expected and fix.keeps_result
    after = recording_of(expected)
    assert planscope.compare(before.result, after.result, ordered=fix.effect == "same").same
    assert findings_of(after) == []


@pytest.mark.parametrize(
    "text",
    [
        "SELECT id FROM facts LEFT JOIN few ON k = key WHERE label IS NULL",
        "SELECT id FROM facts LEFT JOIN few ON k = key WHERE coalesce(label, '') = ''",
        f"SELECT * FROM (SELECT *, {RUNNING} FROM facts) WHERE n = 3",
        f"SELECT * FROM (SELECT *, {RUNNING}, rank() OVER (ORDER BY x) AS r FROM facts) WHERE k = 3",
        f"SELECT * FROM (SELECT *, {RUNNING} FROM facts) t WHERE t.k = 3",
    ],
)
def test_a_condition_that_would_change_what_a_clause_sees_stays(text):
    assert fix_for(text, "filter-not-pushed")[1] is None
