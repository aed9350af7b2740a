"""The `planscope` command."""

import sys

import typer

from planscope.cli.check import check
from planscope.cli.diff import diff
from planscope.cli.export import export
from planscope.cli.lessons import lessons
from planscope.cli.plan import plan
from planscope.cli.record import record
from planscope.cli.run import run
from planscope.cli.ui import ui

__all__ = ["main"]

_app = typer.Typer(
    help="See and debug query plans. With no command, start the page.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (ui, run, record, plan, check, diff, export, lessons):
    _app.command()(_command)


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith(("--port", "--no-browser")):
        arguments = ["ui", *arguments]
    _app(arguments, prog_name="planscope")
