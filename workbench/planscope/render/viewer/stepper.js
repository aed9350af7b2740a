// Moving between phases by button, slider, key or timer, and the sentence about the phase shown.

import { fill, html, iconButton } from "./dom.js";

const PLAY_MILLISECONDS = 1500;

const ICONS = {
  first: "M4 3.5v9M12 3.5 7.5 8l4.5 4.5",
  previous: "M10 3.5 5.5 8l4.5 4.5",
  next: "M6 3.5 10.5 8 6 12.5",
  last: "M12 3.5v9M4 3.5 8.5 8 4 12.5",
};

/** `keyboard` is the element whose key presses step. */
export function stepper(run, store, keyboard) {
  if (run.phases.length === 0) {
    const reason =
      run.recording.outcome.status === "not-run" ? "This plan has not been run." : "No phase was recorded.";
    return html("p", { class: "stepper quiet" }, reason);
  }
  const last = run.phases.length - 1;
  const goTo = (index) => store.set({ phase: Math.max(0, Math.min(last, index)), playing: false });
  const moves = {
    Home: () => goTo(0),
    ArrowLeft: () => goTo(store.state.phase - 1),
    ArrowRight: () => goTo(store.state.phase + 1),
    End: () => goTo(last),
  };
  keyboard.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (modified || !Object.hasOwn(moves, event.key)) return;
    event.preventDefault();
    moves[event.key]();
  });

  const backwards = [
    iconButton("First phase", ICONS.first, moves.Home),
    iconButton("Previous phase", ICONS.previous, moves.ArrowLeft),
  ];
  const forwards = [
    iconButton("Next phase", ICONS.next, moves.ArrowRight),
    iconButton("Last phase", ICONS.last, moves.End),
  ];
  const slider = html("input", {
    type: "range",
    min: 0,
    max: last,
    "aria-label": "Phase",
    oninput: () => goTo(slider.valueAsNumber),
  });
  const position = html("b", { class: "position" });
  const sentence = html("p", { class: "sentence", "aria-live": "polite" });

  store.watch(["phase"], ({ phase }) => {
    position.textContent = run.isEnd(phase) ? "End" : `${run.phaseName(phase)} of ${run.phaseCount}`;
    slider.value = phase;
    slider.ariaValueText = position.textContent;
    // A button that was truly disabled would drop the focus, and the arrow keys with it.
    for (const button of backwards) button.ariaDisabled = phase === 0;
    for (const button of forwards) button.ariaDisabled = phase === last;
    const doubt = run.phases[phase].inferred && html("span", { class: "badge" }, "Inferred");
    fill(sentence, doubt, run.view.sentences[phase]);
  });

  const controls = html(
    "div",
    { class: "controls" },
    backwards,
    forwards,
    playButton(store, last),
    position,
    slider,
  );
  return html("section", { class: "stepper", "aria-label": "Phases" }, controls, sentence);
}

function playButton(store, last) {
  const toggle = () => {
    const { playing, phase } = store.state;
    store.set({ playing: !playing, phase: !playing && phase === last ? 0 : phase });
  };
  const advance = () => {
    const phase = Math.min(last, store.state.phase + 1);
    store.set({ phase, playing: phase < last && button.isConnected });
  };
  const button = html("button", { class: "play", onclick: toggle });
  let timer;
  store.watch(["playing"], ({ playing }) => {
    button.textContent = playing ? "Pause" : "Play";
    clearInterval(timer);
    if (playing) timer = setInterval(advance, PLAY_MILLISECONDS);
  });
  return button;
}
