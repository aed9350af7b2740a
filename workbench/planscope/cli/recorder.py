"""`planscope recorder`."""

from pathlib import Path
from typing import Annotated

import typer

from planscope.capture.portable import WHAT_IT_HOLDS
from planscope.capture.portable.bundle import recorder_file
from planscope.cli.exits import refusing_bad_input
from planscope.cli.outputs import check_target, for_a_shell, write_bytes


def recorder(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.pyz", help="The file to write.")],
) -> None:
    with refusing_bad_input():
        check_target(output, [".pyz"])
        write_bytes(recorder_file(), output)
    typer.echo(
        f"Copy {for_a_shell(output)} to the job's machine, and run it with the job's Python:\n\n"
        f"    python {for_a_shell(Path(output.name))} job.py -o runs\n\n"
        "It writes a journal into the folder, and sends nothing anywhere. Copy the folder back, and open it "
        f"with any command.\n{WHAT_IT_HOLDS}"
    )
