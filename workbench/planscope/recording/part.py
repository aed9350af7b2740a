"""The base of everything in a Recording."""

from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer

UNLESS_EMPTY = object()
"""In the annotation of a `SparsePart`'s field: it is not written if it is None, False or has no items."""


class Part(BaseModel):
    """A piece of a Recording."""

    # Keys that a later release adds survive a load and a save.
    model_config = ConfigDict(extra="allow")

    @classmethod
    def model_from(cls, other: "Part", **changes: Any) -> Self:
        """A part of this class that shares the values of `other`, but for `changes`. Nothing is checked."""
        part = cls.model_construct(**vars(other) | changes)
        return part.model_copy(update=other.model_extra) if other.model_extra else part


class SparsePart(Part):
    """A part of which a recording has many, most of them with few of its fields."""

    @model_serializer(mode="wrap")
    def _without_empty_fields(self, write: SerializerFunctionWrapHandler) -> Any:
        written = write(self)
        for name in _omissible_fields(type(self)):
            value = written.get(name)
            if not value and type(value) is not int:
                written.pop(name, None)
        return written


@cache
def _omissible_fields(part: type[Part]) -> list[str]:
    return [name for name, field in part.model_fields.items() if UNLESS_EMPTY in field.metadata]
