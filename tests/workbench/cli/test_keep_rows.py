from pathlib import Path

import planscope


def test_kept_rows_are_announced_and_redaction_removes_them(command):
    ended = command("run q.py --keep-rows 2 --record run.json")
    assert (ended.code, ended.err) == (0, "run.json holds rows of the query's data.\n")
    assert [rows.columns[0].cells for rows in planscope.load("run.json").kept.pipes.values()] == [
        ["3", "1"],
        ["1", "2"],
    ]
    assert command("export run.json --redact -o public.json").code == 0
    assert "cells" not in Path("public.json").read_text()


def test_rows_that_could_not_be_kept_are_wrong_usage(command):
    for options, cause in [
        ("--keep-rows 2", "needs --record"),
        ("--keep-rows -1 --record r.json", "0 to 200"),
    ]:
        ended = command(f"run q.py {options}")
        assert ended.code == 2
        assert cause in ended.err
