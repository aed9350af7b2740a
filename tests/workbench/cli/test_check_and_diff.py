import json
import linecache
import sys
from pathlib import Path

import pytest

from tests.workbench.runs import AWKWARD, AWKWARD_SHOWN, FAILING_QUERY

RANKED = """\
import morselflow as pl
print("a word from the query's file")
query = pl.LazyFrame({"n": [3, 1, 2]}).select(pl.col("n").rank())
"""


@pytest.fixture
def command(command):
    Path("ranked.py").write_text(RANKED)
    return command


def test_check_prints_a_finding_and_fails_only_for_a_named_rule(command):
    code, out, _ = command("check ranked.py")
    assert code == 0
    assert all(
        part in out for part in ("in-memory-fallback", "ranked.py:3", "Cost: ", "Try: ", "Fix: ", ".sort(")
    )
    assert command("check ranked.py --fail-on cross-join,full-sort").code == 0
    for rules in ("cross-join,in-memory-fallback", "all", "in-memory-fallback --fail-on full-sort"):
        code, _, err = command(f"check ranked.py --fail-on {rules}")
        assert (code, err.strip()) == (1, "Check failed: in-memory-fallback.")
    assert command("check q.py --fail-on all") == (0, "No findings.\n", "")


def test_run_shows_findings_after_the_plan_and_nothing_if_there_are_none(command):
    out = command("run ranked.py").out
    assert out.index("rows out") < out.index("1 finding") < out.index("Try: ")
    assert "finding" not in command("run q.py").out


def test_json_is_all_that_goes_to_stdout(command):
    code, out, err = command("check ranked.py --json --fail-on all")
    [finding] = json.loads(out)
    assert (code, finding["rule"], finding["source"]) == (
        1,
        "in-memory-fallback",
        {"file": "ranked.py", "line": 3, "column": 40, "end_line": 3, "end_column": 66},
    )
    assert all(finding[key] for key in ("node", "evidence", "advice", "cost_ns"))
    assert "a word from the query's file" in err


def test_a_recording_gets_the_findings_of_its_run_or_of_its_plan(command):
    command("run ranked.py --record run.json")
    [measured], [unmeasured] = (
        json.loads(command(f"check run.json --json{more}").out) for more in ("", " --no-run")
    )
    assert "3 rows" in measured["evidence"]
    assert "3 rows" not in unmeasured["evidence"]
    assert unmeasured["cost_ns"] is None


def test_no_run_does_not_run_and_says_what_it_could_not_check(command):
    Path("failing.py").write_text(FAILING_QUERY)
    code, out, err = command("check failing.py --no-run")
    assert (code, out) == (0, "No findings.\n")
    assert "Not checked without a run: join-explosion" in err
    code, _, err = command("check failing.py")
    assert code == 1
    assert "failing.py, line 3" in err


def test_a_recording_of_a_failed_run_is_said_to_be_one(command):
    Path("failing.py").write_text(FAILING_QUERY)
    command("run failing.py --record run.json")
    assert "The run failed, so its counts and times are lower bounds." in command("check run.json").out
    compared = command("diff run.json run.json").out
    assert "did not finish (error)" in compared and "≥" in compared and "change" not in compared


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check q.py --fail-on crossjoin", 'Did you mean "cross-join"?'),
        ("check q.py --fail-on=", "The rules are join-explosion"),
        ("check q.py --no-run --fail-on join-explosion", "could never fail"),
        ("check q.py --no-run --threads 2", "--no-run runs nothing"),
        ("check run.json --scale 1", "run.json is a recording"),
        ("check tpch/q33", "neither a .py file nor a name in the gallery"),
        ("check missing.json", "missing.json: No such file"),
        ("check cut.json", "cut.json is cut off"),
        ("check .", "cut.json is cut off"),
        ("diff run.json cut.json", "cut.json is cut off"),
        ("diff newer.json run.json", "newer.json is a newer recording"),
        ("diff run.json q.py", "run.json is neither a query nor a result file"),
    ],
)
def test_wrong_usage_gets_one_message(command, line, message):
    command("run q.py --record run.json")
    text = Path("run.json").read_text()
    Path("cut.json").write_text(text[:-40])
    Path("newer.json").write_text(text.replace('"version":2', '"version":3'))
    code, out, err = command(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_diff_shows_what_came_and_went(command):
    command("run ranked.py --record a.json")
    command("run q.py --record b.json")
    code, out, _ = command("diff a.json b.json")
    assert code == 0
    assert all(
        part in out for part in ("- ● columnar-function", "+ ◐ sort", "Finding gone: in-memory-fallback")
    )
    assert "the same nodes" in command("diff a.json a.json").out


def test_names_stay_text_in_every_command(command, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "400")
    Path("odd.py").write_text(
        f"import morselflow as pl\nname = {AWKWARD!r}\n"
        "query = pl.LazyFrame({name: [1]}).unique(name, keep='last', maintain_order=True).sort(name)\n"
        "query = query.select(pl.col(name).is_last_distinct())\n"
    )
    command("run ranked.py --record a.json")
    for line in ("run odd.py --record b.json", "plan odd.py", "check b.json", "diff a.json b.json"):
        linecache.clearcache()  # As in a new process, which has not read the source.
        code, out, _ = command(line)
        assert code == 0
        assert AWKWARD_SHOWN[:36] in out
        assert "<=\x1b[31m" not in out
    assert "[bold]**a**" in command("check b.json").out


def test_reading_a_recording_opens_no_file_that_it_names(command):
    command("run ranked.py --record run.json")
    opened, watching = [], [True]
    # A hook cannot be removed, only silenced.
    sys.addaudithook(lambda event, details: watching and event == "open" and opened.append(str(details[0])))
    codes = [command(line).code for line in ("check run.json", "diff run.json run.json")]
    watching.clear()
    files = [path for path in opened if path != "/proc/meminfo"]  # To see whether the recording fits.
    assert (codes, files) == ([0, 0], ["run.json"] * 3)


def test_a_cost_s_share_is_said_to_be_of_its_query(command):
    assert "% of this query's busy" in " ".join(command("check ranked.py").out.split())
