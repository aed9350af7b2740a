"""A comparison of two results, for a terminal and as JSON."""

import json
from collections.abc import Iterator, Sequence

from morselflow.api.display import table_text
from planscope.data.comparing.comparison import ResultComparison
from planscope.data.frames import table_of


def comparison_lines(comparison: ResultComparison) -> Iterator[str]:
    """The verdict, the differences, and the first and last of the rows that differ."""
    yield from (comparison.summary, *comparison.differences, *comparison.terms)
    for title, rows in comparison.tables.items():
        _, _, body = table_text(table_of(rows)).partition("\n")
        yield f"\n{title}:\n{body}"


def as_json(comparisons: Sequence[ResultComparison]) -> str:
    """One object, with counts in place of the rows."""
    results = [
        {
            "verdict": each.verdict,
            "rows": each.heights,
            "on": each.on,
            "only_a": len(each.only_a),
            "only_b": len(each.only_b),
            "changed": len(each.changed),
            "changed_columns": each.changed_columns,
            "columns_only_a": each.columns_only_a,
            "columns_only_b": each.columns_only_b,
            "changed_types": each.changed_types,
            "tolerances": each.tolerances,
        }
        for each in comparisons
    ]
    return json.dumps({"same_result": all(each.same for each in comparisons), "results": results}, indent=2)
