// The bar that replays a recording morsel by morsel, as an animation or in steps.

import { iconButton, playButton } from "./controls.js";
import { html } from "./dom.js";
import { count } from "./format.js";
import { moveSentence, movesIn } from "./moves.js";
import { OVERVIEW } from "./overview/step.js";

const MOVE_MILLISECONDS = 640;
const SPEEDS = [1, 2, 4];

/** `keyboard` is the element whose key presses step. */
export function replay(run, store, keyboard) {
  const { kept } = run.recording;
  if (!kept || run.phases.length === 0) return null;
  if (kept.moves === null)
    return html("p", { class: "replay quiet" }, "This run had too many morsels to keep their movements.");
  if (kept.moves.length === 0) return null;

  // A move belongs to its phase, so any other way of stepping leaves the animation.
  let stepping = false;
  const go = (place, backwards = false) => {
    stepping = true;
    store.set({ ...place, update: null, playing: false, backwards });
    stepping = false;
  };
  store.watch(["phase", "update"], () => stepping || store.set({ move: null, animating: false }));
  store.watch(["playing"], ({ playing }) => playing && store.set({ move: null, animating: false }));
  const step = (direction) => {
    store.set({ animating: false });
    go(neighbour(run, store.state, direction), direction < 0);
  };
  keyboard.addEventListener("keydown", (event) => {
    const direction = { ",": -1, ".": 1 }[event.key];
    if (direction && !event.target.matches("input[type=text], textarea")) step(direction);
  });

  const previous = iconButton("Previous move", "previous", () => step(-1));
  const next = iconButton("Next move", "next", () => step(1));
  const sentence = html("p", { "data-move": "" });
  store.watch(["phase", "move"], (state) => {
    const moves = movesIn(run, state.phase);
    previous.ariaDisabled = neighbour(run, state, -1) === null;
    next.ariaDisabled = neighbour(run, state, 1) === null;
    sentence.classList.toggle("quiet", state.move === null);
    const [number, when] = state.phase === OVERVIEW ? [kept.moves.length, "run"] : [moves.length, "phase"];
    sentence.textContent =
      state.move === null
        ? `Morsels make ${number === 0 ? "no" : count(number)} moves in this ${when}.`
        : `${state.move + 1} of ${count(moves.length)}. ${moveSentence(run, moves[state.move])}`;
  });
  const controls = [previous, next, playback(run, store, go)];
  return html("section", { class: "replay", "aria-label": "Morsels" }, controls, sentence);
}

/** The next or the previous step, or null. A phase comes before its moves. */
function neighbour(run, { phase, move }, direction) {
  if (phase === OVERVIEW) return direction > 0 ? neighbour(run, { phase: 0, move: null }, 1) : null;
  const place = (move ?? -1) + direction;
  if (place >= -1 && place < movesIn(run, phase).length) return { phase, move: place < 0 ? null : place };
  const other = phase + direction;
  if (other < 0 || other >= run.phases.length) return null;
  const last = movesIn(run, other).length - 1;
  return { phase: other, move: direction > 0 || last < 0 ? null : last };
}

function playback(run, store, go) {
  const atEnd = () => neighbour(run, store.state, 1) === null;
  const advance = () => {
    go(neighbour(run, store.state, 1));
    store.set({ animating: !atEnd() });
  };
  const toggle = () => {
    const animating = !store.state.animating;
    if (animating) go(neighbour(run, store.state, 1) ?? { phase: 0, move: null });
    store.set({ animating });
  };
  const faster = () => store.set({ speed: SPEEDS[(SPEEDS.indexOf(store.state.speed) + 1) % SPEEDS.length] });
  const speedButton = html("button", { class: "speed", title: "The animation's speed", onclick: faster });
  store.watch(["speed"], ({ speed }) => (speedButton.textContent = `${speed}×`));
  const period = ({ speed }) => MOVE_MILLISECONDS / speed;
  return [playButton(["Animate", "Stop"], store, "animating", { toggle, advance, period }), speedButton];
}

/** The store's keys that belong to the replay. */
export const REPLAY_STATE = { move: null, backwards: false, animating: false, speed: SPEEDS[0] };
