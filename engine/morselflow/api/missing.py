"""The error for a name that Polars has and morselflow lacks. It points to the way of running such code."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn


@cache
def only_in_polars() -> dict[str, list[str]]:
    """The public names that are missing here, by their owner. A test compares them with Polars'."""
    listed = tomllib.loads(files(__package__).joinpath("only_in_polars.toml").read_text(encoding="utf-8"))
    return {owner: names.split() for owner, names in listed.items()}


def no_attribute(subject: str, owner: str, name: str) -> AttributeError:
    """Python's own error about `subject`, with advice if Polars' `owner` has the name."""
    message = f"{subject} has no attribute {name!r}"
    if name.startswith("_") or name not in only_in_polars().get(owner, ()):
        return AttributeError(message)
    advice = (
        "Polars has it, and morselflow can run Polars' own frames: keep `import polars as pl`, and use "
        "`collect(engine=planscope.MorselflowEngine())` or `planscope record job.py --engine morselflow`"
    )
    # With a `name` and no `obj`, Python does not add a guess at a typing error.
    return AttributeError(f"{message}. {advice}", name="")


class ExplainsMissingNames:
    """A base for the classes that stand in for one of Polars'."""

    _polars_name: ClassVar[str]

    if not TYPE_CHECKING:  # A type checker would take any name for valid.

        def __getattr__(self, name: str) -> NoReturn:
            raise no_attribute(f"{type(self).__name__!r} object", self._polars_name, name)


def explain_in_module(namespace: dict[str, Any], owner: str) -> None:
    """Do the same for the module that has these globals."""

    def missing(name: str) -> NoReturn:
        raise no_attribute(f"module {namespace['__name__']!r}", owner, name)

    namespace["__getattr__"] = missing
