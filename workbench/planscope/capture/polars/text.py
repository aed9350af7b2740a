"""Polars' way of writing expressions. It escapes nothing, so an odd name can be misread, but no more."""

import re
from collections.abc import Iterable, Mapping

_COLUMN = re.compile(r'col\("(.{0,200}?)"\)', re.DOTALL)
_ALIAS = re.compile(r'\.alias\("((?:(?!"\)).){0,200})"\)\Z', re.DOTALL)
_TOKEN = re.compile(r'"[^"]*"|[][(){}]|, ')


def col(name: str) -> str:
    return f'col("{name}")'


def columns_in(expressions: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for text in expressions for name in _COLUMN.findall(text)))


def bare_column(expression: str) -> str | None:
    found = _COLUMN.match(expression)
    return found[1] if found and found.end() == len(expression) else None


def brief(expression: str) -> str:
    """A bare column by its name, and anything else in full."""
    return bare_column(expression) or expression


def tidy(text: str) -> str:
    return text.replace("dyn int: ", "").replace("dyn float: ", "")


def named(expression: str) -> tuple[str, str]:
    """The name of its result, and the expression without an alias."""
    if alias := _ALIAS.search(expression):
        return alias[1], expression[: alias.start()]
    return next(iter(columns_in([expression])), expression.removesuffix("()")), expression


def split_list(text: str) -> list[str]:
    """At the commas that are outside brackets and quotes."""
    items, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == ", " and depth == 0:
            items.append(text[start : token.start()])
            start = token.end()
    return [*items, text[start:]] if text else []


def assignments(made: Mapping[str, str]) -> list[str]:
    """A line for each computed column. Those that are merely kept share the first."""
    kept = [name for name, expression in made.items() if expression == col(name)]
    computed = [f"{name} = {expression}" for name, expression in made.items() if expression != col(name)]
    return [", ".join(kept), *computed] if kept else computed
