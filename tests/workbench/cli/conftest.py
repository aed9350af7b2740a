import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from planscope.cli import main

QUERY = 'import morselflow as pl\nquery = pl.LazyFrame({"n": [3, 1, 2]}).sort("n")\n'


class Ended(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `planscope ...` in a folder that holds q.py."""
    monkeypatch.chdir(tmp_path)
    Path("q.py").write_text(QUERY)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["planscope", *line.split()])
        with pytest.raises(SystemExit) as caught:
            main()
        return Ended(caught.value.code, *capsys.readouterr())

    return command
