"""The fixes for SQL. A file holds one query, so its plan shows every use of each clause."""

import re
from collections.abc import Callable
from typing import NamedTuple

from planscope.analysis.findings.finding import Edit
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rules.full_sort import ignores_order
from planscope.analysis.operators import computed_by, is_projection
from planscope.fixes.site import Remedy, reordering
from planscope.fixes.texts import edit_at
from planscope.recording.expressions import Call, Column, Expression, Over, columns_in, walk
from planscope.recording.model import Node, Step
from planscope.recording.operators import Aggregate, Filter, Join, Window

_REJECT_NULLS = ("==", "!=", "<", "<=", ">", ">=", "is_not_null")
_COMMENT = re.compile(r"--|/\*")


class SqlSite(NamedTuple):
    """A finding's node, and the text of its query."""

    plan: Plan
    node: Node
    file: str
    text: str

    def clause(self, node: Node, method: str) -> Step | None:
        """The clause of this kind that the node came from, if it made no other node of that kind."""
        found = [
            step for step in self.plan.recording.steps if step.id in node.steps and step.method == method
        ]
        if len(found) != 1:
            return None
        alike = [
            each
            for each in self.plan.nodes.values()
            if found[0].id in each.steps and type(each.op) is type(node.op)
        ]
        return found[0] if alike == [node] else None

    def before(self, step: Step | None) -> Step | None:
        """The one clause whose rows it takes, if no other takes them too."""
        steps = self.plan.recording.steps
        if step is None or len(step.inputs) != 1 or sum(step.inputs[0] in each.inputs for each in steps) != 1:
            return None
        return next(each for each in steps if each.id == step.inputs[0])

    def span(self, step: Step) -> tuple[int, int]:
        """Where the clause starts and ends in the text."""
        source = step.source
        assert source and source.column and source.end_line and source.end_column
        starts = [0, *(each.end() for each in re.finditer("\n", self.text))]
        return starts[source.line - 1] + source.column - 1, starts[
            source.end_line - 1
        ] + source.end_column - 1

    def written(self, step: Step) -> str:
        """The clause's text."""
        return self.text[slice(*self.span(step))]

    def without(self, step: Step) -> Edit:
        """Take out a clause with the space before it, unless that ends a comment."""
        start, end = self.span(step)
        earlier = self.text[:start].rstrip()
        is_after_comment = _COMMENT.search(earlier.rpartition("\n")[2])
        return edit_at(self.file, self.text, start if is_after_comment else len(earlier), end, "")


SqlFixer = Callable[[SqlSite], tuple[Remedy, list[Edit]] | None]


def needless_order_by(site: SqlSite) -> tuple[Remedy, list[Edit]] | None:
    """Take out a subquery's ORDER BY, whose order a join or a group-by loses."""
    clause, following = site.clause(site.node, "ORDER BY"), site.plan.next_operation(site.node)
    if not clause or not following or not ignores_order(following) or _COMMENT.search(site.written(clause)):
        return None
    readers = [step for step in site.plan.recording.steps if clause.id in step.inputs]
    if len(readers) != 1 or readers[0].method not in ("FROM", "JOIN"):
        return None
    remedy = reordering("Leave this ORDER BY out.", [(site.plan, following)])
    if isinstance(following.op, Aggregate):
        remedy = remedy.noting("A sum of floats may change in its last digits.")
    return remedy, [site.without(clause)]


def inner_join(site: SqlSite) -> tuple[Remedy, list[Edit]] | None:
    """A LEFT JOIN whose padded rows the WHERE drops is an inner join."""
    [join] = site.plan.inputs(site.node)
    if not (isinstance(site.node.op, Filter) and isinstance(join.op, Join) and join.op.how == "left"):
        return None
    clause = site.clause(join, "JOIN")
    left, right = (set(each.columns or ()) for each in site.plan.inputs(join))
    if clause is None or not any(_rejects_null(each, right - left) for each in site.node.op.conditions):
        return None
    if not (words := re.match(r"(left)(\s+outer)?(?=\s+join\b)", site.written(clause), re.IGNORECASE)):
        return None
    start, _ = site.span(clause)
    edit = edit_at(
        site.file, site.text, start, start + words.end(), "inner" if words[1].islower() else "INNER"
    )
    idea = "The WHERE drops the rows that found no match, so make the join an inner one. It can then pass."
    return reordering(idea, [(site.plan, join)]), [edit]


def _rejects_null(condition: Expression, padded: set[str]) -> bool:
    if not isinstance(condition, Call):
        return False
    if condition.function == "&":
        return any(_rejects_null(each, padded) for each in condition.args)
    has_padded = any(isinstance(each, Column) and each.name in padded for each in condition.args)
    return has_padded and condition.function in _REJECT_NULLS


def where_before_windows(site: SqlSite) -> tuple[Remedy, list[Edit]] | None:
    """Move a WHERE into the subquery whose windows' partitions it keeps or drops whole."""
    where = site.clause(site.node, "WHERE")
    outer_from = site.before(where)
    select = site.before(outer_from)
    inner = site.before(select)
    if not (where and outer_from and select and inner and isinstance(site.node.op, Filter)):
        return None
    is_plain = (outer_from.method, select.method) == ("FROM", "SELECT") and inner.method in ("FROM", "WHERE")
    columns = set(columns_in(site.node.op.conditions))
    text = site.written(where)
    if not is_plain or _COMMENT.search(text) or not _keeps_partitions_whole(site, select, columns):
        return None
    if not _means_the_same_inside(text, site.written(select), site.written(outer_from), columns):
        return None
    start, end = site.span(inner)
    margin = site.text[site.text.rfind("\n", 0, start) + 1 : start]
    keyword, condition = text[:5], text[5:].strip()
    if inner.method == "WHERE":
        conjunction = "and" if keyword.islower() else "AND"
        both = f"{keyword} ({site.written(inner)[5:].strip()}) {conjunction} ({condition})"
        moved = edit_at(site.file, site.text, start, end, both)
    else:
        moved = edit_at(
            site.file, site.text, end, end, f"{' ' if margin.strip() else chr(10) + margin}{text}"
        )
    return Remedy("Filter in the subquery. The condition keeps or drops each partition whole."), [
        moved,
        site.without(where),
    ]


def _keeps_partitions_whole(site: SqlSite, select: Step, columns: set[str]) -> bool:
    nodes = [each for each in site.plan.nodes.values() if select.id in each.steps]
    if not all(isinstance(each.op, Window) or is_projection(each) for each in nodes):
        return False
    windows = [
        part for each in nodes for part in walk(computed_by(each.op).values()) if isinstance(part, Over)
    ]
    keys = [{each.name for each in window.partition_by if isinstance(each, Column)} for window in windows]
    is_overwritten = any(not columns.isdisjoint(computed_by(each.op)) for each in nodes)
    return bool(keys) and all(columns <= each for each in keys) and not is_overwritten


def _means_the_same_inside(where: str, select: str, outer_from: str, columns: set[str]) -> bool:
    """Whether the condition names bare columns that the subquery passes on, and can neither fail nor vary."""
    import sqlglot  # It takes a while to load, and most queries are not SQL.
    from sqlglot import exp

    try:
        condition, inner, outer = (
            sqlglot.parse_one(text, dialect="duckdb")
            for text in (where[5:], select, f"SELECT * {outer_from}")
        )
    except sqlglot.errors.SqlglotError:
        return False
    simple = exp.Column, exp.Identifier, exp.Literal, exp.Boolean, exp.Null, exp.Predicate, exp.Connector
    if not all(isinstance(each, (*simple, exp.Paren, exp.Not, exp.Neg)) for each in condition.walk()):
        return False
    named = list(condition.find_all(exp.Column))
    folded = {name.casefold() for name in columns}
    if any(each.table for each in named) or {each.name.casefold() for each in named} != folded:
        return False
    renames = any(each.alias.casefold() in folded for each in inner.find_all(exp.Alias))
    return (
        not renames
        and not inner.args.get("distinct")
        and not any(each.columns for each in outer.find_all(exp.TableAlias))
    )
