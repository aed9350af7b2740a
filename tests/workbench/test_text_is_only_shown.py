"""A node's `detail`, `reason`, `label`, `subject` and `facts` are for people. No code decides by them.

Only the importers, which turn another program's text into types, may take that text apart.
"""

import ast
from pathlib import Path

import pytest

import planscope

PACKAGE = Path(planscope.__file__).parent
TEXT_FIELDS = {"detail", "reason", "label", "subject", "facts"}

IMPORTERS = ("capture/polars/", "recording/parsing/", "recording/migration/")
# The places that pass the text on to a person, or copy it into a recording.
SHOWN_IN = {
    "analysis/compare.py": {"detail", "subject"},
    "analysis/findings/rules/in_memory_fallback.py": {"reason"},
    "analysis/findings/rules/over_limit.py": {"reason"},
    "lessons/run_values.py": {"detail", "facts", "subject"},  # Lessons may claim what the page shows.
    "capture/morselflow/": {"detail", "reason", "label", "subject"},
    "recording/redaction/__init__.py": {"reason"},
    "debugging/snapshot.py": {"subject"},
    "render/": {"detail", "subject"},
}
# By place, the variables that hold no node, though they have a field of the same name.
NOT_NODES = {
    "analysis/digests.py": {"self"},
    "data/tracing/why_not.py": {"loss"},
    "queries/answering.py": {"loss"},
    "app/": {"self", "session", "entry", "each", "showing", "shown", "baseline", "opening", "own"}
    | {"action", "control", "CONTROLS"},
    "debugging/remote.py": {"stop"},
    "lessons/claims.py": {"claim"},
    "lessons/lesson.py": {"self"},
    "recording/reading.py": {"error"},
}
SEARCHES = {"startswith", "endswith", "partition", "rpartition", "split", "rsplit", "removeprefix"}
SEARCHES |= {
    "removesuffix",
    "find",
    "index",
    "count",
    "get",
    "match",
    "fullmatch",
    "search",
    "findall",
    "sub",
}


def field_read_by(part, not_nodes):
    match part:
        case ast.Attribute(value=owner, attr=field, ctx=ast.Load()) if field in TEXT_FIELDS:
            return None if name_of(owner) in not_nodes else field
        case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=field), *_]):
            return field if field in TEXT_FIELDS else None
        case ast.MatchClass(cls=ast.Name(id="Node"), kwd_attrs=fields):
            return next(iter(TEXT_FIELDS.intersection(fields)), None)


def name_of(owner):
    match owner:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(value=inner):
            return name_of(inner)


def searched_by(part):
    """The expressions that this part compares or takes apart."""
    match part:
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            return []
        case ast.Compare():
            return [part.left, *part.comparators]
        case ast.Subscript(slice=ast.Constant(value=str())):
            return [part.value]
        case ast.Call(func=ast.Attribute(attr=method, value=owner)) if method in SEARCHES:
            return [owner, *part.args]
    return []


def listed_for(file, table):
    return {name for place, names in table.items() if file.startswith(place) for name in names}


def offences(file, code):
    """The lines that read the text outside the places that show it, or that search it anywhere."""
    allowed, not_nodes = listed_for(file, SHOWN_IN), listed_for(file, NOT_NODES)
    lines = set()
    for part in ast.walk(ast.parse(code)):
        is_read = field_read_by(part, not_nodes) not in (None, *allowed)
        searched = (inner for each in searched_by(part) for inner in ast.walk(each))
        is_searched = any(field_read_by(inner, not_nodes) for inner in searched)
        if is_read or is_searched:
            lines.add(part.lineno)
    return [f"{file}:{line}" for line in sorted(lines)]


def test_outside_the_importers_the_text_is_only_shown():
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    checked = sorted(file for file in files if not file.startswith(IMPORTERS))
    assert [place for file in checked for place in offences(file, files[file].read_text("utf-8"))] == []


def test_every_listed_place_exists():
    assert [place for place in (*IMPORTERS, *SHOWN_IN, *NOT_NODES) if not (PACKAGE / place).exists()] == []


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("analysis/naming.py", "keys = node.subject"),
        ("analysis/naming.py", 'lines = getattr(node, "detail")'),
        ("app/page.py", "title = plan.nodes[id].label"),
        ("analysis/findings/rules/over_limit.py", "lines = node.detail"),
        ("analysis/findings/rules/over_limit.py", 'streams = "at once" in (node.reason or "")'),
        ("render/trace.py", 'is_select = node.detail[:1] == ["select"]'),
        ("render/trace.py", 'keys = node.subject.split(", ")'),
        ("render/trace.py", 'limit = re.search("k: (.*)", node.detail[0])'),
        ("lessons/run_values.py", 'side = node.facts["build side"]'),
    ],
)
def test_the_check_finds_code_that_reads_it_back(file, code):
    assert offences(file, code) == [f"{file}:1"]


def test_the_check_lets_it_be_shown():
    assert offences("render/trace.py", 'title = f"{node.kind} {node.subject}" if node.subject else ""') == []
