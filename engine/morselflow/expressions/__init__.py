"""Expressions: trees of operations.

The API builds *unbound* trees, which name columns but know no types. `binding.bind` checks one against a
schema and gives a *bound* tree, in which every node has its result type and every conversion is a node.
Each operation in `ops` holds its own type rule and its own evaluation.
"""
