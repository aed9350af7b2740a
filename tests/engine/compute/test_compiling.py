"""The first run says that it is compiling. `.ci/check-wheel` tries this on a whole install."""

import importlib
import sys

import numba
import pytest

from morselflow.compute.jit import load_kernels

KERNELS = """
from morselflow.compute.jit import kernel

@kernel
def twice(n: int) -> int:
    return 2 * n

@kernel
def thrice(n: int) -> int:
    return 3 * n
"""


@pytest.fixture
def notices_of_a_start(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "multiples.py").write_text(KERNELS)
    load_kernels()
    capsys.readouterr()

    def start():
        assert importlib.import_module("multiples").twice(4) == 8
        del sys.modules["multiples"]
        return capsys.readouterr().err.splitlines()

    return start


def test_only_the_first_start_compiles_and_it_says_so_once(notices_of_a_start):
    assert notices_of_a_start() == ["morselflow is compiling its kernels. Later runs will not have to."]
    assert notices_of_a_start() == []


def test_with_nowhere_to_keep_them_kernels_still_run(notices_of_a_start, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "__pycache__"))
    (notice,) = notices_of_a_start()
    assert "set NUMBA_CACHE_DIR" in notice
