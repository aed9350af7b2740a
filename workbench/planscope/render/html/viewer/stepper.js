// Moving between the overview, the phases and the state updates, and the sentence about the step.

import { iconButton, playButton } from "./controls.js";
import { fill, html } from "./dom.js";
import { plural } from "./format.js";
import { headline } from "./overview/headline.js";
import { phaseBar } from "./overview/phase-bar.js";
import { firstStep, OVERVIEW } from "./overview/step.js";
import { sentenceBox } from "./sentence.js";
import { keepClicking } from "./teaching/clicker.js";
import { updateSentence } from "./updates.js";

const PLAY_MILLISECONDS = 1500;

/** `keyboard` is the element whose key presses step. `tools` go at the end of the row. */
export function stepper(run, store, keyboard, tools) {
  if (run.phases.length === 0) {
    const reason =
      run.recording.outcome.status === "not-run" ? "This plan has not been run." : "No phase was recorded.";
    return html("p", { class: "stepper quiet" }, reason);
  }
  const last = run.phases.length - 1;
  const goTo = (index) => store.set({ phase: index, update: null, playing: false });
  const step = (direction) => store.set({ ...neighbour(run, store.state, direction), playing: false });
  const moves = {
    Home: () => goTo(0),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    End: () => goTo(last),
    // The overview's lists take the inspector's place, so nothing stays selected.
    o: () => store.set({ phase: OVERVIEW, update: null, playing: false, selected: null, alike: null, pipe: null }),
  };
  keyboard.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (modified || event.target.matches("input:not([type=checkbox]), textarea, select, .logical") || !Object.hasOwn(moves, event.key)) return;
    event.preventDefault();
    moves[event.key]();
  });
  keepClicking(keyboard, store, step);

  const backwards = [
    iconButton("First phase", "first", moves.Home),
    iconButton("Previous phase", "previous", moves.ArrowLeft),
  ];
  const forwards = [
    iconButton("Next phase", "next", moves.ArrowRight),
    iconButton("Last phase", "last", moves.End),
  ];
  const overview = html("button", { class: "toggle", title: "The whole run (o)", onclick: moves.o }, "Overview");
  const position = html("b", { class: "position" });
  const { sentence, box } = sentenceBox(run);
  sentence.ariaLive = "polite";

  store.watch(["phase", "update", "fine"], (state) => {
    const { phase, update } = state;
    overview.ariaPressed = phase === OVERVIEW;
    position.textContent = positionText(run, state);
    // A button that was truly disabled would drop the focus, and the arrow keys with it.
    for (const button of backwards) button.ariaDisabled = neighbour(run, state, -1) === null;
    for (const button of forwards) button.ariaDisabled = neighbour(run, state, 1) === null;
    box.classList.toggle("brief", phase === OVERVIEW);
    fill(sentence, words(run, phase, update));
  });

  const controls = html(
    "div",
    { class: "controls" },
    overview,
    backwards,
    forwards,
    play(run, store),
    html("div", { class: "course" }, position, phaseBar(run, store, goTo)),
    fineButton(run, store),
    tools,
  );
  return html("section", { class: "stepper phases", "aria-label": "Phases" }, controls, box);
}

function positionText(run, { phase, update }) {
  if (phase === OVERVIEW) return plural(run.phaseCount, "phase");
  if (update !== null) return `Update ${update + 1} of ${run.phases[phase].updates.length}`;
  return run.isEnd(phase) ? "End" : `${run.phaseName(phase)} of ${run.phaseCount}`;
}

function words(run, phase, update) {
  if (phase === OVERVIEW) return headline(run);
  const badge = (text) => html("span", { class: "badge" }, text);
  if (update === null) return [run.phases[phase].inferred && badge("Inferred"), run.view.sentences[phase]];
  return [badge(run.isEnd(phase) ? "Before the end" : `Before phase ${phase + 1}`), updateSentence(run, phase, update)];
}

/** The next or the previous step, or null. In the finer steps, a phase comes after the calls that led to it. */
function neighbour(run, { phase, update, fine }, direction) {
  const calls = (index) => (fine ? (run.phases[index]?.updates?.length ?? 0) : 0);
  const place = (update ?? calls(phase)) + direction;
  if (place >= 0 && place <= calls(phase)) return { phase, update: place < calls(phase) ? place : null };
  const next = phase + direction;
  if (next < firstStep(run.view) || next >= run.phases.length) return null;
  return { phase: next, update: direction > 0 && calls(next) > 0 ? 0 : null };
}

function fineButton(run, store) {
  const onclick = () => {
    const { fine } = store.state;
    const phase = fine ? store.state.phase : Math.max(0, store.state.phase);
    store.set({ fine: !fine, phase, update: !fine && run.phases[phase].updates?.length > 0 ? 0 : null });
  };
  const recorded = run.phases.some(({ updates }) => updates !== null);
  const title = recorded
    ? "Step through each update_state call before a phase"
    : "This recording holds no state updates";
  const disabled = recorded ? null : "";
  const button = html("button", { class: "fine toggle", title, onclick, disabled }, "Updates");
  store.watch(["fine"], ({ fine }) => (button.ariaPressed = fine));
  return button;
}

function play(run, store) {
  const atEnd = () => neighbour(run, store.state, 1) === null;
  const toggle = () => {
    const { playing } = store.state;
    store.set({ playing: !playing, ...(!playing && atEnd() && { phase: 0 }) });
  };
  const advance = () => {
    store.set({ ...neighbour(run, store.state, 1) });
    store.set({ playing: !atEnd() });
  };
  const period = () => PLAY_MILLISECONDS;
  return playButton(["Play", "Pause"], store, "playing", { toggle, advance, period });
}
