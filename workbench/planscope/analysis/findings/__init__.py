"""Findings: what is wrong with a run, what it cost, and what to try.

A rule is a function in `rules/`, in a file of its name, and is listed once, below.
"""

from collections.abc import Callable, Iterator

from planscope.analysis.findings.finding import Fault, Finding
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rules.cross_join import cross_join
from planscope.analysis.findings.rules.filter_not_pushed import filter_not_pushed
from planscope.analysis.findings.rules.full_sort import full_sort
from planscope.analysis.findings.rules.in_memory_fallback import in_memory_fallback
from planscope.analysis.findings.rules.join_explosion import join_explosion
from planscope.analysis.findings.rules.large_build_side import large_build_side
from planscope.analysis.findings.rules.large_join_sample import large_join_sample
from planscope.analysis.findings.rules.multiplexer_backlog import multiplexer_backlog
from planscope.analysis.findings.rules.out_of_memory import out_of_memory
from planscope.analysis.findings.rules.over_limit import over_limit
from planscope.analysis.findings.rules.python_udf import python_udf
from planscope.analysis.findings.rules.repeated_scan import repeated_scan
from planscope.analysis.findings.rules.serial_bottleneck import serial_bottleneck
from planscope.analysis.findings.rules.spill import spill
from planscope.analysis.findings.rules.tiny_morsels import tiny_morsels
from planscope.analysis.findings.rules.unpruned_scan import unpruned_scan
from planscope.recording.model import Recording

__all__ = ["NEED_A_RUN", "RULE_NAMES", "Finding", "findings_of"]

Rule = Callable[[Plan], Iterator[Fault]]

# Findings of equal or unknown cost keep this order.
_RULES: tuple[Rule, ...] = (
    join_explosion,
    cross_join,
    python_udf,
    in_memory_fallback,
    filter_not_pushed,
    large_build_side,
    large_join_sample,
    full_sort,
    multiplexer_backlog,
    over_limit,
    spill,
    repeated_scan,
    unpruned_scan,
    tiny_morsels,
    serial_bottleneck,
    out_of_memory,
)


def _name(rule: Rule) -> str:
    return rule.__name__.replace("_", "-")


RULE_NAMES = tuple(map(_name, _RULES))
NEED_A_RUN = tuple(
    map(
        _name,
        (
            join_explosion,
            large_build_side,
            large_join_sample,
            multiplexer_backlog,
            over_limit,
            spill,
            serial_bottleneck,
            out_of_memory,
        ),
    )
)
"""The rules that cannot fire on a plan alone."""


def findings_of(recording: Recording) -> list[Finding]:
    """The costliest first. But if a node ran out of memory, its findings lead."""
    plan = Plan(recording)
    findings = [fault.found_by(_name(rule)) for rule in _RULES for fault in rule(plan)]
    for finding in findings:
        finding.source = finding.source or recording.source  # An engine may know only the query's own line.
        if plan.was_not_reached(plan.nodes[finding.node]):
            finding.cost_ns = None
    filling = {finding.node for finding in findings if finding.rule == _name(out_of_memory)}

    def rank(finding: Finding) -> tuple[bool, bool, int]:
        return finding.rule != _name(out_of_memory), finding.node not in filling, -(finding.cost_ns or 0)

    return sorted(findings, key=rank)
