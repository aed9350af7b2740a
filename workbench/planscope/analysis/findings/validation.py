"""The advice for a join that is red because of `validate=`.

That check is a guard, so it is never just dropped.
"""

from planscope.analysis.findings.audited import quoted_list
from planscope.analysis.findings.plan import Plan
from planscope.recording.expressions import column_name
from planscope.recording.operators import Join


def validation_advice(plan: Plan, join: Join) -> str:
    """An equal check for each side that must have unique keys. Like `validate=`, it passes over null keys."""
    checks = []
    for side, multiplicity in zip(("left", "right"), (join.validation or "").split(":"), strict=True):
        names = [column_name(getattr(key, side)) for key in join.keys]
        known = [name for name in names if name is not None and name not in plan.temporaries]
        keys = quoted_list(known) if known and len(known) == len(names) else "keys"
        if multiplicity == "1":
            repeated = f'{side}.drop_nulls({keys}).group_by({keys}).len().filter(pl.col("len") > 1)'
            checks.append(f"assert {repeated}.collect().is_empty()")
    return (
        "Keep validate=, which stops a repeated key from multiplying rows. If the join does not fit in "
        "memory, "
        f"put an equal check in its place, before the query: {'; '.join(checks)}. "
        "With nulls_equal=True, leave out drop_nulls."
    )
