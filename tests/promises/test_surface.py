"""Programs that were written against an earlier release keep working."""

import pytest

from tests.promises.surface import missing, snapshot, surface, ways_to_call


@pytest.fixture(scope="module")
def present():
    return surface()


def test_no_public_name_argument_key_flag_or_route_has_gone(present):
    assert missing(snapshot(), present) == {}


def test_nothing_is_public_by_accident(present):
    assert missing(present, snapshot()) == {}, "If it is meant: uv run python -m tests.promises.surface"


@pytest.mark.parametrize(
    ("changed", "lost"),
    [
        (lambda by, limit=1, *, stable=False: 0, None),
        (lambda by: 0, ["limit", "limit?", "limit@2"]),
        (lambda by, limit: 0, ["limit?"]),
        (lambda by, *, limit=1: 0, ["limit@2"]),
        (lambda by, stable=False, limit=1: 0, ["limit@2"]),
        (lambda key, limit=1: 0, ["by", "by@1"]),
    ],
)
def test_a_change_that_breaks_a_call_is_noticed(changed, lost):
    before = ways_to_call(lambda by, limit=1: 0)
    assert missing({"sort": before}, {"sort": ways_to_call(changed)}).get("sort") == lost
