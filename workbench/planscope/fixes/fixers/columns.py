"""Fixes for a step that holds every row while it works out one column, or a group's value."""

import ast

from planscope.fixes.fixers.expressions import EXPRESSION_STEPS
from planscope.fixes.fixers.filters import partition_names
from planscope.fixes.python.helpers import ON_DISK
from planscope.fixes.python.properties import (
    across_rows,
    is_any_order_reduction,
    is_elementwise,
    is_one_column,
    is_text,
    names_each_column,
    output_name,
)
from planscope.fixes.python.terms import Term
from planscope.fixes.site import Remedy, Site
from planscope.recording.spelling import quoted

_KEEP_THE_LENGTH = (
    *("over", "rank", "is_unique", "is_duplicated", "is_first_distinct", "is_last_distinct", "pct_change"),
    *("qcut", "interpolate", "fill_null", "forward_fill", "backward_fill", "shift", "diff", "rle_id"),
)


def group_values_first(site: Site) -> Remedy | None:
    """Compute sums, means and the like in a query of their own, and join them on."""
    parts = _parts(site)
    if not parts or any(not _is_written_in_the_step(site, each.node) for each in parts):
        return None
    values: dict[tuple[str, ...], list[tuple[Term, Term]]] = {}
    for part in parts:
        is_window = part.function == "over"
        keys, value = (partition_names(part), part.args[0]) if is_window else ([], part)
        if keys is None or part.options.keys() - {"partition_by"} or not _is_group_value(value):
            return None
        values.setdefault(tuple(keys), []).append((part, value))
    editor, calls, names = site.editor, [], list[str]()
    for by, pairs in values.items():
        arguments = [editor.helper("with_group_values"), f"[{', '.join(map(quoted, by))}]"]
        for part, value in pairs:
            names.append(site.new_column(f"_value{len(names)}"))
            arguments.append(f"{names[-1][1:-1]}={editor.text(value.mention or value.node)}")
            if not _stand_in(site, part, part.node, names[-1]):
                return None
        calls.append(editor.laid_out("pipe", arguments, site.call))
    _surround(site, calls, names)
    idea = f"Compute the groups' values in a query of their own, and join them on. {ON_DISK}"
    return Remedy(idea).noting("A sum or a mean of floats may change in its last digits.")


def _is_group_value(value: Term) -> bool:
    is_of_one_column = value.function == "pl.len" or (bool(value.args) and is_one_column(value.args[0]))
    return is_of_one_column and is_any_order_reduction(value) and value.function != "n_unique"


def columns_apart(site: Site) -> Remedy | None:
    """Compute each column that needs other rows in a query of its own, which reads only what it needs."""
    parts = (
        [each for term in site.call.terms() for each in _movable_parts(site, term)] if _parts(site) else []
    )
    if not parts:
        return None
    editor, names = site.editor, list[str]()
    arguments = [editor.helper("with_columns_apart")]
    for part in parts:
        written = part.mention or part.node
        columns = [each for each in part.walk() if each.function == "col"]
        if not _is_written_in_the_step(site, written) or not all(map(is_one_column, columns)):
            return None
        if not all(map(_gives_each_row_a_value, across_rows([part]))):
            return None
        names.append(site.new_column(f"_column{len(names)}"))
        arguments.append(f"{names[-1][1:-1]}={editor.text(written)}")
        if not _stand_in(site, part, written, names[-1]):
            return None
    _surround(site, [editor.laid_out("pipe", arguments, site.call)], names)
    return Remedy(f"Compute that column in a query of its own, so that the others need not wait. {ON_DISK}")


def _movable_parts(site: Site, term: Term) -> list[Term]:
    """The parts that look at other rows. One that is held in a variable is moved with all of it."""
    if is_elementwise(term):
        return []
    if term.mention or term in across_rows([term]):
        return [term]
    return [each for child in term.children for each in _movable_parts(site, child)]


def _gives_each_row_a_value(part: Term) -> bool:
    if part.function == "over":
        return "mapping_strategy" not in part.options
    keeps = part.function in _KEEP_THE_LENGTH or part.function.startswith(("cum_", "rolling_", "ewm_"))
    is_scalar = part.function in ("median", "quantile", "n_unique") or is_any_order_reduction(part)
    return (keeps or is_scalar) and all(map(_gives_each_row_a_value, across_rows(part.args[:1])))


def _parts(site: Site) -> list[Term]:
    """What looks at other rows, if the step would not notice more columns, and gives a row for each row."""
    step = site.call
    if step.method not in EXPRESSION_STEPS or step.hides_options or not names_each_column(step.terms()):
        return []
    parts = list(across_rows(step.terms()))
    if any(each.function.startswith("name.") for term in step.terms() for each in term.walk()):
        return []  # Such a call may go by the column that an expression starts from.
    has_a_column = any(is_one_column(each) or is_text(each) for each in step.positional())
    keeps_the_height = has_a_column or any(each.function in _KEEP_THE_LENGTH for each in parts)
    return parts if step.method != "select" or keeps_the_height else []


def _is_written_in_the_step(site: Site, node: ast.AST) -> bool:
    file = site.call.file
    arguments = [*site.call.node.args, *site.call.node.keywords]
    is_inside = any(node in ast.walk(each) for each in arguments)
    return is_inside and file.scope_of(node) is file.scope_of(site.call.node)


def _stand_in(site: Site, part: Term, written: ast.expr, column: str) -> bool:
    """Put the new column in a part's place, under the name that the part had."""
    if part.function in ("list", "many") or (name := output_name(part)) is None:
        return False
    file = site.call.file
    argument = next(
        each for each in (written, *file.ancestors(written)) if file.parents[each] is site.call.node
    )
    is_named = isinstance(argument, ast.keyword) or site.call.method in ("filter", "remove")
    is_named &= not any(each.function == "pl.struct" for term in site.call.terms() for each in term.walk())
    is_named |= getattr(file.parents[written], "attr", None) == "alias"
    site.editor.replace(
        written, f"{site.editor.pl}.col({column})" + ("" if is_named else f".alias({quoted(name)})")
    )
    return True


def _surround(site: Site, calls: list[str], names: list[str]) -> None:
    site.editor.insert_before(site.call, *calls)
    if site.call.method != "select":
        site.editor.insert_after(site.call, f"drop({', '.join(names)})")
