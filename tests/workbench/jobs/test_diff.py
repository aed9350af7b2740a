import json
from pathlib import Path

import pytest

import morselflow as pl
import planscope
from planscope.analysis.changes import Change
from planscope.analysis.compare import compare
from planscope.fixes import findings_with_fixes
from planscope.fixes.choosing import edited_texts
from planscope.recording.audits import Audit
from planscope.recording.writing import save
from tests.support.fix_programs import as_killed
from tests.workbench.jobs.building import falling_back, joined, query, save_run, totals

KILLED = {"code": 137, "message": "The script was stopped."}


@pytest.mark.parametrize(
    ("before", "after", "text"),
    [
        (150_000, 130, "÷1,154"),
        (1_000, 0, "-100%"),
        (1_000, 101, "-90%"),
        (1_000, 1_120, "+12%"),
        (10, 45, "\N{MULTIPLICATION SIGN}4.5"),
        (1_000, 1_001, None),
        (0, 5, None),
    ],
)
def test_only_what_fell_to_nothing_reads_minus_100(before, after, text):
    assert Change(before=before, after=after).relative == text


@pytest.mark.parametrize(
    "new_run",
    [
        *({"status": each} for each in ("error", "killed", "cancelled", "incomplete")),
        {"engine": "morselflow"},
    ],
)
def test_no_gain_is_claimed_from_a_run_that_ended_early_or_from_another_engine(command, new_run):
    before, after = query(falling_back(joined()), seconds=9), query(joined(), **new_run)
    comparison = compare(before, after)
    assert comparison.findings_gone == [] and "no gain or loss is worked out" in comparison.remark
    assert [finding.rule for finding in comparison.findings_only_before] == ["in-memory-fallback"]

    [a], [b] = save_run("a", before), save_run("b", after)
    for arguments in (f"{a} {b}", "a b"):
        text = command(f"diff {arguments}").out
        assert "no gain or loss is worked out" in text and not any(
            word in text for word in ("%", "÷", "gone")
        )
        assert '"relative": "' not in command(f"diff {arguments} --json").out


def test_a_finding_is_not_gone_from_a_run_that_could_not_be_checked_for_it():
    before, after = query(joined(rows=90_000)), query(joined(rows=90_000))
    after.engine.reports.remove("rows")
    comparison = compare(before, after)
    assert (comparison.findings_gone, len(comparison.findings_only_before)) == ([], 1)


def test_what_an_audit_found_is_neither_gone_nor_new_beside_a_run_without_a_whole_one():
    lookup = pl.LazyFrame({"key": [*range(50), 7], "name": "x"})
    rows = pl.LazyFrame({"key": range(50)}).join(lookup, on="key")
    audited, plain, failed = (planscope.record(rows, audit=each) for each in (True, False, True))
    failed.audit.failed = 1
    failed.steps = [step.model_copy(update={"join": None}) for step in failed.steps]
    for other in (plain, failed):
        there, back = compare(audited, other), compare(other, audited)
        assert there.findings_gone == back.findings_new == []
        assert [finding.rule for finding in there.findings_only_before] == ["join-repeats-rows"]
    mended = planscope.record(pl.LazyFrame({"key": range(50)}).join(lookup.unique(), on="key"), audit=True)
    assert [finding.rule for finding in compare(audited, mended).findings_gone] == ["join-repeats-rows"]


def test_to_leave_the_audit_out_is_no_gain_for_the_job(command):
    audited = query(joined())
    audited.audit = Audit(wall_ns=10**9, passes=2)
    save_run("a", audited)
    save_run("b", query(joined()))
    comparison = json.loads(command("diff a b --json").out)
    assert "An audit ran" in comparison["remark"] and not comparison["wall_ns"]["is_comparable"]
    assert comparison["queries"][0]["wall_ns"]["is_comparable"]


def test_a_finding_that_stays_on_its_line_in_another_kind_of_node_has_not_changed():
    def recorded(method):
        doubled = pl.col("n").map_elements(lambda n: 2 * n, return_dtype=pl.Int64).alias("twice")
        return planscope.record(getattr(pl.LazyFrame({"n": [1, 2]}), method)(doubled))

    comparison = compare(recorded("with_columns"), recorded("select"))
    assert comparison.findings_gone == comparison.findings_new == []


def test_a_folder_s_killed_query_goes_with_its_mend(command):
    save_run("runs", query(joined(90_000), line=7, status="killed", seconds=4), **KILLED)
    save_run("runs", query(joined(), line=9, seconds=6), query(totals(), line=7))
    first, second = json.loads(command("diff runs --json").out)["queries"]
    assert (first["before"]["place"], first["after"]["place"]) == ("job.py:7", "job.py:9")
    assert [finding["rule"] for finding in first["findings_gone"]] == ["join-explosion"]
    assert second["before"] is None
    text = command("diff runs").out
    assert "≥ 4.00 s → 6.00 s" in text and "(not in what A ran)" in text and "%" not in text
    assert text.endswith("planscope diff runs/0001-job-line7.json runs/0002-job-line9.json\n")


def test_a_script_that_failed_between_queries_has_no_gain_in_all_but_its_queries_may(command):
    save_run("runs", query(joined(), seconds=4), query(totals(), line=2))
    save_run("runs", query(joined(), seconds=2), code=1)
    result = json.loads(command("diff runs --json").out)
    assert (result["after"]["status"], result["wall_ns"]["relative"]) == ("error", None)
    assert result["queries"][0]["wall_ns"]["relative"] == "-50%"


def test_work_that_a_fix_moved_into_pieces_is_no_gain_and_its_finding_is_not_gone(command):
    Path("job.py").write_text(
        "import polars as pl\n"
        'rows = pl.LazyFrame({"g": [1, 1, 2], "t": [1, 2, 3]})\n'
        'rows.rolling("t", period="2i", group_by="g").agg(pl.len()).sink_csv("out.csv")\n'
    )
    command("record job.py -o before")
    [recording] = map(planscope.load, Path("before").glob("0*.json"))
    text = {recording.source.file: Path("job.py").read_text()}
    fix = findings_with_fixes(as_killed(recording, "in-memory"), text)[0].fix
    Path("job.py").write_text(*edited_texts(text, fix.edits).values())
    command("record job.py -o after")
    queries = json.loads(command("diff before after --json").out)["queries"]
    [split] = [each for each in queries if each["before"] and each["after"]]
    assert "in pieces" in split["remark"] and split["findings_gone"] == []
    files = " ".join(split[run]["files"][0] for run in ("before", "after"))
    assert json.loads(command(f"diff {files} --json").out)["remark"] == split["remark"]


def test_a_loop_is_one_line_and_fewer_rounds_are_no_gain(command):
    for rounds, seconds in ((4, 2), (4, 1), (2, 1)):
        save_run("runs", *(query(totals(), seconds=seconds) for _ in range(rounds)))
    assert "job.py:1, 4 rounds 8.00 s → 4.00 s (-50%)" in " ".join(command("diff runs@1 runs@2").out.split())
    result = json.loads(command("diff runs --json").out)
    [loop] = result["queries"]
    assert loop["wall_ns"]["relative"] is None and "from 4 to 2" in loop["remark"]


def test_a_folder_is_compared_with_the_last_run_of_the_same_script(command):
    for script in ("job.py", "other.py", "job.py"):
        save_run("runs", query(joined()), script=script)
    assert command("diff runs").out.startswith("A  runs@1: job.py")


def test_several_files_are_sorted_into_their_two_runs(command):
    files = [file for _ in range(2) for file in save_run("runs", query(joined()), query(totals(), line=2))]
    queries = json.loads(command(f"diff {' '.join(map(str, files))} --json").out)["queries"]
    assert [(each["before"]["main_file"], each["after"]["main_file"]) for each in queries] == [
        (str(files[0]), str(files[2])),
        (str(files[1]), str(files[3])),
    ]


def test_in_a_folder_whose_recordings_name_no_run_a_kill_ends_one(command):
    Path("old").mkdir()
    for number, each in enumerate((query(joined(), status="killed"), query(totals()), query(joined())), 1):
        save(each, f"old/{number:04}-job.json")
    Path("old/settings.json").write_text("{}")
    Path("old/0004-job.json").touch()
    result = json.loads(command("diff old --json").out)
    assert (result["before"]["queries"], result["after"]["queries"]) == (1, 2)


def test_a_run_that_lacks_some_of_its_files_is_not_taken_for_a_faster_one(command):
    save_run("a", query(joined()), query(totals(), line=2))
    save_run("b", query(joined()), query(totals(), line=2))[0].unlink()
    assert "Only 1 of the run's 2 recordings" in command("diff a b").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("diff runs", "holds only one run"),
        ("diff runs runs@2", "There is no runs@2: runs holds 1 run"),
        ("diff runs/0001-job-line1.json", "Name what"),
        ("diff runs runs runs", "compares two runs"),
        ("diff runs empty", "empty is a folder with no recordings"),
        ("diff runs cut", "0001-job.json is cut off"),
    ],
)
def test_wrong_usage_gets_one_message(command, line, message):
    [file] = save_run("runs", query(joined()))
    for name in ("empty", "cut"):
        Path(name).mkdir()
    Path("cut/0001-job.json").write_text(file.read_text()[:-30])
    code, out, err = command(line)
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err
