"""The gallery's fixes do as they say, and raise no finding against themselves."""

import pytest

import planscope
from planscope.analysis.findings import findings_of
from planscope.fixes import findings_with_fixes
from planscope.fixes.texts import edited
from planscope.queries.job import Job, Options
from planscope.queries.query_file import from_gallery

FAULTS = ("filter_not_pushed", "full_sort", "in_memory_fallback", "large_build_side")


@pytest.mark.parametrize("name", ["examples/three_colours", *(f"findings/{each}" for each in FAULTS)])
def test_its_one_finding_is_gone_and_no_other_comes(name):
    file = from_gallery(name)
    before = Job(file, Options()).run()
    [finding] = findings_with_fixes(before, {file.file: file.text})
    after = Job(file.model_copy(update={"text": edited(file.text, finding.fix.edits)}), Options()).run()
    assert findings_of(after) == [] and after.ignores == []
    assert planscope.compare(before.result, after.result, ordered=finding.fix.effect == "same").same
