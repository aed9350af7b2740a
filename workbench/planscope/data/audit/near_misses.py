"""Keys that match no row, but would if they were spelt a little differently. And samples of keys."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from planscope.data.audit.passes import Check, Row
from planscope.data.audit.state import AuditState, has_unmatched_values, key_names
from planscope.data.written import operations as ops
from planscope.data.written.operations import Frame

_TEXT_CLEANERS: dict[str, Callable[[Any], Any]] = {
    "spaces": lambda text: text.str.strip_chars(),
    "case": lambda text: text.str.to_lowercase(),
    "leading-zeros": lambda text: text.str.strip_chars_start("0"),
}
_TEXT_TYPES = ("String", "Categorical", "Enum")
_LONGEST_SAMPLE = 200


def find_near_misses(state: AuditState, join: ops.Join, side: int) -> Check:
    """Under each kind of difference are the rows that it alone keeps from matching.

    A kind that matters only together with others is listed with no rows.
    """
    pl, names, counts = state.pl, key_names(join.keys[side]), state.joins[join].sides[side]
    if not has_unmatched_values(counts, join) or counts.matched_keys is None:
        return
    own, other = (state.keyed(join.inputs[each].frame, join.keys[each]) for each in (side, 1 - side))
    types = {name: str(dtype) for name, dtype in own.collect_schema().items()}
    texts = [name for name in names if types[name].startswith(_TEXT_TYPES)]
    times = [name for name in names if types[name].startswith("Datetime")]
    if not (texts or times):
        return
    others = other.drop_nulls().unique()
    missing = own.drop_nulls().join(others, on=names, how="anti").group_by(names).agg(rows=pl.len())

    def cleaned(frame: Frame, kinds: Sequence[str]) -> Frame:
        frame = frame.with_columns([pl.col(name).cast(pl.String) for name in texts]) if texts else frame
        for kind in kinds:
            if kind == "time-of-day":
                frame = frame.with_columns(pl.col(times).dt.date())
            else:
                frame = frame.with_columns(_TEXT_CLEANERS[kind](pl.col(texts)))
        return frame

    def matching(kinds: Sequence[str]) -> Frame:
        found = cleaned(missing, kinds).join(cleaned(others, kinds), on=names, how="semi")
        return found.select(rows=state.total(pl.col("rows")))

    kinds = [*(_TEXT_CLEANERS if texts else ())]
    if times:
        # Two tables of events share their days by chance. The time is in the way only if one side has none.
        has_time = pl.any_horizontal([pl.col(name) != pl.col(name).dt.truncate("1d") for name in times])
        timed = yield [frame.select(rows=state.total(has_time)) for frame in (own, other)]
        kinds += [] if all(found["rows"] for [found] in timed) else ["time-of-day"]
    if kinds:
        *each, [together] = yield [*(matching([kind]) for kind in kinds), matching(kinds)]
        found = {kind: row["rows"] for kind, [row] in zip(kinds, each, strict=True) if row["rows"]}
        unseen = [kind for kind in kinds if kind not in found]
        if unseen and sum(found.values()) < together["rows"]:  # Some keys differ in several ways at once.
            without = yield [matching([each for each in kinds if each != kind]) for kind in unseen]
            found |= {kind: 0 for kind, [row] in zip(unseen, without, strict=True) if row != together}
        counts.near_misses = {"any": together["rows"], **found} if together["rows"] else {}


def sample_keys(state: AuditState, join: ops.Join, side: int, limit: int) -> Check:
    """This side's commonest keys, of those that match no row and of those that match several."""
    pl, names, counts = state.pl, key_names(join.keys[side]), state.joins[join].sides[side]
    if counts.matched_keys is None or not (has_unmatched_values(counts, join) or counts.repeated):
        return
    own, other = (
        state.keyed(join.inputs[each].frame, join.keys[each]).drop_nulls().group_by(names).agg(rows=pl.len())
        for each in (side, 1 - side)
    )
    unmatched = own.join(other, on=names, how="anti")
    repeated = own.join(other.filter(pl.col("rows") > 1), on=names, how="semi")
    order = {"by": ["rows", *names], "descending": [True, *(False for _ in names)]}
    found = yield [each.sort(**order).head(limit).select(names) for each in (unmatched, repeated)]
    counts.samples = {"unmatched": [*map(_key_text, found[0])], "repeated": [*map(_key_text, found[1])]}


def _key_text(key: Row) -> str:
    """Text is quoted, so that its spaces show."""
    values = (repr(value) if isinstance(value, str) else str(value) for value in key.values())
    return ", ".join(values)[:_LONGEST_SAMPLE]
