"""Fixes at the end of a query: its sink, and the settings that it runs with."""

import ast

from planscope.analysis.findings.memory import morsel_rows_for, variables_for
from planscope.fixes.python.helpers import ON_DISK
from planscope.fixes.site import Remedy, Site

_ROWS_IN_A_ROW_GROUP = 122_880
"""Roughly, by default."""
_SINK_OPTIONS = {
    "write_parquet": {"compression", "compression_level", "statistics", "row_group_size"},
    "write_csv": {
        "separator",
        "include_header",
        "null_value",
        "float_precision",
        "date_format",
        "quote_style",
    },
    "write_ndjson": set(),
    "write_ipc": {"compression"},
}
"""Those that the sink of the same format takes too."""


def sink_for_collect(site: Site) -> Remedy | None:
    """A result that is collected only to be written, or to be made lazy again, need not be in memory."""
    collect, user = site.call, site.call.following()
    if collect.method != "collect" or user is None or collect.node.args or collect.option_names - {"engine"}:
        return None
    editor = site.editor
    if user.method == "lazy":
        editor.replace_call(collect, f"pipe({editor.helper('on_disk')})")
        editor.remove(user)
        return Remedy(f"Keep the result on disk in place of memory. {ON_DISK}")
    is_a_statement = isinstance(user.project.parent(user.node), ast.Expr)
    if user.method not in _SINK_OPTIONS or len(user.node.args) != 1 or not is_a_statement:
        return None
    if user.option_names - _SINK_OPTIONS[user.method]:
        return None
    # The file may be one that the query reads, and must not be written over until that is done.
    editor.replace_call(collect, f"pipe({editor.helper('on_disk')})")
    editor.rename(user, user.method.replace("write", "sink"))
    return Remedy(f"Sink the result in place of collecting it. {ON_DISK}")


def smaller_row_groups(site: Site) -> Remedy | None:
    """A Parquet sink gathers a row group for each file that it has open."""
    if site.call.method != "sink_parquet" or site.call.option("row_group_size") == 1_000:
        return None
    site.editor.set_option(site.call, "row_group_size", "1_000")
    return Remedy("Write smaller row groups, since the sink gathers one for each file that it has open.")


def row_groups_that_fit(site: Site) -> Remedy | None:
    """For a sink that a killed run did not reach, if a row group would take a quarter of the memory."""
    group_bytes = _ROWS_IN_A_ROW_GROUP * (site.node.quantities.row_bytes or 0)
    allowed = site.plan.recording.outcome.memory_allowed
    is_too_large = allowed and 4 * group_bytes > allowed and not site.call.argument("row_group_size")
    return smaller_row_groups(site) if is_too_large else None


def smaller_morsels(site: Site) -> Remedy | None:
    """Set the size of a morsel just before the query runs. The site's call is the one that runs it."""
    if (rows := morsel_rows_for(site.node)) is None or not _runs_the_query(site):
        return None
    statement = site.call.file.statement_of(site.call.node)
    site.editor.insert_statements(statement, f"{site.editor.pl}.Config.set_streaming_chunk_size({rows})")
    remedy = Remedy("Make the morsels smaller, for this query and those after it.")
    return remedy.noting("A sum of floats may change in its last digits.")


def less_read_ahead(site: Site) -> Remedy | None:
    """Set variables before Polars is imported, so that a scan reads less at once."""
    file = site.call.file
    variables = [name for name in variables_for(site.plan, site.node) if name not in file.text]
    imports = [each for each in file.tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
    first = next((each for each in imports if getattr(each, "module", None) != "__future__"), None)
    if not variables or first is None or not _runs_the_query(site):
        return None
    if any(not isinstance(each, ast.alias) for each in file.bindings.get((file.tree, "os"), [])):
        return None
    lines = ["import os", "", *(f'os.environ["{name}"] = "1"' for name in variables), ""]
    site.editor.insert_statements(first, "\n".join(lines))
    return Remedy("Set this before Polars is imported, so that it reads less of the file at once.")


def _runs_the_query(site: Site) -> bool:
    return site.call.method.startswith(("collect", "sink_"))
