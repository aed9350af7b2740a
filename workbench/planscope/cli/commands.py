"""What the help says of each command. A command is the function of its name, in the module of its name."""

from typing import NamedTuple


class Command(NamedTuple):
    summary: str
    examples: list[str]


COMMANDS = {
    "ui": Command(
        "Start the page and print its URL.", ["ui tpch/q03", "ui q03.json", "ui --data exports --port 8000"]
    ),
    "run": Command(
        "Run a query, and print its result, its plan with metrics, and any findings.",
        ["run tpch/q03 --record q03.json", "run totals.sql --data exports -o totals.csv"],
    ),
    "record": Command(
        "Run a script unchanged, record each of its Polars or morselflow queries, and exit with its code.",
        ["record job.py -o runs --max-memory 4GB", "record job.py -o runs -- --day 2026-03-01"],
    ),
    "recorder": Command(
        "Write one file that records a job on a machine that has only Python and Polars.",
        ["recorder -o recorder.pyz"],
    ),
    "show": Command(
        "Print a saved run's plan with metrics, and any findings.", ["show q03.json", "show runs"]
    ),
    "plan": Command(
        "Print a query's plan without running it.", ["plan tpch/q03", "plan report.py -o plan.svg"]
    ),
    "check": Command(
        "Print what is wrong with a query or a recorded run, the costliest first.",
        ["check findings/join_explosion", "check report.py --fail-on all", "check runs --baseline accepted"],
    ),
    "fix": Command(
        "Print the edits that answer the findings, as a diff, or make them.",
        ["fix runs", "fix runs --write", "fix report.py --rule in-memory-fallback"],
    ),
    "diff": Command(
        "Compare two runs of a query or of a job, or the rows of two queries or result files.",
        [
            "diff before.json after.json",
            "diff runs",
            "diff runs@1 runs@3 --json",
            "diff findings/full_sort findings/full_sort_mended",
            "diff report.py --engines",
        ],
    ),
    "export": Command(
        "Write a saved recording as an offline page, a picture, or a trace for Perfetto.",
        ["export q03.json -o q03.html", "export q03.json -o phase-2.svg --phase 2"],
    ),
    "lessons": Command(
        "Run lessons, check their claims, and write them as a static site, with handouts and slides.",
        ["lessons -o site", "lessons my-course -o site"],
    ),
}
