"""The first run says that it is compiling. `.ci/check-wheel` tries this on a whole install."""

import importlib
import subprocess
import sys

import numba
import pytest

from morselflow.compute import compiler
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
        compiler._explain_once.cache_clear()
        multiples = importlib.import_module("multiples")
        assert (multiples.twice(4), multiples.thrice(4)) == (8, 12)
        del sys.modules["multiples"]
        return capsys.readouterr().err.splitlines()

    return start


def test_only_the_first_start_compiles_and_it_says_so_once(notices_of_a_start):
    assert notices_of_a_start() == ["morselflow is compiling its kernels. It keeps them for later runs."]
    assert notices_of_a_start() == []


def test_with_nowhere_to_keep_them_kernels_still_run(notices_of_a_start, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "__pycache__"))
    (notice,) = notices_of_a_start()
    assert "set NUMBA_CACHE_DIR" in notice


HELPERS = """
import numpy as np
from morselflow.compute.jit import inlined

STEP, FACTOR, TABLE = {step}, {factor}, np.array([{entry}] * 2000)

@inlined
def _inner(n):
    return n + {inner}

@inlined
def helper(n, extra={default}):
    return _inner(n) + extra + TABLE[1000]
"""
USER_OF_HELPERS = """
import helpers
from helpers import STEP, helper
from morselflow.compute.jit import kernel

@kernel
def total(n: int) -> int:
    return helper(n) + STEP + helpers.FACTOR
"""


@pytest.mark.parametrize("changed", ["step", "factor", "entry", "inner", "default"])
def test_a_change_in_another_file_compiles_the_kernel_again(changed, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "user_of_helpers.py").write_text(USER_OF_HELPERS)

    def total(**values):
        ones = dict.fromkeys(["step", "factor", "entry", "inner", "default"], 1)
        (tmp_path / "helpers.py").write_text(HELPERS.format(**ones | values))
        importlib.invalidate_caches()
        try:
            return importlib.import_module("user_of_helpers").total(0)
        finally:
            del sys.modules["helpers"], sys.modules["user_of_helpers"]

    assert total() == 5
    assert total(**{changed: 2}) == 6


def test_a_second_process_finds_every_kernel_in_the_cache():
    start = [sys.executable, "-c", "import morselflow; morselflow.compute.jit.load_kernels()"]
    subprocess.run(start, check=True, capture_output=True)
    assert subprocess.run(start, check=True, capture_output=True).stderr == b""


LOADED_BY_A_QUERY = """
import morselflow as pl
from morselflow.compute import jit

def unloaded(_):
    counts.append(len(jit._unloaded))
    return _

counts = [len(jit._unloaded)]
totals = pl.LazyFrame({"k": [1, 2, 1]}).group_by("k").len().sort("k")
assert totals.collect().rows() == [(1, 2), (2, 1)]
counts.append(len(jit._unloaded))

import planscope
planscope.record(pl.LazyFrame({"k": [1]}).select(pl.col("k").map_batches(unloaded, pl.Int64)))
print(*counts[:2], counts[-1])
"""


def test_a_plain_query_loads_only_its_own_kernels_and_a_recorded_one_finds_all_loaded():
    ended = subprocess.run([sys.executable, "-c", LOADED_BY_A_QUERY], check=True, capture_output=True)
    every, after_a_plain_query, in_a_recorded_node = map(int, ended.stdout.split())
    assert every / 2 < after_a_plain_query < every
    assert in_a_recorded_node == 0
