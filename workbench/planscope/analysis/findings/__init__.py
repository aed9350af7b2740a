"""Findings: what is wrong with a run, what it cost, and what to try.

A rule is a function in `rules/`, in a file of its name, and is listed once, below.
"""

from planscope.analysis.findings.finding import Diagnostic, Finding
from planscope.analysis.findings.ignoring import is_ignored
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import Need, Rule
from planscope.analysis.findings.rules.arbitrary_row import arbitrary_row
from planscope.analysis.findings.rules.cross_join import cross_join
from planscope.analysis.findings.rules.filter_drops_nulls import filter_drops_nulls
from planscope.analysis.findings.rules.filter_not_pushed import filter_not_pushed
from planscope.analysis.findings.rules.full_sort import full_sort
from planscope.analysis.findings.rules.in_memory_fallback import in_memory_fallback
from planscope.analysis.findings.rules.join_drops_rows import join_drops_rows
from planscope.analysis.findings.rules.join_explosion import join_explosion
from planscope.analysis.findings.rules.join_repeats_rows import join_repeats_rows
from planscope.analysis.findings.rules.large_build_side import large_build_side
from planscope.analysis.findings.rules.large_join_sample import large_join_sample
from planscope.analysis.findings.rules.multiplexer_backlog import multiplexer_backlog
from planscope.analysis.findings.rules.nulls_made import nulls_made
from planscope.analysis.findings.rules.out_of_memory import out_of_memory
from planscope.analysis.findings.rules.over_limit import over_limit
from planscope.analysis.findings.rules.python_udf import python_udf
from planscope.analysis.findings.rules.repeated_scan import repeated_scan
from planscope.analysis.findings.rules.serial_bottleneck import serial_bottleneck
from planscope.analysis.findings.rules.spill import spill
from planscope.analysis.findings.rules.tiny_morsels import tiny_morsels
from planscope.analysis.findings.rules.unpruned_scan import unpruned_scan
from planscope.analysis.naming import capitalized
from planscope.recording.model import Recording

__all__ = [
    "RESULT_RULES",
    "RULE_NAMES",
    "VARYING_RULES",
    "Finding",
    "findings_of",
    "ignored_findings",
    "rank_of",
    "unchecked_rules",
]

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
    join_repeats_rows,
    join_drops_rows,
    nulls_made,
    filter_drops_nulls,
    arbitrary_row,
)
RULE_NAMES = tuple(rule.name for rule in _RULES)
RESULT_RULES = frozenset(rule.name for rule in _RULES if rule.on_results)
VARYING_RULES = frozenset(rule.name for rule in _RULES if rule.varies)


def findings_of(recording: Recording) -> list[Finding]:
    """Those on wrong results and then the costliest, without those that a comment accepts.

    But if a node ran out of memory, its findings lead, after any join that multiplied the rows it was given.
    """
    return [finding for finding in _all_findings(recording) if not is_ignored(finding, recording)]


def ignored_findings(recording: Recording) -> list[Finding]:
    """Those that a comment accepts."""
    findings = _all_findings(recording) if recording.ignores else []
    return [finding for finding in findings if is_ignored(finding, recording)]


def _all_findings(recording: Recording) -> list[Finding]:
    plan = Plan(recording)
    rules = [rule for rule in _RULES if not rule.unmet_needs(recording)]
    findings = [_finding(plan, rule, diagnostic) for rule in rules for diagnostic in rule.check(plan)]
    filling = {finding.node for finding in findings if finding.rule == out_of_memory.name}

    def rank(finding: Finding) -> tuple[bool, bool, bool, bool, int]:
        is_root_cause = finding.rule == join_explosion.name and not filling.isdisjoint(finding.burdens)
        is_blame = finding.rule == out_of_memory.name
        return not is_root_cause, not is_blame, finding.node not in filling, *rank_of(finding)

    return sorted(findings, key=rank)


def rank_of(finding: Finding) -> tuple[bool, int]:
    """A key to sort by: whether it is only about speed, and then its cost."""
    return finding.rule not in RESULT_RULES, -(finding.cost_ns or 0)


def unchecked_rules(recording: Recording) -> dict[str, list[Need]]:
    """The rules that cannot be checked on this recording, and what it lacks for each."""
    return {rule.name: unmet for rule in _RULES if (unmet := rule.unmet_needs(recording))}


def _finding(plan: Plan, rule: Rule, diagnostic: Diagnostic) -> Finding:
    node = diagnostic.node
    others = {each.id: each for each in diagnostic.affected if each is not node}
    cost = None
    if node and diagnostic.costs_time and node.metrics.busy_ns is not None and not plan.was_not_reached(node):
        cost = node.metrics.busy_ns + sum(each.metrics.busy_ns or 0 for each in others.values())
    source = (node and node.source) or plan.recording.source  # An engine may know only the query's own line.
    if diagnostic.step and diagnostic.step.source:
        source = diagnostic.step.source
    return Finding(
        rule=rule.name,
        node=node.id if node else None,
        source=source,
        title=capitalized(diagnostic.title),
        evidence=diagnostic.evidence,
        advice=diagnostic.advice,
        cost_ns=cost,
        burdens=list(others),
        step=diagnostic.step.id if diagnostic.step else None,
    )
