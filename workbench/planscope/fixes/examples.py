"""Code for the mends that reach beyond one step, and so are never made as edits."""

from planscope.analysis.findings.finding import Finding
from planscope.analysis.findings.memory import is_inferring_types
from planscope.analysis.findings.plan import Plan
from planscope.fixes.catalog import cause_of
from planscope.fixes.site import Remedy
from planscope.recording.model import Node
from planscope.recording.operators import Sink

_REGROUP = """\
import pyarrow.parquet as pq

file = pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20)
with pq.ParquetWriter("regrouped.parquet", file.schema_arrow) as writer:
    for batch in file.iter_batches(50_000, use_threads=False):
        writer.write_batch(batch)"""


def example_for(plan: Plan, finding: Finding, node: Node | None) -> tuple[Remedy, str] | None:
    """For a finding about memory that no fixer answers."""
    cause = cause_of(plan, finding)
    if cause == "row-groups":
        return Remedy("Copy the file at `path` once, in a script of its own, and scan the copy."), _REGROUP
    if cause == "planning" and not any(
        is_inferring_types(plan, each) for each in plan.recording.outcome.suspects
    ):
        return Remedy("Cut the chain of steps every so often."), "lf = lf.collect().lazy()"
    is_result = node is not None and isinstance(node.op, Sink) and node.op.format == "memory"
    if is_result and (cause or finding.rule == "over-limit"):
        idea = "Write the result to a file in place of collect(), and scan that file where it is used."
        return Remedy(idea), 'lf.sink_parquet("result.parquet")'
    return None
