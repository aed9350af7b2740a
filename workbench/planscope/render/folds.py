"""What pictures and terminals say of several alike nodes that they show as one."""

from collections.abc import Iterable, Iterator, Sequence

from planscope.analysis.outliers import Outliers
from planscope.recording.model import Node
from plantext import printable


def title_of(members: Sequence[Node]) -> str:
    """The kind, and for a fold its size."""
    kind = members[0].kind
    return kind if len(members) == 1 else f"{kind} \N{MULTIPLICATION SIGN} {len(members):,}"


def detail_of(members: Sequence[Node]) -> list[str]:
    """The first member's, with a warning if it does not hold for the others."""
    variants = {tuple(node.detail) for node in members}
    return members[0].detail if len(variants) == 1 else ["the first (the others differ):", *members[0].detail]


def outlier_lines(members: Sequence[Node], outliers: Sequence[Outliers]) -> Iterator[str]:
    """Such as "slowest: n78 march.csv, 1.2 s (median 30 ms; 2 more like it)"."""
    subjects = {node.id: node.subject for node in members}
    is_telling = len(set(subjects.values())) > 1
    for kind in outliers:
        id, figure = kind.named[0]
        name = f"{id} {printable(subjects[id] or '', 40)}".rstrip() if is_telling else id
        more = f"; {kind.count - 1:,} more like it" if kind.count > 1 else ""
        yield with_plain_spaces(f"{kind.title}: {name}, {figure} (median {kind.median}{more})")


def with_plain_spaces(text: str) -> str:
    """A figure is tied to its unit by a no-break space, which `printable` would spell out."""
    return text.replace("\N{NO-BREAK SPACE}", " ")


def known_sum(values: Iterable[int | None]) -> int | None:
    """The sum, which is unknown if any part of it is."""
    parts = list(values)
    return None if None in parts else sum(filter(None, parts))
