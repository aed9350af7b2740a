"""The outcome of comparing two results, and its wording."""

from dataclasses import dataclass, field
from typing import Literal

from planscope.analysis.units import plural
from planscope.data.frames import Frame
from plantext import listing, printable

Verdict = Literal["same", "reordered", "different"]


@dataclass(frozen=True, repr=False)
class ResultComparison:
    """How two results, A and B, differ. Its frames are of A's engine. Printing it shows the differences."""

    heights: tuple[int, int]
    """The rows of A and of B."""
    on: list[str]
    """The key by which changed rows were paired."""
    only_a: Frame
    """The rows of A that have no partner in B. A row that A has twice and B once is here once."""
    only_b: Frame
    changed: Frame
    """A row for each pair with one key and other values: the key, then `x_a` and `x_b` for each such `x`."""
    changed_columns: dict[str, int] = field(default_factory=dict)
    """In how many of the changed rows each column differs."""
    columns_only_a: list[str] = field(default_factory=list)
    columns_only_b: list[str] = field(default_factory=list)
    changed_types: dict[str, tuple[str, str]] = field(default_factory=dict)
    columns_moved: bool = False
    """Whether the columns that both have are in another order."""
    order_counts: bool = False
    """If the rows moved: whether a sort, or the caller, fixed their order."""
    out_of_order: int | None = None
    """If the rows are the same and their order counts: the index of the first row that is out of place."""
    rows_moved: bool = False
    """Whether the same rows come in another order, be that one that counts or not."""
    tolerances: dict[str, float] = field(default_factory=dict)
    """For each column with floats, the share of their size by which two may differ and count as equal."""

    @property
    def same(self) -> bool:
        """Whether both have the same columns and the same rows, in the same order where that counts."""
        return self.verdict == "same"

    @property
    def same_rows(self) -> bool:
        """Whether the values agree in the columns that both have, whatever their types and their order."""
        return not (len(self.only_a) or len(self.only_b) or len(self.changed))

    @property
    def verdict(self) -> Verdict:
        """`reordered` means the same but for the order of the columns, or of rows whose order counts."""
        if not self.same_rows or self.columns_only_a or self.columns_only_b or self.changed_types:
            return "different"
        return "reordered" if self.columns_moved or self.out_of_order is not None else "same"

    @property
    def summary(self) -> str:
        """The verdict as a sentence."""
        a, b = (plural(height, "row") for height in self.heights)
        if self.verdict == "different":
            return f"The results differ. A has {a}, and B has {b}."
        return f"The results are the same{'' if self.same else ' but for their order'}: {a}."

    @property
    def differences(self) -> list[str]:
        """A sentence for each way in which they differ."""
        found = []
        for side, names in (("A", self.columns_only_a), ("B", self.columns_only_b)):
            if names:
                found.append(f"Only {side} has the column{'s' if len(names) > 1 else ''} {listing(names)}.")
        found += [f"{name} is {a} in A and {b} in B." for name, (a, b) in self.changed_types.items()]
        if self.columns_moved:
            found.append("The columns are in another order.")
        if len(self.changed):
            columns = listing(f"{name} in {count:,}" for name, count in self.changed_columns.items())
            found.append(f"{plural(len(self.changed), 'row')} changed, by {listing(self.on)}: {columns}.")
        for side, rows in (("A", self.only_a), ("B", self.only_b)):
            if len(rows):
                found.append(
                    f"{plural(len(rows), 'row')} {'is' if len(rows) == 1 else 'are'} only in {side}."
                )
        if self.out_of_order is not None:
            found.append(f"The rows are in another order, from row {self.out_of_order + 1:,} on.")
        return [printable(sentence) for sentence in found]

    @property
    def terms(self) -> list[str]:
        """Sentences that say what was allowed to differ."""
        found = []
        if self.rows_moved and self.out_of_order is None:
            reason = "only among rows that the sort ties" if self.order_counts else "and no sort fixes it"
            found.append(f"The order of the rows differs, {reason}.")
        if shares := sorted(set(self.tolerances.values())):
            within = ", or for Float32 ".join(f"{share:g}" for share in shares)
            found.append(
                f"Floats count as equal within a relative tolerance of {within}."
                if any(shares)
                else "Floats were compared exactly."
            )
        return found

    @property
    def tables(self) -> dict[str, Frame]:
        """The frames that have rows, by their titles."""
        frames = {"Changed": self.changed, "Only in A": self.only_a, "Only in B": self.only_b}
        return {title: frame for title, frame in frames.items() if len(frame)}

    def __bool__(self) -> bool:
        raise TypeError("a comparison has no truth value. Use its `same`")

    def __repr__(self) -> str:
        sentences = "\n".join([self.summary, *self.differences, *self.terms])
        return "\n\n".join([sentences, *(f"{title}:\n{frame!r}" for title, frame in self.tables.items())])
