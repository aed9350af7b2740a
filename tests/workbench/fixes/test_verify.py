"""The verdict on a fix, from runs that are made up."""

import pyarrow as pa
import pytest

from planscope.fixes.verify import Trial, prove, verdict_on

MS, MB = 10**6, 10**6


@pytest.fixture
def runs(tmp_path):
    def runs(*results, times=(100, 104, 98), peaks=(50, 51, 50)):
        trials = []
        for values, time, peak in zip(results * 3, times, peaks, strict=False):
            table, file = pa.table({"n": values}), tmp_path / str(len([*tmp_path.iterdir()]))
            with pa.ipc.new_stream(file, table.schema) as stream:
                stream.write_table(table)
            trials.append(Trial(wall_ns=time * MS, peak_bytes=peak * MB, results=[file]))
        return trials

    return runs


@pytest.mark.parametrize(
    ("before", "after", "result", "words"),
    [
        ([[1, 2]], [[1, 2]], "same", "is the same"),
        ([[1, 2]], [[2, 1]], "reordered", "in another order"),
        ([[1, 2], [2, 1]], [[2, 1]], "reordered", "with or without the fix"),
        ([[1, 2]], [[1, 2], [1, 3]], "different", "The result differs"),
        ([[1, 2], [1, 3]], [[1, 4]], "unstable", "proves nothing"),
    ],
)
def test_every_run_s_result_counts(runs, before, after, result, words):
    verdict = verdict_on(runs(*before), runs(*after))
    assert verdict.result == result and words in verdict.sentences[0]


@pytest.mark.parametrize(
    ("figures", "helps", "words"),
    [
        ({"times": (50, 52, 51)}, True, "It helps."),
        ({"times": (40, 99, 60)}, False, "by less than the noise"),
        ({"times": (94, 95, 95)}, False, "by less than the noise"),
        ({"times": (200, 201, 202)}, False, "makes the query worse"),
        ({"times": (200, 201, 202), "peaks": (9, 9, 9)}, True, "saves memory, at the cost of time"),
    ],
)
def test_a_change_counts_only_if_it_stands_out_from_the_noise(runs, figures, helps, words):
    verdict = verdict_on(runs([1]), runs([1], **figures))
    assert verdict.helps == helps and words in verdict.sentences[-1]


def test_a_version_that_fails_is_not_run_again(runs):
    asked = []

    def run(texts):
        asked.append(texts)
        return Trial(error="no such column") if texts else runs([1])[0]

    [verdict] = prove(run, [{"q.py": "new"}])
    assert (
        verdict.sentences == ["The fixed query failed: no such column"] and asked.count({}) == len(asked) - 1
    )
