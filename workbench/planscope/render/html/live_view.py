"""The view of a run that is still going on. Its plan is laid out once, and only the metrics change."""

from planscope.analysis.blocked import waits_of
from planscope.analysis.figures import figures_by_node
from planscope.analysis.memory import peak_of
from planscope.analysis.sentences import phase_sentences
from planscope.analysis.times import Unattributed
from planscope.debugging.live import Live
from planscope.recording.model import Outcome, Phase, Recording
from planscope.render.html.view import View

ABOUT_THE_END = "out-of-memory"
"""The rule that takes a draft of a running query for the last word of a killed one."""


def as_running(draft: View) -> View:
    """The view of a recording that a script is still writing. Nothing in it may speak of an end."""
    going_on = draft.recording.model_copy(update={"outcome": Outcome(status="ok")})
    return draft.model_copy(
        update={
            "recording": draft.recording.model_copy(
                update={"outcome": Outcome(status="incomplete"), "notes": []}
            ),
            "sentences": phase_sentences(going_on),
            "findings": [finding for finding in draft.findings if finding.rule != ABOUT_THE_END],
        }
    )


def updated_view(view: View, snapshot: Recording, live: Live) -> View:
    """The view with a later snapshot of its run.

    Its last phase is the current one or, between two phases, the one that is being chosen.
    """
    recording = snapshot.model_copy(update={"outcome": Outcome(status="incomplete")})
    # The sentences and the figures must not speak of an end.
    going_on = snapshot.model_copy(update={"outcome": Outcome(status="ok")})
    sentences = phase_sentences(going_on)
    states = {id: node.state for id, node in live.nodes.items() if node.state}
    phases = snapshot.phases
    if live.between_phases or not phases:
        recording.phases = [*phases, Phase(running=[], ports=live.ports, states=states)]
        sentences.append(
            "The nodes update their states, and do the work that this starts."
            if live.has_started
            else "No node has run yet. The query starts when the engine's kernels are compiled."
        )
    else:
        recording.phases = [*phases[:-1], phases[-1].model_copy(update={"states": states})]
    return view.model_copy(
        update={
            "recording": recording,
            "figures": figures_by_node(going_on.model_copy(update={"wall_ns": None})),
            "sentences": sentences,
            "waits": waits_of(recording),
            "peak": peak_of(recording),
            "unattributed": Unattributed(),
            "findings": [],
            "dot": "",
            "svg": "",
        }
    )
