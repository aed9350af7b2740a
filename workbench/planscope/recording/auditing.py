"""Putting the result of an audit into the recording of the same query."""

from planscope.recording.audits import Audit
from planscope.recording.model import Recording
from planscope.recording.part import Part
from planscope.recording.sources import Step


class AuditResult(Part):
    """As the audit gives it. Its steps have no places."""

    audit: Audit | None
    """None if the query could not be audited. The notes then say why."""
    steps: list[Step]
    notes: list[str]


def add_audit(recording: Recording, result: AuditResult) -> None:
    """Steps that the recording lacks, since their calls were not traced, come before its own."""
    audited = {step.id: step for step in result.steps}
    if any(audited.get(step.id, step).method != step.method for step in recording.steps):
        recording.notes.append("The query was not audited: its steps are not those of the recording.")
        return
    recording.audit = result.audit
    recording.notes += result.notes
    if result.audit is None:
        return
    known = {step.id for step in recording.steps}
    steps = {step.id: step for step in result.steps if step.id not in known}
    for step in steps.values():
        step.inputs = [id for id in step.inputs if id not in known]
    for step in recording.steps:
        if counted := audited.get(step.id):
            inputs = [*step.inputs, *(id for id in counted.inputs if id not in known)]
            steps[step.id] = counted.model_copy(update={"inputs": inputs, "source": step.source})
        else:
            steps[step.id] = _as_its_input(step, steps)
    recording.steps = list(steps.values())
    joins = (join for step in recording.steps for join in step.joins)
    if any(side.samples for join in joins for side in (join.left, join.right)):
        recording.holds_data = True


def _as_its_input(step: Step, earlier: dict[str, Step]) -> Step:
    """A step with no operation of its own, such as a sink, passes its rows on."""
    rows = earlier[step.inputs[0]].rows if len(step.inputs) == 1 else None
    return step.model_copy(update={"rows": rows})
