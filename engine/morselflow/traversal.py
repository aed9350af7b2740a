"""Walks over plans and expressions. None uses Python's call stack, so depth is no obstacle."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

N = TypeVar("N")
R = TypeVar("R")

Recursive: TypeAlias = Generator[Any, Any, R]
"""A recursive function written as a generator: `x = yield f(child)` in place of `x = f(child)`."""


def unwind(call: Recursive[R]) -> R:
    """Run a `Recursive` function to its result, keeping the pending calls in a list."""
    stack: list[Recursive[Any]] = [call]
    value: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(value))
            value = None
        except StopIteration as returned:
            stack.pop()
            value = returned.value
    result: R = value
    return result


def each(calls: Iterable[Recursive[R]]) -> Recursive[list[R]]:
    """The results of several `Recursive` calls, in order."""
    results = []
    for call in calls:
        results.append((yield call))
    return results


def post_order(roots: Iterable[N], children: Callable[[N], Sequence[N]]) -> Iterator[N]:
    """Every node once, after its children. Nodes that are equal count as one."""
    seen: set[N] = set()
    path: list[N] = []
    unvisited = [iter(roots)]  # The roots that are left, and the children left of each node on the path.
    while unvisited:
        for node in unvisited[-1]:
            if node not in seen:
                seen.add(node)
                if below := children(node):
                    path.append(node)
                    unvisited.append(iter(below))
                    break
                yield node
        else:
            unvisited.pop()
            if path:
                yield path.pop()


def fold(
    roots: Sequence[N], children: Callable[[N], Sequence[N]], combine: Callable[[N, list[R]], R]
) -> list[R]:
    """Give each node a value from its children's values, and return those of the roots."""
    values: dict[N, R] = {}
    for node in post_order(roots, children):
        values[node] = combine(node, [values[child] for child in children(node)])
    return [values[root] for root in roots]
