"""Which parts of a subquery use columns of the query around it, and the quick way to be rid of that.

Where the subquery only compares such columns for equality, the comparisons become the keys of a join:

    exists                               semi join on o.k = l.k
      filter l.k == o.k & l.x > 0   ->     o
        scan l                             filter l.x > 0 ...
"""

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from morselflow.expressions.ops.comparison import Compare
from morselflow.expressions.ops.logic import AND, terms
from morselflow.expressions.tree import Expression
from morselflow.logical import plan
from morselflow.logical.join import Join
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.sql.planning.nodes import KeyPair, Names, as_columns, where
from morselflow.traversal import post_order


class Link(NamedTuple):
    """A subquery that stands alone. Its rows for a row of the outer query are those with equal keys."""

    node: LogicalNode
    keys: list[KeyPair]
    """Each is an expression of the outer query, and a column of the node."""
    nulls_equal: bool = False


def _lacking(node: LogicalNode) -> dict[str, Expression]:
    """The columns that the node itself uses and none of its inputs has."""
    if not node.inputs:
        return {}
    expressions = node.expressions()
    names = {name for each in expressions for name in each.columns}.difference(
        *(each.schema for each in node.inputs)
    )
    parts = (part for each in expressions if each.columns & names for part in each.walk())
    return {
        part.column_name: part for part in parts if part.column_name is not None and part.column_name in names
    }


def outer_columns(root: LogicalNode) -> dict[str, Expression]:
    return {name: value for node in post_order([root], inputs_of) for name, value in _lacking(node).items()}


def dependent_nodes(root: LogicalNode, outer: Set[str]) -> set[LogicalNode]:
    """The nodes whose rows depend on one of the `outer` columns."""
    found: set[LogicalNode] = set()
    for node in post_order([root], inputs_of):
        if found.intersection(node.inputs) or outer & _lacking(node).keys():
            found.add(node)
    return found


def by_equalities(root: LogicalNode, outer: Set[str], names: Names) -> Link | None:
    """None if the subquery uses the outer columns in any other way."""
    dependent, path = dependent_nodes(root, outer), [root]
    while path[-1] in dependent:
        if dependent.intersection(path[-1].inputs[1:]):
            return None
        path.append(path[-1].inputs[0])
    link: Link | None = Link(path.pop(), [])
    for node in reversed(path):
        link = link and _lifted_over(node, link, outer, names)
    return link


def _lifted_over(node: LogicalNode, link: Link, outer: Set[str], names: Names) -> Link | None:
    if isinstance(node, plan.Filter):
        return _without_equalities(node, link, outer, names)
    if outer & _lacking(node).keys():
        return None
    inputs = (link.node, *node.inputs[1:])
    keys = {str(inner.column_name): inner for _, inner in link.keys}
    match node:
        case plan.Select():
            node = replace(node, inputs=inputs, columns={**node.columns, **keys})
        case plan.GroupBy() if node.keys:
            node = replace(node, inputs=inputs, keys={**node.keys, **keys})
        case plan.Distinct():
            node = replace(node, inputs=inputs, subset=tuple(dict.fromkeys([*node.subset, *keys])))
        case Join() if node.options.how != "full":
            node = replace(
                node, inputs=inputs, left_columns={**node.left_columns, **{name: name for name in keys}}
            )
        case plan.WithColumns() | plan.Sort() if all(each.elementwise for each in node.expressions()):
            node = node.with_inputs(inputs)
        case _:
            return None
    return link._replace(node=node)


def _without_equalities(node: plan.Filter, link: Link, outer: Set[str], names: Names) -> Link | None:
    own, pairs, rest = node.input.schema.keys(), [], []
    for term in terms(AND, node.predicate):
        if not (term.columns - own) & outer:
            rest.append(term)
            continue
        sides = [term.args, term.args[::-1]] if term.op == Compare("==") else []
        pair = next(
            (each for each in sides if not each[0].columns & own and not (each[1].columns - own) & outer),
            None,
        )
        if pair is None:
            return None
        pairs.append(pair)
    result, inner = as_columns(
        where(link.node, rest, node.source), [pair[1] for pair in pairs], names, node.source
    )
    return Link(result, [*link.keys, *zip((pair[0] for pair in pairs), inner, strict=True)])
