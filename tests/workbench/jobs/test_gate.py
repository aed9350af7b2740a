import json
from pathlib import Path

import polars
import pytest

import morselflow
import planscope
from planscope.recording.jobs import UnrecordedCall
from planscope.recording.model import Source
from planscope.recording.operators import Project
from tests.support.recordings import call, node, scan
from tests.workbench.jobs.building import MB, falling_back, head, joined, query, save_run, totals


@pytest.fixture
def gate(command):
    """The rules that fail the second list of queries, against the first."""

    def gate(before, after, options="", **ending):
        save_run("base", *before)
        save_run("runs", *after, **ending)
        code, out, _ = command(f"check runs --baseline base --json {options}")
        rules = [finding["rule"] for finding in json.loads(out)]
        assert code == bool(rules) == command(f"check runs --baseline base {options}").code
        return rules

    return gate


def test_what_the_baseline_had_is_accepted_wherever_it_has_moved(gate):
    before = [query(falling_back(joined(90_000)), line=3), query(totals(), line=4)]
    assert (
        gate(before, [query(totals(), line=3), query(falling_back(joined(95_000)), line=20, seconds=9)]) == []
    )


def test_a_fallback_fails_in_an_old_query_in_a_new_one_and_beside_an_accepted_one(gate):
    assert gate([query(joined())], [query(falling_back(joined()))]) == ["in-memory-fallback"]
    new = query(falling_back(totals(), column="net"), line=2)
    assert gate([query(joined())], [query(joined()), new]) == ["in-memory-fallback"]
    two = query(falling_back(joined(), "rank", "median"))
    assert gate([query(falling_back(joined()))], [two]) == ["in-memory-fallback"]


def test_rows_fail_once_where_they_start_to_grow_and_the_share_can_be_set(gate):
    assert gate([query(joined())], [query(joined(1_200))]) == []
    assert gate([query(joined())], [query(joined(1_201))]) == ["rows-grew"]
    assert gate([query(joined())], [query(joined(1_201))], "--max-rows-growth 25%") == []
    assert gate([query(joined())], [query(joined(1_060))], "--max-rows-growth 0.05") == ["rows-grew"]


def test_memory_fails_past_its_share_and_its_noise(gate):
    def rules(before, after, options=""):
        return gate([query(joined(), peak=before * MB)], [query(joined(), peak=after * MB)], options)

    assert rules(400, 601) == rules(400, 520, "--max-memory-growth 25%") == ["memory-grew"]
    assert rules(400, 590) == rules(110, 200) == []


def test_rows_that_timing_decides_do_not_count(gate):
    assert gate([query(head(joined(1_000)))], [query(head(joined(1_500)))]) == []
    assert gate([query(head(totals(5_000)))], [query(head(totals(9_000)))]) == ["rows-grew"]


def test_a_finding_that_timing_decides_fails_only_on_a_new_node(gate):
    def summing(busy_ns):
        sales = scan("sales", "net", rows=200_000, busy_ns=100)
        op = Project(columns={"net": call("cum_sum", "net")}, is_elementwise=False)
        return query(node("cum_sum", op, sales, busy_ns=busy_ns))

    assert gate([summing(40)], [summing(60)]) == []
    assert gate([query(scan("sales", "net", rows=200_000))], [summing(60)]) == ["serial-bottleneck"]


def test_a_loop_fails_once_and_more_rounds_are_more_rows(gate):
    def loop(rounds, stream):
        return [query(stream()) for _ in range(rounds)]

    assert gate(loop(3, joined), loop(3, lambda: falling_back(joined()))) == ["in-memory-fallback"]
    assert gate(loop(10, joined), loop(11, joined)) == []
    assert gate(loop(3, joined), loop(6, joined)) == ["rows-grew"]


def test_a_run_that_did_not_finish_never_passes(gate):
    both = [query(joined()), query(totals(), line=2)]
    killed = [query(joined(10), status="killed")]
    assert gate(both, killed, code=137, message="Stopped.") == ["did-not-finish"]
    assert gate(both, [query(joined())], code=1) == ["did-not-finish"]
    assert gate(both, [query(joined())], has_ended=False) == ["did-not-finish"]


def test_a_query_that_left_the_streaming_engine_fails(gate):
    source = Source(file="job.py", line=2)
    call = UnrecordedCall(function="collect", source=source, is_query=True, start_ns=0, wall_ns=5)
    both = [query(joined()), query(totals(), line=2)]
    assert gate(both, [query(joined())], unrecorded=[call]) == ["left-streaming"]


def test_queries_that_came_and_went_are_named_and_do_not_fail(command):
    save_run("base", query(joined(), line=3))
    save_run("runs", query(totals(), line=4))
    code, _, err = command("check runs --baseline base")
    assert code == 0 and "job.py:3 is not in this run" in err and "job.py:4 is not in the baseline" in err


def test_a_new_finding_is_shown_with_its_fix(command):
    Path("q.py").write_text(Path("q.py").read_text().replace('.sort("n")', '.select("n")'))
    command("run q.py --record base.json")
    Path("q.py").write_text(
        Path("q.py").read_text().replace('select("n")', 'select(pl.col("n").is_last_distinct())')
    )
    [alone] = json.loads(command("check q.py --json").out)
    code, out, _ = command("check q.py --baseline base.json --json")
    assert code == 1 and alone["fix"] and [each["fix"] for each in json.loads(out)] == [alone["fix"]]


def test_fail_on_chooses_the_findings_that_count(gate):
    assert gate([query(joined())], [query(falling_back(joined()))], "--fail-on cross-join") == []


def test_a_folder_against_itself_is_its_latest_run_against_the_one_before(command):
    save_run("runs", query(joined()))
    save_run("runs", query(joined(1_500)))
    code, out, err = command("check runs --baseline runs")
    assert code == 1 and "The baseline is runs@1" in err
    assert "The join on customer has 1,500 rows, up from 1,000" in out and "the limit is +20%" in out


def test_check_takes_a_folder_or_files_and_gives_a_loop_s_finding_once(command):
    loop = [query(falling_back(joined()), line=5) for _ in range(3)]
    files = save_run(
        "runs", query(totals()), *loop, query(falling_back(totals(), column="net"), line=9, seconds=7)
    )
    for arguments in ("runs", " ".join(map(str, files))):
        found = json.loads(command(f"check {arguments} --json").out)
        assert [each["recording"] for each in found] == [str(files[4]), str(files[1])]
    code, out, _ = command("check runs --fail-on in-memory-fallback")
    assert code == 1 and out.startswith("2 findings in 5 queries") and "3 rounds" in out


def test_an_audit_names_the_calls_on_a_data_frame_that_it_cannot_see(command):
    Path("job.py").write_text(
        "import polars as pl\n"
        'rows = pl.LazyFrame({"n": [1, 1]}).unique().collect()\n'
        "for _ in range(3):\n"
        '    rows.join(rows, on="n").sort("n")\n'
    )
    assert "calls on a DataFrame: join() at job.py:4. " in command("record --audit job.py -o runs").err
    assert "Not audited" not in command("record job.py -o runs").err


def test_a_finding_that_two_queries_share_is_spelt_out_once(command):
    Path("job.py").write_text(
        "import polars as pl\n"
        'rows = pl.LazyFrame({"n": ["1", "x"]}).with_columns(pl.col("n").cast(pl.Int64, strict=False))\n'
        "rows.sum().collect()\n"
        'rows.sort("n").collect()\n'
    )
    command("record --audit job.py -o runs")
    out = command("check runs").out
    assert (out.count("nulls-made"), out.count("A lenient cast"), out.count("The same as 1.")) == (2, 1, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-rows-growth 10%", "goes with --baseline"),
        ("--baseline runs --max-rows-growth lots", "takes a share such as 20%"),
        ("--baseline runs --max-memory-growth 20", "takes a share such as 20%"),
        ("--baseline runs --max-rows-growth 5% --no-run", "needs the metrics of a run"),
        ("--baseline killed", "The baseline was killed"),
        ("--baseline other", "The baseline ran on morselflow"),
        ("--baseline missing", "missing: No such file"),
    ],
)
def test_wrong_usage_gets_one_message(command, options, message):
    save_run("runs", query(joined()))
    save_run("killed", query(joined(), status="killed"), code=137, message="Stopped.")
    save_run("other", query(joined(), engine="morselflow"))
    code, out, err = command(f"check runs {options}")
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err


COMMENTED = """\
import {engine} as pl; from math import ulp
table = pl.LazyFrame({{"n": [3, 1, 2], "g": [1, 1, 2]}})
query = (
    table.with_columns(
        a=pl.col("n").map_elements(abs, return_dtype=pl.Int64),  {first}
    )
    .group_by("g").agg(pl.col("a").sum())
    .with_columns(b=pl.col("a").map_elements(ulp, return_dtype=pl.Float64))  {second}
)
"""


@pytest.mark.parametrize("engine", ["polars", "morselflow"])
def test_a_comment_accepts_the_one_finding_on_its_call(command, engine):
    def check(first="", second="", options=""):
        Path("job.py").write_text(COMMENTED.format(engine=engine, first=first, second=second))
        _, out, err = command(f"check job.py --json {options}")
        return sorted(each["source"]["line"] > 5 for each in json.loads(out)), err

    assert check()[0] == [False, True]
    assert check("# planscope: ignore[python-udf]")[0] == [True]
    if engine == "morselflow":  # Polars' plan has no lines until it runs.
        assert check("# planscope: ignore[python-udf]", options="--no-run")[0] == [True]
    found, err = check("# planscope: ignore[full-sort]", "# why # planscope: ignore[spill, python-udf]")
    assert found == [False] and "Left out: 1 finding that a comment accepts" in err
    found, err = check("# planscope: ignore[python_udf]", "# planscope: ignore")
    assert found == [False, True] and 'Did you mean "python-udf"?' in err and "name a rule" in err


def test_a_comment_works_in_sql(command):
    Path("q.sql").write_text("SELECT * FROM (VALUES (1), (2)) a(x)\nCROSS JOIN (VALUES (3), (4)) b(y)")
    assert command("check q.sql --fail-on cross-join").code == 1
    Path("q.sql").write_text(Path("q.sql").read_text() + " -- planscope: ignore[cross-join]")
    assert command("check q.sql --fail-on cross-join").code == 0


@pytest.mark.parametrize("pl", [polars, morselflow])
def test_a_recording_has_its_findings_and_a_comment_outlasts_saving(pl, tmp_path):
    table = pl.LazyFrame({"n": [1, 2]})
    assert [each.rule for each in planscope.record(table.join(table, how="cross")).findings] == ["cross-join"]
    accepted = planscope.record(table.join(table, how="cross"))  # planscope: ignore[cross-join]
    accepted.save(tmp_path / "run.json")
    assert planscope.load(tmp_path / "run.json").findings == []


JOB = """\
import polars as pl
orders = pl.LazyFrame({"id": range(3_000)}).with_columns(customer=pl.col("id") % 50)
people = pl.LazyFrame({"customer": range(50)})
orders.join(people, on="customer").group_by("customer").len().collect()
for limit in (10, 20):
    orders.filter(pl.col("customer") < limit).select(pl.col("id").map_elements(str, pl.String)).collect()
"""


def test_the_gate_on_a_recorded_job(record, command):
    first = record(JOB).recordings
    assert len({each.job.run for each in first}) == 1 and [bool(each.job.end) for each in first] == [0, 0, 1]
    assert "planscope diff runs\n" in record("# Lines move.\n\n" + JOB).err
    assert command("check runs --baseline runs@1").code == 0
    worse = JOB.replace("range(50)", "[*range(50)] * 2").replace(".len()", '.agg(len=pl.col("id").median())')
    record(worse)
    found = json.loads(command("check runs --baseline runs@1 --json").out)
    assert {"in-memory-fallback", "rows-grew"} <= {each["rule"] for each in found}
    assert "python-udf" not in {each["rule"] for each in found}
