"""Each fix is applied as text to seeded programs. The result is as the fix says, and the finding is gone."""

import os
import random
import re
from collections import Counter

import pytest

import planscope
from planscope.analysis.findings import findings_of
from planscope.fixes.python.helpers import is_helper
from tests.support.fix_programs import (
    CASES,
    LAYOUTS,
    SHARED_LAYOUTS,
    as_killed,
    fix_in,
    program,
    recording_of,
    with_fixes,
)

pytestmark = pytest.mark.filterwarnings("ignore:Sortedness of columns")

SEEDS = range(int(os.environ.get("FIX_SEEDS", "1")))
"""Each further seed writes every case in another way."""
ALONE = [(name, engine) for name, case in CASES.items() for engine in case.engines]


def layout_for(cases, engine, chance):
    """Without a hash, morselflow splits only by a key that the recording shows to be a whole number."""
    needs_types = engine == "morselflow" and any(case.killed_in for case in cases)
    is_single = needs_types or any(case.stays_in_place for case in cases)
    return chance.choice([each for each in LAYOUTS if not (is_single and each in SHARED_LAYOUTS)])


def fix_for(case, text, recording):
    fix = fix_in(text, as_killed(recording, case.killed_in) if case.killed_in else recording, case.rule)
    assert fix, text
    return fix


def assert_is_as_they_say(text, before, cases, fixes):
    fixed = with_fixes(text, *fixes)
    after = recording_of(fixed)
    effects = {fix.effect for fix in fixes}
    if "differs" not in effects:
        comparison = planscope.compare(before.result[0], after.result[0], ordered=effects == {"same"})
        assert comparison.same, f"{comparison.summary}\n{fixed}"
        assert after.result[0].schema == before.result[0].schema, fixed
    assert Counter(re.findall("#.*", text)) <= Counter(re.findall("#.*", fixed))

    expected = Counter(each.rule for each in findings_of(before))
    expected -= Counter(case.rule for case in cases)
    assert Counter(each.rule for each in findings_of(after)) <= expected, fixed
    if any(case.killed_in for case in cases):
        assert any(map(is_helper, re.findall(r"pipe\(\s*(\w+)", fixed))), fixed


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "engine"), ALONE)
def test_one_fix(name, engine, seed):
    case, chance = CASES[name], random.Random(f"{name} {engine} {seed}")
    text = program(case.steps, engine, layout_for([case], engine, chance), chance.random())
    before = recording_of(text)
    fix = fix_for(case, text, before)
    assert fix.effect != "differs"
    assert_is_as_they_say(text, before, [case], [fix])


def pairs(seed):
    chance = random.Random(seed)
    leading = [name for name, case in CASES.items() if case.leads]
    for first in leading:
        for engine in CASES[first].engines:
            others = [name for name, case in CASES.items() if engine in case.engines and name != first]
            yield from ((first, second, engine, seed) for second in chance.sample(others, 2))


@pytest.mark.parametrize(
    ("first", "second", "engine", "seed"), [each for seed in SEEDS for each in pairs(seed)]
)
def test_two_fixes_at_a_time(first, second, engine, seed):
    """The frame is collected between the two, so that the engine cannot make one node of both faults."""
    cases, chance = [CASES[first], CASES[second]], random.Random(f"{first} {second} {engine} {seed}")
    steps = [*cases[0].steps, "collect()", "lazy()", *cases[1].steps]
    text = program(steps, engine, layout_for(cases, engine, chance), chance.random())
    with planscope.watch() as seen:
        before = recording_of(text)
    fixes = [fix_for(cases[0], text, seen.recordings[0]), fix_for(cases[1], text, before)]
    assert_is_as_they_say(text, before, cases[1:], fixes)
