"""The `planscope` command."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from morselflow import __version__
from planscope.cli.check import check
from planscope.cli.diff import diff
from planscope.cli.export import export
from planscope.cli.fix import fix
from planscope.cli.lessons import lessons
from planscope.cli.plan import plan
from planscope.cli.record import record
from planscope.cli.recorder import recorder
from planscope.cli.run import run
from planscope.cli.show import show
from planscope.cli.ui import ui

__all__ = ["main"]

_EXAMPLES: dict[Callable[..., None], list[str]] = {
    ui: ["ui tpch/q03", "ui q03.json", "ui --data exports --port 8000"],
    run: ["run tpch/q03 --record q03.json", "run totals.sql --data exports -o totals.csv"],
    record: ["record job.py -o runs --max-memory 4GB", "record job.py -o runs -- --day 2026-03-01"],
    recorder: ["recorder -o recorder.pyz"],
    show: ["show q03.json", "show runs"],
    plan: ["plan tpch/q03", "plan report.py -o plan.svg"],
    check: [
        "check findings/join_explosion",
        "check report.py --fail-on all",
        "check runs --baseline accepted",
    ],
    fix: ["fix runs", "fix runs --write", "fix report.py --rule in-memory-fallback"],
    diff: [
        "diff before.json after.json",
        "diff runs",
        "diff runs@1 runs@3 --json",
        "diff findings/full_sort findings/full_sort_mended",
        "diff report.py --engines",
    ],
    export: ["export q03.json -o q03.html", "export q03.json -o phase-2.svg --phase 2"],
    lessons: ["lessons -o site", "lessons my-course -o site"],
}


def _epilog(examples: list[str]) -> str:
    # After \b, a paragraph's lines are left as they are.
    return "\n".join(["\b", "Examples:", *(f"  planscope {example}" for example in examples)])


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"planscope {__version__}")
        raise typer.Exit


def _planscope(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See and debug query plans. With no command, start the page."""


_app = typer.Typer(
    callback=_planscope,
    epilog=_epilog([_EXAMPLES[command][0] for command in (run, export, record)]),
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command, _examples in _EXAMPLES.items():
    _app.command(short_help=_command.__doc__, epilog=_epilog(_examples))(_command)


def main() -> None:
    arguments = sys.argv[1:]
    is_for_the_page = not arguments or arguments[0].startswith(
        ("--port", "--no-browser", "--data", "--table")
    )
    _app(["ui", *arguments] if is_for_the_page else arguments, prog_name="planscope")
