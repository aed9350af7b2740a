"""Everything that the viewer shows, as one JSON document. The viewer asks its host for nothing else."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import BaseModel, PlainSerializer

from planscope.analysis.blocked import Waits, waits_of
from planscope.analysis.compare import Comparison
from planscope.analysis.figures import NodeFigures, figures_by_node
from planscope.analysis.findings import Finding, findings_of
from planscope.analysis.folding import cheap_chains, subtree_parents, with_chains_folded
from planscope.analysis.memory import Peak, peak_of
from planscope.analysis.naming import name_of
from planscope.analysis.rule_changes import PlanLine, rule_changes
from planscope.analysis.sentences import phase_sentences
from planscope.analysis.times import Unattributed, unattributed
from planscope.capture.morselflow.preview import Preview
from planscope.recording.model import Recording
from planscope.recording.packing import SentPacked
from planscope.render.graphviz.dot import plan_dot
from planscope.render.graphviz.images import draw
from planscope.render.graphviz.layout import Layout, lay_out
from planscope.render.html.classes import Classes, classes_of
from planscope.render.html.guide import Guide
from planscope.render.html.waits import packed_waits


class Folding(BaseModel):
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


def view_of(recording: Recording, results: Sequence[Preview] = (), files: Mapping[str, str] = {}) -> View:
    """Lay out and analyse a recording for the viewer. Raises TooLargeError.

    `files` holds the whole text of the query's files, by the names in its nodes.
    """
    layout = lay_out(recording)
    findings = findings_of(recording)
    chains = cheap_chains(recording, {finding.node for finding in findings if finding.node})
    return View(
        recording=recording,
        layout=layout,
        folding=Folding(
            chains=chains,
            layout=lay_out(with_chains_folded(recording, chains)) if chains else None,
            parents=subtree_parents(recording),
        ),
        names={node.id: name_of(node) for node in recording.nodes},
        figures=figures_by_node(recording),
        sentences=phase_sentences(recording),
        waits=waits_of(recording),
        peak=peak_of(recording),
        unattributed=unattributed(recording),
        rule_changes=rule_changes(recording),
        findings=findings,
        dot=plan_dot(recording),
        svg=draw(recording, "svg").decode(),
        classes=classes_of(recording),
        results=list(results),
        files=dict(files),
    )
