"""The `planscope` command. Only the command that is asked for is imported, since each needs much."""

import sys
from collections.abc import Callable, Container
from functools import partial
from importlib import import_module
from typing import Annotated

import typer

from planscope.cli.commands import COMMANDS

__all__ = ["main"]


def _epilog(examples: list[str]) -> str:
    # After \b, a paragraph's lines are left as they are.
    return "\n".join(["\b", "Examples:", *(f"  planscope {example}" for example in examples)])


def _print_version(asked: bool) -> None:
    if asked:
        from morselflow import __version__

        typer.echo(f"planscope {__version__}")
        raise typer.Exit


def _planscope(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See and debug query plans. With no command, start the page."""


def command_line(usable: Container[str] = COMMANDS) -> typer.Typer:
    """The parser. It lists every command, and imports those that are to be `usable`."""
    app = typer.Typer(
        callback=_planscope,
        epilog=_epilog([COMMANDS[name].examples[0] for name in ("run", "export", "record")]),
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (summary, examples) in COMMANDS.items():
        add = app.command(name, help=summary, short_help=summary, epilog=_epilog(examples))
        add(getattr(import_module(f"planscope.cli.{name}"), name) if name in usable else lambda: None)
    return app


def load() -> Callable[[], object]:
    """Import the command that the process's arguments ask for, and return what runs it."""
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith(("--port", "--no-browser", "--data", "--table")):
        arguments = ["ui", *arguments]
    named = [each for each in arguments if each in COMMANDS]
    return partial(command_line(named[:1]), arguments, prog_name="planscope")


def main() -> None:
    load()()
