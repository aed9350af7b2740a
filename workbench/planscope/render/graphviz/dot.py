"""A recording as DOT: the plan, with its figures if they are wanted, and with one phase's states or none."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

import graphviz

from morselflow.dot import FILLS, fill_of, plain_label, plan_digraph
from morselflow.style import Style
from planscope.analysis.activities import shown_states
from planscope.analysis.alike import FoldedPlan, ended_in
from planscope.analysis.bounds import lower_bounds_remark
from planscope.analysis.figures import Figures, rows_text
from planscope.analysis.outliers import outliers_among
from planscope.analysis.sentences import phase_sentence
from planscope.analysis.times import unattributed
from planscope.analysis.units import duration
from planscope.recording.model import Node, Pipe
from planscope.render.folds import detail_of, known_sum, outlier_lines, title_of
from planscope.render.graphviz.labels import as_markup, label_with_figures

_LIT = "#1d63d8"
_ALARM = "#c81e1e"
_THICKEST = 6
_CAPTION_WIDTH = 90
_ARROWS = {"ready": "normal", "blocked": "box", "done": "odot"}
_PORT_KEY = "At a pipe's end: ▲ ready   ■ blocked   ○ done.   Blue: runs in this phase."
_FIGURES_KEY = "For the whole run: each node's busy time, summed over threads, and its share."
_FOLD_KEY = "A box marked \N{MULTIPLICATION SIGN} stands for that many alike nodes."
_STYLES = "   ".join(f'<FONT COLOR="{fill}">●</FONT> {style.value}' for style, fill in FILLS.items())


def plan_dot(drawn: FoldedPlan, *, metrics: bool, phase: int | None = None) -> str:
    """`phase` is the index of the entry whose states are to be drawn."""
    return _Picture(drawn, metrics, phase).source()


class _Picture:
    def __init__(self, drawn: FoldedPlan, metrics: bool, phase: int | None) -> None:
        self._drawn = drawn
        self._recording = recording = drawn.recording
        self._figures = Figures(recording) if metrics else None
        self._index = phase
        self._phase = None if phase is None else recording.phases[phase]
        self._states = shown_states(self._phase) if self._phase else {}
        self._running = set(self._phase.running if self._phase else ())
        # Ids in a loaded file are anyone's text, and DOT gives meaning to colons and brackets in a name.
        self._names = {
            id: id if id.isascii() and id.isalnum() else f"node_{index}"
            for index, id in enumerate(drawn.nodes)
        }
        self._rows = {id: known_sum(pipe.rows for pipe in pipes) for id, pipes in drawn.pipes.items()}
        self._most_rows = max(filter(None, self._rows.values()), default=1)

    def source(self) -> str:
        caption = list(self._caption())
        graph = plan_digraph([], [], legend=not caption)
        if caption:
            graph.attr(label=f"<{'<BR/>'.join(['  ', *caption, _STYLES])}>", fontsize="11")
        for members in self._drawn.nodes.values():
            self._add_node(graph, members)
        place = {id: index for index, id in enumerate(self._drawn.nodes)}
        for pipe in sorted(self._drawn.plan.pipes, key=lambda pipe: (place[pipe.receiver], pipe.recv_port)):
            self._add_pipe(graph, self._drawn.pipes[pipe.id])
        dot: str = graph.source
        return dot

    def _add_node(self, graph: graphviz.Digraph, members: list[Node]) -> None:
        first = members[0]
        look = fill_of(Style(first.style))
        lines = [*self._state_lines(members), *detail_of(members)]
        if len(members) > 1:
            look["shape"] = "box3d"
        if self._figures:
            outliers = outliers_among(members, self._recording, self._figures)
            remarks = list(outlier_lines(members, outliers))
            if first.id in ended_in(self._recording.outcome):
                remarks.append(self._ending())
                look["color"] = _ALARM
            figures = self._figures.of([node.id for node in members])
            label = label_with_figures(title_of(members), lines, figures, remarks)
        else:
            label = plain_label([title_of(members), *lines])
        if any(node.id in self._running for node in members):
            look |= {"color": _LIT, "penwidth": "3"}
        graph.node(self._names[first.id], label=label, **look)

    def _ending(self) -> str:
        outcome = self._recording.outcome
        if outcome.inferred:
            return "suspected of filling memory (inferred)"
        return "last seen at work" if (outcome.node or outcome.updating) is None else "the run ended here"

    def _state_lines(self, members: list[Node]) -> Iterator[str]:
        if self._phase is None:
            return
        if states := [self._states[node.id] for node in members if node.id in self._states]:
            yield f"({_tally(states, len(members))})"
        running = sum(node.id in self._running for node in members)
        if 0 < running < len(members):
            yield f"(running: {running:,} of {len(members):,})"

    def _add_pipe(self, graph: graphviz.Digraph, members: list[Pipe]) -> None:
        first, lines = members[0], []
        look: dict[str, str] = {}
        if self._phase:
            ports = [self._phase.ports[pipe.id] for pipe in members]
            sent, received = [each.send for each in ports], [each.recv for each in ports]
            lines += [f"recv: {_tally(received, len(ports))}", f"send: {_tally(sent, len(ports))}"]
            # At the tail, "inv" is the triangle that points along the pipe.
            look |= {"dir": "both", "arrowtail": _arrows(sent).replace("normal", "inv")}
            look["arrowhead"] = _arrows(received)
            if any(
                each.send == each.recv == "ready" and {pipe.sender, pipe.receiver} <= self._running
                for pipe, each in zip(members, ports, strict=True)
            ):
                look |= {"color": _LIT, "penwidth": "2"}
        if self._figures and (rows := self._rows[first.id]) is not None:
            noun = "row" if rows == 1 else "rows"
            in_all = " in all" if self._phase or len(members) > 1 else ""
            lines.append(f"{rows_text(self._recording, rows)} {noun}{in_all}")
            if not self._phase:
                width = 1 + (_THICKEST - 1) * math.sqrt(max(rows, 0) / self._most_rows)
                look |= {"penwidth": f"{width:.1f}", "arrowsize": "0.6", "color": "#6b7280"}
        if lines:
            label = "".join(f"  {line}\\l" for line in lines)
            look |= {"label": label, "fontname": "Helvetica", "fontsize": "11"}
        graph.edge(self._names[first.sender], self._names[first.receiver], **look)

    def _caption(self) -> Iterator[str]:
        """Its lines, as markup. A bare plan has none, and gets the legend that the engine writes."""
        sentences: list[str | None] = []
        if self._phase and self._index is not None:
            title = f"Phase {self._index + 1}" if self._phase.running else "End"
            yield f"<B>{title}{' (inferred)' if self._phase.inferred else ''}</B>"
            sentences += [phase_sentence(self._recording, self._phase), _PORT_KEY]
        if self._figures:
            yield f"<B>{as_markup(self._heading())}</B>"
            sentences += self._about_the_figures(self._figures)
        if self._drawn.folds and sentences:
            sentences.append(f"{_FOLD_KEY} Times and rows are their sums." if self._figures else _FOLD_KEY)
        for sentence in filter(None, sentences):
            yield from map(as_markup, textwrap.wrap(sentence, _CAPTION_WIDTH))

    def _heading(self) -> str:
        recording = self._recording
        engine = f"{recording.engine.name} {recording.engine.version or ''}".rstrip()
        if library := recording.engine.adapted_from:
            engine += f", for a query of {library}"
        time = None if recording.wall_ns is None else duration(recording.wall_ns)
        return " · ".join(filter(None, (recording.name, engine, time))) or "Plan"

    def _about_the_figures(self, figures: Figures) -> Iterator[str | None]:
        shown = [figures.of([node.id for node in members]) for members in self._drawn.nodes.values()]
        if any(each.time for each in shown):
            yield _FIGURES_KEY
        if rest := unattributed(self._recording).run_ns:
            yield f"The shares leave room for {duration(rest)} that is in no node's time."
        signs = {text[0] for each in shown for text in (each.time, each.memory) if text}
        meanings = {"≥": "≥ marks a lower bound.", "≈": "≈ marks memory inferred from the process's growth."}
        yield " ".join(meaning for sign, meaning in meanings.items() if sign in signs)
        yield lower_bounds_remark(self._recording)


def _tally(states: Iterable[str], members: int) -> str:
    """Such as "517 done, 3 ready". A state that all members have needs no count."""
    counts = Counter(states).most_common()
    return ", ".join(state if count == members else f"{count:,} {state}" for state, count in counts)


def _arrows(states: Iterable[str]) -> str:
    """Graphviz draws the shapes one behind the other: one for each state that occurs."""
    return "".join(_ARROWS[state] for state in sorted(set(states)))
