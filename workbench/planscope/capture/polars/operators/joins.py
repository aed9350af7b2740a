"""A join's operator, and the columns that it sends."""

from typing import Any

from planscope.capture.polars.operators.context import Context, Description, Fields
from planscope.capture.polars.properties import Properties
from planscope.recording.expressions import Column, column_name
from planscope.recording.operators import Join, JoinKey
from planscope.recording.trees import terms

_HOW_BY_KIND = {
    "semi-join": "semi",
    "is-in": "semi",
    "anti-join": "anti",
    "is-not-in": "anti",
    "cross-join": "cross",
    "asof-join": "asof",
}
_HOWS = ("inner", "left", "right", "full", "semi", "anti", "cross", "asof")
_VALIDATIONS = {"ManyToOne": "m:1", "OneToMany": "1:m", "OneToOne": "1:1"}


def describe_join(description: Description, fields: Fields, context: Context) -> None:
    """For a join of any kind, streaming or not."""
    kind, properties = description.node.kind, fields.properties
    is_range = kind == "range-join" or properties.type == "InMemoryIEJoin"
    how = _HOW_BY_KIND.get(kind) or (properties.how or "").lower()
    if properties.type == "InMemoryAsOfJoin":
        how = "asof"
    elif is_range:
        how = "inner"

    comparison: Any = "nearest" if how == "asof" else "=="
    if is_range or (kind == "in-memory-join" and how not in _HOWS):  # Polars does not say how they compare.
        comparison = None
    groups = zip(properties.left_by or (), properties.right_by or (), strict=False)
    keys = [JoinKey(left=Column(name=left), right=Column(name=right)) for left, right in groups]
    keys += [
        JoinKey(left=left.expression, right=right.expression, comparison=comparison)
        for left, right in zip(fields.keys, fields.right_keys, strict=False)
    ]
    order = properties.maintain_order
    description.op = join = Join.model_validate(
        {
            "how": how if how in _HOWS else None,
            "keys": keys,
            "filters": terms(fields.conditions),
            "maintain_order": None if order is None else order not in (False, "none"),
            "validation": _VALIDATIONS.get(properties.validation or ""),
            "has_other_options": _has_other_options(properties, how),
        }
    )
    if not kind.startswith("is-"):  # Those two send one column of Booleans.
        description.columns = _joined_columns(description, join, properties)


def _has_other_options(properties: Properties, how: str) -> bool:
    return (
        properties.nulls_equal
        or properties.suffix not in (None, "_right")
        or properties.coalesce not in (None, "CoalesceColumns" if how == "asof" else "JoinSpecific")
        or properties.strategy not in (None, "Backward")
        or properties.tolerance is not None
        or not properties.allow_eq
    )


def suffixed_names(description: Description, properties: Properties, context: Context) -> list[str]:
    """The names that a join may give the columns of its right input."""
    if properties.suffix is None or len(description.inputs) != 2:
        return []
    left, right = (source.columns for source in description.inputs)
    if right is None:
        right = [name for node in context.logical.values() for name in node.column_names()]
    shared = set(right) if left is None else set(right) & set(left)
    return [name + properties.suffix for name in shared]


def _joined_columns(description: Description, join: Join, properties: Properties) -> list[str] | None:
    if join.how in ("semi", "anti"):
        return description.input_columns
    if len(description.inputs) != 2 or not properties.type or join.how in ("asof", None):
        return None
    left, right = (source.columns for source in description.inputs)
    if left is None or right is None:
        return None
    by_default = properties.coalesce == "JoinSpecific" and join.how in ("inner", "left", "right")
    if by_default or properties.coalesce == "CoalesceColumns":
        if join.how == "right":
            left = [name for name in left if all(name != column_name(key.left) for key in join.keys)]
        else:
            right = [name for name in right if all(name != column_name(key.right) for key in join.keys)]
    taken = set(left)
    return [*left, *(name + (properties.suffix or "_right") if name in taken else name for name in right)]
