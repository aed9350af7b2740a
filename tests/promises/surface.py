"""What other people's programs can rely on: each public name, with the ways in which it can be called.

In the snapshot, `by` may be passed by name, `by@1` comes first by position, and `by?` may be left out.
To add to it, run `uv run python -m tests.promises.surface`. That never takes anything out.
"""

import inspect
import json
import re
from pathlib import Path
from typing import get_args

import typer.main
from pydantic import BaseModel

import morselflow as pl
import planscope
import planscope.cli
import planscope_gallery
from planscope.app import auth
from planscope.recording.expressions import Expression
from planscope.render.html import assets

SNAPSHOT = Path(__file__).with_name("surface.txt")
_NOT_OPERATORS = ("__getattr__", "__setattr__", "__delattr__", "__dir__", "__repr__", "__str__")


def ways_to_call(function):
    try:
        parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    except (TypeError, ValueError):
        return set()
    ways = set()
    for position, each in enumerate(parameters, 1):
        if each.name.startswith("_"):
            continue
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            ways.add("*" if each.kind is each.VAR_POSITIONAL else "**")
            continue
        if each.kind is not each.POSITIONAL_ONLY:
            ways.add(each.name)
        if each.kind is not each.KEYWORD_ONLY:
            ways.add(f"{each.name}@{position}")
        if each.default is not each.empty:
            ways.add(f"{each.name}?")
    return ways


def _members(name, owner):
    """Its public members and its operators, but for those that a library's base class gives it."""
    ours = [base for base in owner.__mro__ if base.__module__.startswith(("morselflow", "planscope"))]
    for member in dir(owner):
        if not any(member in vars(base) for base in ours):
            continue
        value = getattr(owner, member, None)
        is_operator = member.endswith("__") and inspect.isfunction(value) and "init" not in member
        if (is_operator and member not in _NOT_OPERATORS) or not member.startswith(("_", "model_")):
            yield f"{name}.{member}", value


def _exports(module):
    for name in module.__all__:
        path, value = f"{module.__name__}.{name}", getattr(module, name)
        if inspect.ismodule(value):
            yield from _exports(value)
            continue
        yield path, value
        if inspect.isclass(value):
            yield from _members(path, value)


def _handed_out():
    """The members of objects that a program gets from a call, and never names the class of."""
    frame, column = pl.LazyFrame({"n": [1]}), pl.col("n")
    objects = {
        "LazyFrame.group_by()": frame.group_by("n"),
        "DataFrame.group_by()": frame.collect().group_by("n"),
        "when()": pl.when(column),
        "when().then()": pl.when(column).then(1),
    }
    for name, value in inspect.getmembers(pl.Expr, lambda member: isinstance(member, property)):
        objects[f"Expr.{name}"] = value.fget(column)
    for name, value in objects.items():
        yield from _members(f"morselflow.{name}", type(value))
    with planscope.debug(frame) as run:
        yield from _members("planscope.debug()", type(run))


def _all_values():
    for package in (pl, planscope, planscope_gallery):
        yield from _exports(package)
    yield from _handed_out()


def public_values():
    """Each public function, class and member, by its path. Operators are left out."""
    return {path: value for path, value in _all_values() if not path.endswith("__")}


def _calls():
    for path, value in _all_values():
        is_made_by_us = inspect.isclass(value) and (
            issubclass(value, BaseModel | Exception) or value in (pl.Expr, pl.DataType)
        )
        yield path, set() if is_made_by_us or path.endswith("__") else ways_to_call(value)
    with planscope.debug(pl.LazyFrame({"n": [1]})) as run:
        stop = run.step("morsel")
        yield "planscope.debug().stop", {name for name in vars(stop) if not name.startswith("_")}


def _models_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _keys(path, model):
    """An operator is listed by its type. Expressions, which nest, are listed apart."""
    yield path, set(model.model_fields)
    for name, field in model.model_fields.items():
        for inner in _models_in(field.annotation):
            if name == "op":
                yield from _keys(f"{path}.op[{inner().type}]", inner)
            elif inner not in _models_in(Expression):
                yield from _keys(f"{path}.{name}", inner)


def _recording_keys():
    yield from _keys("recording", planscope.Recording)
    for model in _models_in(Expression):
        yield f"expression[{model.model_fields['type'].default}]", set(model.model_fields)


def commands():
    return typer.main.get_command(planscope.cli.command_line()).commands


def _flags():
    for name, command in {"": typer.main.get_command(planscope.cli.command_line()), **commands()}.items():
        options = [each for each in command.params if each.param_type_name == "option"]
        arguments = [each for each in command.params if each not in options]
        flags = {flag for option in options for flag in option.opts}
        yield f"$ planscope {name}".strip(), flags | {f"@{place}" for place in range(1, len(arguments) + 1)}


def _routes():
    """The page has one path. Its middleware reads the token, and the viewer the rest."""
    lists = re.findall(r"const (?:NAMES|PLACE) = (.*);", assets.read("viewer/address.js"))
    of_the_server = re.findall(r'query_params\.get\("(\w+)"\)', inspect.getsource(auth))
    yield "GET /", {*of_the_server, *(name for names in lists for name in json.loads(names))}


def surface():
    return dict([*_calls(), *_recording_keys(), *_flags(), *_routes()])


def snapshot():
    lines = (line.partition(":") for line in SNAPSHOT.read_text().splitlines())
    return {name: set(ways.split()) for name, _, ways in lines}


def missing(wanted, present):
    """What `wanted` has and `present` lacks."""
    lacking = {name: sorted(ways - present.get(name, set())) for name, ways in wanted.items()}
    return {name: ways for name, ways in lacking.items() if ways or name not in present}


if __name__ == "__main__":
    kept, now = snapshot(), surface()
    merged = {name: kept.get(name, set()) | now.get(name, set()) for name in sorted(kept | now)}
    SNAPSHOT.write_text(
        "".join(" ".join([f"{name}:", *sorted(ways)]) + "\n" for name, ways in merged.items())
    )
