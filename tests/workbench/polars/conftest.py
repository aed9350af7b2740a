import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import planscope
from planscope.cli import main


@pytest.fixture(params=["current", "older"])
def python(request):
    """This environment's, and the one with Polars 1.44 and no planscope that OLDER_POLARS names."""
    if request.param == "current":
        return sys.executable
    if "OLDER_POLARS" not in os.environ:
        pytest.skip("OLDER_POLARS does not name an environment with Polars 1.44")
    return os.environ["OLDER_POLARS"]


class Recorded(NamedTuple):
    code: int
    out: str
    err: str
    recordings: list


@pytest.fixture
def record(tmp_path, monkeypatch, capfd):
    """Write job.py, and run `planscope record job.py -o runs ...`."""
    monkeypatch.chdir(tmp_path)

    def record(script, *arguments, target=("job.py",)):
        Path("job.py").write_text(script)
        monkeypatch.setattr(sys, "argv", ["planscope", "record", *target, "-o", "runs", *arguments])
        with pytest.raises(SystemExit) as caught:
            main()
        recordings = [planscope.load(file) for file in sorted(Path().glob("runs/*.json"))]
        return Recorded(caught.value.code, *capfd.readouterr(), recordings)

    return record
