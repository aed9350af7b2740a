"""Polars escapes no name, and its DOT is then invalid or misleading. The operators must not change."""

import random
from pathlib import Path

import pytest

import planscope
from planscope.fixes import findings_with_fixes
from planscope.recording.operators import Scan
from planscope.recording.spelling import spelt
from planscope.recording.trees import transformed
from tests.support import polars_queries
from tests.support.polars_queries import ROLES, queries

pytestmark = pytest.mark.filterwarnings("ignore:Sortedness of columns", "ignore::DeprecationWarning")

PIECES = [
    *(", ", '"', "'", "\n", "\r\n", "\\", "\\n", " = ", " ", "\t", "(", ")", "[", "]", "{", "é", "…"),
    *("paid at once", "keys: x", 'col("a")', '")', '.alias("b")', "] BY [", "project 1 / 2: x", "how: LEFT"),
    *('"];\n', "1 -> 2;", "\naggs:\n", "OPAQUE_PYTHON", "dyn int: 1", " & ", "Series[x]", "\nout: "),
]


def awkward_names(seed):
    chance, names = random.Random(seed), []
    while len(names) < len(ROLES):
        name = "".join(chance.choices([*PIECES, *ROLES[:3]], k=chance.randint(1, 4)))
        if name not in names:
            names.append(name)
    return names


def meaning(recording, names):
    """All that a program reads of its nodes, with each column under the name of its role."""
    roles = {
        name + end: role + end for name, role in zip(names, ROLES, strict=True) for end in ("", "_right")
    }

    def plain(value):
        if isinstance(value, Scan):  # Polars orders these by the names of their columns.
            value.filters.sort(key=spelt)
        return roles.get(value, value) if isinstance(value, str) else value

    # A function of a whole frame cannot be timed if the frame was built before the recording began.
    assert [note for note in recording.notes if "was not measured" not in note] == []
    nodes = [
        (
            node.kind,
            node.style,
            transformed([node.op, node.fallback_causes], plain),
            node.traits.reads and {plain(name) for name in node.traits.reads},
            node.columns and [plain(name) for name in node.columns],
        )
        for node in recording.nodes
    ]
    findings = [
        (finding.rule, finding.node, bool(finding.rewrite)) for finding in findings_with_fixes(recording)
    ]
    return nodes, recording.pipes, findings


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return [meaning(planscope.record(query), ROLES) for query in queries(folder, *ROLES)]


@pytest.mark.parametrize("seed", range(8))
def test_in_process(seed, expected, tmp_path):
    names = awkward_names(seed)
    for query, plain in zip(queries(tmp_path, *names), expected, strict=True):
        assert meaning(planscope.record(query), names) == plain, names


def test_with_the_command(record, python):
    namings = [list(ROLES), awkward_names("command"), awkward_names("again")]
    script = Path(polars_queries.__file__).read_text()
    script += f"for names in {namings!r}:\n    for query in queries('.', *names):\n        query.collect()\n"
    run = record(script, "--python", python, "--streaming")
    assert run.code == 0, run.err
    count = len(run.recordings) // len(namings)
    plain, *others = (
        [meaning(recording, names) for recording in run.recordings[at * count : (at + 1) * count]]
        for at, names in enumerate(namings)
    )
    assert count == 17  # The queries, and the `write_parquet` that makes their file.
    assert others == [plain, plain]
