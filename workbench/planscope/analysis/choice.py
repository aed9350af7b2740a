"""Why a phase ran the blockers that it did, from the reason that the recording gives."""

from collections.abc import Mapping

from planscope.analysis.naming import in_words, paragraph
from planscope.recording.model import BlockerChoice, Phase

_REASONS: dict[BlockerChoice, str] = {
    "consumer-ready": "a consumer is ready for its rows, so its buffer can be emptied soonest",
    "more-outputs": "it has more outputs",
    "created-last": "none has more consumers ready or more outputs, and a tie goes to the node created last",
}


def choice_sentence(names_by_id: Mapping[str, str], phase: Phase) -> str | None:
    """A short paragraph, or None if the recording does not say which blockers could have run."""
    if not phase.running or phase.runnable is None or not phase.blockers:
        return None

    def names(ids: list[str]) -> str:
        return in_words([names_by_id[id] for id in ids])

    chosen = set(phase.blockers)
    passed_over = [id for id in phase.runnable if id not in chosen]
    picked = [id for id in phase.blockers if id in (phase.expensive or [])]
    cheap = [id for id in phase.blockers if id not in picked]
    if not passed_over and len(phase.blockers) == 1:
        sentences = [f"{names(phase.blockers)} was the only pipeline blocker that could run"]
    elif not passed_over:
        sentences = ["all the pipeline blockers that could run were picked"]
        if len(picked) > 1:
            sentences.append("sinks keep their rows to the end anyway, so they need not take turns")
        elif phase.expensive is not None:
            sentences.append("only those that fill large buffers have to take turns")
    elif len(picked) == 1 and phase.choice:
        sentences = [
            "blockers that fill large buffers take turns",
            f"{names(picked)} was picked over {names(passed_over)}, because {_REASONS[phase.choice]}",
        ]
        if cheap:
            sentences.append(
                f"{names(cheap)} {'runs' if len(cheap) == 1 else 'run'} too, as cheap blockers always do"
            )
    else:
        sentences = [f"{names(passed_over)} could have run too", "the recording does not say why not"]
    return paragraph(sentences)
