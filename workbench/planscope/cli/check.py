"""`planscope check`."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from planscope.analysis.findings import RULE_NAMES, unchecked_rules
from planscope.analysis.jobs.gate import Limits
from planscope.analysis.jobs.summary import JobQuery, examined
from planscope.cli.arguments import (
    AuditOption,
    DataOption,
    LogOption,
    MemoryLimitOption,
    MorselRowsOption,
    ScaleOption,
    TableOption,
    ThreadsOption,
    job_for,
    rules_in,
    tables_given,
)
from planscope.cli.baseline import baseline_given, check_usable, regressions_since, share_in, show_regressions
from planscope.cli.check_output import Found, findings_in, notes_on, print_findings, print_json, with_fixes
from planscope.cli.exits import QUERY_FAILED, fail, refusing_bad_input, stop_if_failed
from planscope.cli.progress import showing
from planscope.cli.recordings import RECORDINGS_HELP, names_a_folder, run_given
from planscope.cli.show import print_steps
from planscope.queries.job import Job, Options
from planscope.queries.query_file import SUFFIXES, in_gallery
from planscope.recording.model import Metrics, Outcome, Recording
from planscope.recording.quantities import Quantities
from planscope.recording.runs import Run, SavedQuery
from plantext import printable


def check(
    subjects: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY|RECORDINGS...",
            help=f"A .py or .sql file, a gallery name or Polars' DOT file. Or: {RECORDINGS_HELP}",
        ),
    ],
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RULE,...", help=f"Exit with 1 if one of these fires: {', '.join(RULE_NAMES)}, or all."
        ),
    ] = None,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="RECORDINGS",
            help="Exit with 1 on what is new or worse than in this recording or folder. It may be repeated.",
        ),
    ] = None,
    max_rows_growth: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help=f"With --baseline, for any node.  [default: {Limits().rows:.0%}]"),
    ] = None,
    max_memory_growth: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE", help=f"With --baseline, for the peak.  [default: {Limits().memory:.0%}]"
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as a JSON array.")] = False,
    no_run: Annotated[bool, typer.Option("--no-run", help="Judge the plan alone.")] = False,
    audit: AuditOption = False,
    log: LogOption = None,
    table: TableOption = None,
    data: DataOption = None,
    scale: ScaleOption = None,
    threads: ThreadsOption = None,
    morsel_rows: MorselRowsOption = None,
    memory_limit: MemoryLimitOption = None,
) -> None:
    failing_rules = rules_in(fail_on or [], "--fail-on", takes_all=True)
    limits = _limits(max_rows_growth, max_memory_growth, has_baseline=bool(baseline), no_run=no_run)
    settings = {
        "--threads": threads,
        "--morsel-rows": morsel_rows,
        "--memory-limit": memory_limit,
        "--audit": audit or None,
    }
    queries = [subject for subject in subjects if not _is_recording(subject)]
    if not queries:
        _refuse(
            {**settings, "--scale": scale, "--table": table or None, "--data": data},
            f"{printable(subjects[0])} is a recording",
        )
    elif log:
        fail(f"--log goes with Polars' DOT file, and {printable(queries[0])} is a query.")
    elif no_run:
        _refuse(settings, "--no-run runs nothing")

    with refusing_bad_input():
        accepted = baseline_given(baseline, subjects) if baseline else None
        if accepted:
            check_usable(accepted)
        saved = [subject for subject in subjects if subject not in queries]
        given = run_given(saved, log) if saved else None
        if queries:
            tables = tables_given(table, data)
            options = Options(
                threads=threads,
                morsel_rows=morsel_rows,
                memory_limit=memory_limit,
                scale=scale,
                audit=audit,
                tables=tables,
            )
            jobs = {query: job_for(query, options) for query in queries}
            fresh = [SavedQuery(Path(name), _recorded(job, no_run, as_json)) for name, job in jobs.items()]
            given = Run((*(given.queries if given else ()), *fresh), is_whole=False)
    assert given
    run = examined(_plans_alone(given) if no_run else given)
    _refuse_what_cannot_fail(run, failing_rules)

    is_one_query = len(subjects) == 1 and not names_a_folder(subjects[0])
    notes: list[str] = []
    found: Sequence[Found]
    if accepted:
        usual = examined(_plans_alone(accepted) if no_run else accepted)
        found, notes = regressions_since(usual, run, limits, failing_rules)
        fired = list(dict.fromkeys(finding.rule for finding, _ in found))
    else:
        found = findings_in(run)
        fired = [rule for rule in RULE_NAMES if rule in failing_rules & {each.rule for each, _ in found}]
    found = with_fixes(found, run)
    if as_json:
        print_json(found, with_files=not is_one_query)
    elif accepted:
        show_regressions(found, run, limits)
    else:
        if is_one_query and run.queries[0].recording.audit:
            print_steps(run.queries[0].recording)
            typer.echo()
        print_findings(found, run, is_one_query=is_one_query)
    has_said = bool(accepted) or (is_one_query and not as_json)
    for note in (*map(printable, notes), *notes_on(run, failing_rules, has_said_how_it_ended=has_said)):
        typer.echo(f"\n{note}", err=True)
    if fired:
        typer.echo(f"\nCheck failed: {', '.join(fired)}.", err=True)
        raise typer.Exit(QUERY_FAILED)


def _recorded(job: Job, no_run: bool, as_json: bool) -> Recording:
    # What the query's file prints must not get into the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout), showing(job.progress):
        recording = job.plan() if no_run else job.run()
    stop_if_failed(recording)
    return recording


def _limits(rows: str | None, memory: str | None, *, has_baseline: bool, no_run: bool) -> Limits:
    shares = {}
    for name, text in (("rows", rows), ("memory", memory)):
        if text is None:
            continue
        option = f"--max-{name}-growth"
        if not has_baseline:
            fail(f"{option} goes with --baseline.")
        if no_run:
            fail(f"{option} needs the metrics of a run, and --no-run judges the plan alone.")
        shares[name] = share_in(text, option)
    return Limits(**shares)


def _refuse_what_cannot_fail(run: Run[JobQuery], failing_rules: set[str]) -> None:
    if failing_rules and all(
        query.status == "not-run" and failing_rules <= unchecked_rules(query.recording).keys()
        for query in run.queries
    ):
        fail(
            f"--fail-on {','.join(sorted(failing_rules))} could never fail here: "
            "that needs the metrics of a run."
        )
    if failing_rules and all(
        unchecked_rules(query.recording).get(rule) == ["audit"]
        for query in run.queries
        for rule in failing_rules
    ):
        fail(
            f"--fail-on {','.join(sorted(failing_rules))} could never fail here: that needs a run with "
            "--audit."
        )


def _is_recording(given: str) -> bool:
    path = Path(given)
    if in_gallery(given) or path.suffix.lower() in SUFFIXES:
        return False
    return path.suffix.lower() in (".json", ".dot", ".gv") or path.exists() or names_a_folder(path)


def _refuse(options: Mapping[str, object], because: str) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        fail(f"{given[0]} is a setting for a run, and {because}.")


def _plans_alone(run: Run[SavedQuery]) -> Run[SavedQuery]:
    plans = (
        each if each.status == "not-run" else SavedQuery(each.file, _plan_alone(each.recording))
        for each in run.queries
    )
    return Run(tuple(plans), is_whole=False)


def _plan_alone(recording: Recording) -> Recording:
    """The recording without anything that only its run could tell."""
    unrun = {
        "metrics": Metrics(),
        "quantities": Quantities(),
        "warnings": [],
        "facts": {},
        "inferred_facts": [],
        "functions": [],
    }
    return Recording(
        engine=recording.engine,
        outcome=Outcome(status="not-run"),
        name=recording.name,
        source=recording.source,
        code=recording.code,
        file_digests=recording.file_digests,
        ignores=recording.ignores,
        steps=recording.steps,
        generated_names=recording.generated_names,
        nodes=[node.model_copy(update=unrun) for node in recording.nodes],
        pipes=[pipe.model_copy(update={"rows": None, "morsels": None}) for pipe in recording.pipes],
    )
