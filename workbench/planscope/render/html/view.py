"""Everything that the viewer shows, as one JSON document. The viewer asks its host for nothing else."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import BaseModel, PlainSerializer

from planscope.analysis.alike import Fold, FoldedPlan, folded_plan
from planscope.analysis.blocked import Waits, waits_of
from planscope.analysis.compare import Comparison
from planscope.analysis.figures import Figures, NodeFigures, figures_by_node
from planscope.analysis.findings import Finding
from planscope.analysis.folding import cheap_chains, subtree_parents, with_chains_folded
from planscope.analysis.memory import Peak, peak_of
from planscope.analysis.naming import name_of
from planscope.analysis.outliers import Outliers, outliers_among
from planscope.analysis.rule_changes import PlanLine, rule_changes
from planscope.analysis.sentences import phase_sentences
from planscope.analysis.step_lines import StepLine, step_lines
from planscope.analysis.times import Unattributed, unattributed
from planscope.capture.morselflow.preview import Preview
from planscope.fixes import findings_with_fixes
from planscope.recording.model import Recording
from planscope.recording.packing import SentPacked
from planscope.render.graphviz.dot import plan_dot
from planscope.render.graphviz.images import draw
from planscope.render.graphviz.layout import Layout, lay_out
from planscope.render.html.classes import Classes, classes_of
from planscope.render.html.guide import Guide
from planscope.render.html.waits import packed_waits


class Folding(BaseModel):
    alike: list[Fold]
    """These are folded in both layouts."""
    outliers: dict[str, list[Outliers]]
    """By the node that is drawn for a fold."""
    chains: list[list[str]]
    layout: Layout | None
    """With the chains folded, if there are any."""
    parents: dict[str, str]


class View(BaseModel):
    recording: SentPacked
    layout: Layout
    folding: Folding
    names: dict[str, str]
    """What each node is called in a sentence."""
    figures: dict[str, NodeFigures]
    sentences: list[str]
    waits: Annotated[list[Waits], PlainSerializer(packed_waits)]
    """These two have an item for each phase."""
    peak: Peak | None
    unattributed: Unattributed
    rule_changes: list[list[PlanLine] | None]
    findings: list[Finding]
    steps: list[StepLine]
    dot: str
    svg: str
    classes: Classes
    guide: Guide | None = None
    results: list[Preview]
    files: dict[str, str]
    comparison: Comparison | None = None
    beside: "View | None" = None
    """The same query's run on the other engine.

    These four are not part of the recording, and are left out of a page that is passed on.
    """


def view_of(
    recording: Recording,
    results: Sequence[Preview] = (),
    files: Mapping[str, str] = {},
    *,
    unfold: bool = False,
) -> View:
    """Lay out and analyse a recording for the viewer. Raises TooLargeError.

    `files` holds the whole text of the query's files, by the names in its nodes.
    With `unfold`, each of several alike branches is drawn.
    """
    drawn = folded_plan(recording, unfold=unfold)
    layout = lay_out(drawn.plan)
    findings = findings_with_fixes(recording, files)
    dot = plan_dot(drawn, metrics=True)
    return View(
        recording=recording,
        layout=layout,
        folding=_folding(drawn, findings),
        names={node.id: name_of(node) for node in recording.nodes},
        figures=figures_by_node(recording),
        sentences=phase_sentences(recording),
        waits=waits_of(recording),
        peak=peak_of(recording),
        unattributed=unattributed(recording),
        rule_changes=rule_changes(recording),
        findings=findings,
        steps=step_lines(recording, findings),
        dot=dot,
        svg=draw(drawn, dot, "svg").decode(),
        classes=classes_of(recording),
        results=list(results),
        files=dict(files),
    )


def _folding(drawn: FoldedPlan, findings: Sequence[Finding]) -> Folding:
    recording = drawn.recording
    folds = {id: members for id, members in drawn.nodes.items() if len(members) > 1}
    kept = {finding.node for finding in findings if finding.node}
    kept.update(node.id for members in folds.values() for node in members)
    chains = cheap_chains(recording, kept)
    figures = Figures(recording)
    return Folding(
        alike=drawn.folds,
        outliers={id: outliers_among(members, recording, figures) for id, members in folds.items()},
        chains=chains,
        layout=lay_out(with_chains_folded(drawn.plan, chains)) if chains else None,
        parents=subtree_parents(recording),
    )
