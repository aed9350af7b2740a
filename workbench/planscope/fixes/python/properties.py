"""What is certain of an expression. Each function here says no, or None, unless it knows better."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from planscope.fixes.python.project import Function, Project
from planscope.fixes.python.terms import NAMESPACES, Some, Term, term_of
from planscope.fixes.python.values import calls_of, uses_of

COLLECTIONS = ("list", "many", "either")
COMPARISONS = {"==", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge"}
ANY_ORDER = {"sum", "min", "max", "mean", "count", "len", "pl.len", "n_unique", "std", "var", "null_count"}
"""The reductions whose value does not depend on the order of the rows, but for a float's last digits."""
_TAKE_TEXT_AS_TEXT = {
    *COMPARISONS,
    *("+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "~", "neg"),
    *("lit", "alias", "cast", "is_in", "fill_null", "fill_nan", "replace", "replace_strict", "eq_missing"),
    *(
        "ne_missing",
        "round",
        "cut",
        "rank",
        "str.contains",
        "str.starts_with",
        "str.ends_with",
        "dt.truncate",
    ),
}
"""Elsewhere a string may be the name of a column."""
_NEVER_FAIL = {
    *COMPARISONS,
    *("+", "-", "*", "/", "&", "|", "^", "~", "neg", "col", "lit", "value", "alias", "is_in", "is_between"),
    *("is_null", "is_not_null", "not_", "eq_missing", "ne_missing", "str.starts_with", "str.ends_with"),
    *("dt.year", "dt.month", "dt.day", "dt.date", "abs", "%", "//", "fill_null", *COLLECTIONS),
}
_ELEMENTWISE = {
    *_NEVER_FAIL,
    *(
        "**",
        "dict",
        "selector",
        "exclude",
        "cast",
        "round",
        "floor",
        "ceil",
        "clip",
        "sqrt",
        "log",
        "log10",
        "log1p",
    ),
    *("exp", "pow", "sign", "add", "sub", "mul", "truediv", "floordiv", "mod", "and_", "or_", "xor", "hash"),
    *("is_nan", "is_not_nan", "is_finite", "is_infinite", "fill_nan", "replace", "replace_strict", "cut"),
    *(
        "when",
        "then",
        "otherwise",
        "to_physical",
        "map_elements",
        "sin",
        "cos",
        "tan",
        "pl.when",
        "pl.struct",
    ),
    *("pl.coalesce", "pl.concat_str", "pl.concat_list", "pl.format", "pl.date", "pl.datetime", "pl.duration"),
    *(f"pl.{name}_horizontal" for name in ("all", "any", "sum", "min", "max", "mean")),
}
_LOOK_AT_OTHER_ROWS = {
    *(
        "str.join",
        "str.concat",
        "str.explode",
        "list.explode",
        "arr.explode",
        "list.to_struct",
        "list.sample",
    ),
    "cat.get_categories",
}
_INFER_FROM_THE_FIRST_ROWS = {"str.to_date", "str.to_datetime", "str.to_time", "str.json_decode"}
_MAX_DEPTH = 100
_FRAME_METHODS = ("with_columns", "select", "filter", "remove")


def is_elementwise(term: Term) -> bool:
    """Whether each value depends on its own row alone."""
    return is_elementwise_call(term) and all(map(is_elementwise, operands(term)))


def is_elementwise_call(term: Term) -> bool:
    """The same of its outermost call, whatever the arguments do."""
    name, given = term.function, len(term.args) - 1 + len(term.options)
    if name == "fill_null":
        return given == 1 and "strategy" not in term.options
    if name in ("is_in", "replace", "replace_strict"):
        return not any(each.function == "col" for arg in term.children[1:] for each in arg.walk())
    if name in _INFER_FROM_THE_FIRST_ROWS:
        return len(term.args) > 1 or not term.options.keys().isdisjoint(("format", "dtype"))
    if name == "str.strptime":
        return len(term.args) > 2 or "format" in term.options
    return name in _ELEMENTWISE or (name.partition(".")[0] in NAMESPACES and name not in _LOOK_AT_OTHER_ROWS)


def operands(term: Term) -> list[Term]:
    """The children that may be expressions on the frame's rows."""
    takes_no_more = ("alias", "cast", "map_elements", "list.eval", "str.json_decode", "name.map", "cut")
    if term.function in takes_no_more:
        return [term.args[0]]
    return [] if term.function in ("col", "lit") else term.children


def across_rows(terms: Iterable[Term]) -> Iterator[Term]:
    """The outermost parts that may look at other rows than their own."""
    for term in terms:
        if is_elementwise_call(term):
            yield from across_rows(operands(term))
        else:
            yield term


def can_fail(term: Term) -> bool:
    """Whether some value might make it raise an error, as in a strict cast."""
    return any(each.function not in _NEVER_FAIL for each in term.walk())


def is_any_order_reduction(term: Term) -> bool:
    """Whether it gives one value for a group, which the order of the rows does not change."""
    parts = list(across_rows([term]))
    reduces = all(each.function in ANY_ORDER and all(map(is_elementwise, each.children)) for each in parts)
    return bool(parts) and reduces and not _has_bare_column(term)


def takes_any_order(term: Term) -> bool:
    """Whether each row gets the same value, in whatever order the rows come."""
    if term.function == "rank":
        methods = [*term.args[1:], *(each for name, each in term.options.items() if name != "descending")]
        is_free = all(each.value in ("average", "min", "max", "dense") for each in methods)
    elif term.function == "over":
        is_free = "mapping_strategy" not in term.options
    else:
        is_free = is_elementwise_call(term) or term.function in (*ANY_ORDER, "median", "quantile")
    return is_free and all(map(takes_any_order, operands(term)))


def _has_bare_column(term: Term) -> bool:
    if term.function in ("col", "selector"):
        return True
    takes_names = term.function not in _TAKE_TEXT_AS_TEXT
    return is_elementwise_call(term) and any(
        (takes_names and is_text(each)) or _has_bare_column(each) for each in operands(term)
    )


def is_text(term: Term) -> bool:
    """Whether it is a Python string."""
    return term.function == "value" and (isinstance(term.value, str) or term.value is Some.TEXT)


def is_pattern(name: str) -> bool:
    """Whether the API takes the string for a selection of columns."""
    return name == "*" or (name.startswith("^") and name.endswith("$"))


def column_names(terms: Iterable[Term]) -> list[str] | None:
    """Their names, if they are bare columns, or strings or lists that name some."""
    names: list[str] = []
    for term in terms:
        if term.function in ("list", "col") and (inner := column_names(term.args)) is not None:
            names += inner
        elif term.function == "value" and isinstance(term.value, str) and not is_pattern(term.value):
            names.append(term.value)
        else:
            return None
    return names


def only_name(terms: Iterable[Term]) -> str | None:
    """The same, if there is exactly one."""
    names = column_names(terms) or []
    return names[0] if len(names) == 1 else None


def are_names(term: Term) -> bool:
    """Whether it names columns outright, though which ones may differ from call to call."""
    if term.function in (*COLLECTIONS, "col"):
        return all(map(are_names, term.args))
    return is_text(term) and not is_pattern(str(term.value))


def names_each_column(terms: list[Term]) -> bool:
    """Whether a column that is added to the frame, such as the rows' numbers, goes unseen."""
    parts = [each for term in terms for each in term.walk()]
    is_open = any(each.function in ("selector", "unknown") or each.value == "*" for each in parts)
    return not is_open and all(are_names(each) for each in parts if each.function == "col")


def is_one_column(term: Term) -> bool:
    """Whether it is an elementwise expression that reads columns by name, and gives exactly one."""
    columns = [each for each in term.walk() if each.function in ("col", "selector")]
    if term.function in ("list", "many") or not columns or not is_elementwise(term):
        return False
    if any(each.function in ("struct.unnest", "struct.field") for each in term.walk()):
        return False
    return all(len(each.args) == 1 and _is_one_name(each.args[0]) for each in columns)


def _is_one_name(term: Term) -> bool:
    return (
        all(map(_is_one_name, term.args)) if term.function == "either" else is_text(term) and are_names(term)
    )


def columns_read(term: Term, *, text_is_a_name: bool = True) -> set[str] | None:
    """The columns that it may read."""
    if term.function == "col" or (text_is_a_name and is_text(term)):
        names = column_names([term])
        return None if names is None else set(names)
    if term.function in ("selector", "unknown") or (term.options and term.function.endswith("when")):
        return None
    if term.function not in COLLECTIONS:
        text_is_a_name = term.function not in _TAKE_TEXT_AS_TEXT
    parts = [*term.args, *(each for name, each in term.options.items() if name != "closed")]
    found = [
        columns_read(each, text_is_a_name=text_is_a_name)
        for each in parts[: 3 if term.function == "is_between" else None]
        if each in operands(term)
    ]
    return None if None in found else {name for each in found if each for name in each}


def output_name(term: Term) -> str | None:
    """The name of the one column that it makes."""
    if term.function == "alias":
        return only_name(term.children[1:])
    if term.function == "pl.len":
        return "len"
    if term.function in ("col", "value"):
        return only_name([term])
    renames = term.function.startswith(("name.", "struct.", "pl.")) or term.function in ("then", "otherwise")
    if renames or term.function in (*COLLECTIONS, "col", "lit") or not term.args or is_text(term.args[0]):
        return None
    return output_name(term.args[0])


def steps_using(project: Project, node: ast.expr, depth: int = 0) -> list[ast.Call] | None:
    """The steps that evaluate the expression on their frames' own rows.

    None if it may also be used in another way, as in `agg`, in `over` or on a list's items.
    """
    above: Sequence[ast.expr] = ()
    match parent := project.parent(node):
        case ast.Call() | ast.keyword():
            call = parent if isinstance(parent, ast.Call) else project.parent(parent)
            if isinstance(call, ast.Call) and call.func is not node and _is_a_step(project, call):
                return [call]
            term = term_of(project, call) if isinstance(call, ast.Call) else None
            if term and term.node is call and is_elementwise_call(term) and term.function != "list.eval":
                above = [term.node]
        case ast.Assign(targets=[ast.Name() as target]) | ast.AnnAssign(target=ast.Name() as target):
            above = uses_of(project, target, target.id)
        case ast.Return():
            function = project.file_of(parent).scope_of(parent)
            calls = calls_of(project, function) if isinstance(function, Function) else None
            above = [call for call, _ in calls or ()]
        case ast.expr() if not isinstance(parent, ast.Lambda):
            above = [parent]
    found = [steps_using(project, each, depth + 1) for each in above] if depth < _MAX_DEPTH else []
    return [step for steps in found for step in steps or ()] if found and None not in found else None


def _is_a_step(project: Project, call: ast.Call) -> bool:
    """An expression has a `filter` too."""
    if not (isinstance(call.func, ast.Attribute) and call.func.attr in _FRAME_METHODS):
        return False
    return call.func.attr != "filter" or not _reads_a_column(term_of(project, call.func.value))


def _reads_a_column(term: Term) -> bool:
    """Whether a chain of calls starts from a column."""
    return term.function in ("col", "selector") or (bool(term.args) and _reads_a_column(term.args[0]))
