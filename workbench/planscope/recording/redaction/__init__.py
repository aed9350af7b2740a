"""A recording for a public bug report: the plan's shape, its columns' names and its figures, and no more.

Nothing is searched for and removed. The copy is built from the fields that `fields.py` lists, with
`Redacted` for each `Literal`, and the text for people is then written anew from the copy.
"""

from typing import Any, TypeVar

from planscope.recording.audits import ColumnChanges, TypeChange
from planscope.recording.expressions import Choice, Literal, Redacted
from planscope.recording.model import Caller, Node, Outcome, Part, Recording, Source, TableTraits, Traits
from planscope.recording.operators import Scan, Slice
from planscope.recording.redaction.fields import COLUMN_NAMES, KEPT
from planscope.recording.redaction.names import Aliases, without_parameters
from planscope.recording.redaction.text import write_text

_R = TypeVar("_R", bound=Recording)

_SMALL_BOUND = 10_000
"""A slice keeps an offset or a length below this. It says how the plan works, and findings depend on it."""
_PYTHON_METHODS = ("map_elements", "map_batches", "map_groups", "python_udf")


def redacted(recording: _R) -> _R:
    """A copy without paths, literals, source text or rows.

    Columns keep their names, but for those that were named after a value or after the query's text.
    """
    public = _Copier(recording).copy(Recording.model_from(recording))
    for node in public.nodes:
        write_text(node)
    return type(recording).model_from(public)


class _Copier:
    def __init__(self, recording: Recording) -> None:
        self._aliases = Aliases(recording)
        self._copies: dict[int, Part] = {}
        """By `id`. A long run's phases share most of their parts, and so do their copies."""

    def copy(self, value: Any) -> Any:
        match value:
            case Literal():
                return Redacted()
            case Part():
                if id(value) not in self._copies:
                    self._copies[id(value)] = self._copy_part(value)
                return self._copies[id(value)]
            case list():
                return [self.copy(item) for item in value]
            case dict():
                return {key: self.copy(item) for key, item in value.items()}
        return value

    def _copy_part(self, part: Part) -> Part:
        kind = type(part)
        fields = {name: self.copy(getattr(part, name)) for name in KEPT[kind].split()}
        for name in COLUMN_NAMES.get(kind, "").split():
            fields[name] = self._with_aliases(getattr(part, name))
        return kind(**fields, **self._stand_ins(part))

    def _with_aliases(self, names: str | list[str] | dict[str, Any] | None) -> Any:
        column = self._aliases.column
        match names:
            case str():
                return column(names)
            case list():
                return [column(name) for name in names]
            case dict():
                return {column(name): self.copy(value) for name, value in names.items()}
        return None

    def _stand_ins(self, part: Part) -> dict[str, Any]:
        """The fields that are replaced, and not dropped, so that it still shows which were the same."""
        alias = self._aliases.of
        match part:
            case Source(file=file) | Caller(file=file):
                return {"file": alias("file", file)}
            case TableTraits(files=str(files)):
                return {"files": alias("table", files)}
            case Traits(python=list(calls)):
                return {"python": [_without_name(call) for call in calls]}
            case Choice(value=value):
                return {"value": without_parameters(value) if isinstance(value, str) else value}
            case Slice(offset=offset, length=length):
                return {"offset": _if_small(offset), "length": _if_small(length)}
            case Outcome(message=str()):
                return {"message": "The message was redacted, because it may quote the data."}
            case ColumnChanges(added=added):
                return {"added": self._with_aliases({n: without_parameters(t) for n, t in added.items()})}
            case TypeChange(before=before, after=after):
                return {"before": without_parameters(before), "after": without_parameters(after)}
            case Node():
                return self._stand_ins_of_node(part)
        return {}

    def _stand_ins_of_node(self, node: Node) -> dict[str, Any]:
        fields = {"op": self.copy(node.op)}
        if isinstance(node.op, Scan) and node.op.format != "memory":
            files = node.traits.table and node.traits.table.files
            table = self._aliases.of("table", files or node.op.table or node.id)
            fields["op"] = fields["op"].model_copy(update={"table": table})
        if node.columns is not None:
            types = {name: without_parameters(dtype) for name, dtype in node.columns.items()}
            fields["columns"] = self._with_aliases(types)
        if node.style != "in-memory-fallback":  # Only a red node's reason quotes the query.
            fields["reason"] = node.reason
        return fields


def _if_small(bound: int | None) -> int | None:
    return bound if bound is not None and abs(bound) < _SMALL_BOUND else None


def _without_name(call: str) -> str:
    """`map_elements(parse)` becomes `map_elements(?)`."""
    return next((f"{method}(?)" for method in _PYTHON_METHODS if call.startswith(method)), "?")
