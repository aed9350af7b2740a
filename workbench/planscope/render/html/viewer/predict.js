// "Predict the next phase". The store's `quiz` holds the guess, and the recording's next entry the answer.

import { html } from "./dom.js";

// The overview shows no states to predict from, so a prediction that starts there starts from the first phase.
const startOf = ({ phase }) => Math.max(0, phase);

export const canPredict = (run, state) => !run.live && startOf(state) < run.phases.length - 1;

export function startPredicting(store) {
  const phase = startOf(store.state);
  store.set({
    phase,
    quiz: {
      phase: phase + 1,
      about: "nodes",
      nodes: [],
      pipe: null,
      send: null,
      recv: null,
      answered: false,
    },
    // Nothing may move on or stand in the way, and every node must be there to be marked.
    ...{ update: null, playing: false, move: null, animating: false },
    ...{ selected: null, alike: null, pipe: null, chains: false, folded: new Set() },
  });
}

export function predictButton(run, store) {
  const asking = () => store.state.quiz?.answered === false;
  const onclick = () => {
    if (asking()) store.set({ quiz: null });
    else if (canPredict(run, store.state)) startPredicting(store);
  };
  const button = html("button", { class: "toggle", title: "Predict the next phase", onclick }, "Predict");
  store.watch(["phase", "quiz"], (state) => {
    button.ariaDisabled = !canPredict(run, state);
    button.ariaPressed = asking();
  });
  return button;
}

export const guess = (store, changes) => store.set({ quiz: { ...store.state.quiz, ...changes } });

/** While a question is open, a click on the plan is part of the guess. The plan shows guess and answer. */
export function keepPredicting(run, store, canvas) {
  const mark = (event) => {
    const { quiz } = store.state;
    const { node, pipe } = event.target.closest("[data-node], [data-pipe]")?.dataset ?? {};
    if (quiz?.answered !== false) return;
    event.stopPropagation();
    if (event.type === "dblclick") return;
    if (quiz.about === "ports") return pipe && guess(store, { pipe, send: null, recv: null });
    const others = quiz.nodes.filter((id) => id !== node);
    if (node) guess(store, { nodes: quiz.nodes.includes(node) ? others : [...others, node] });
  };
  for (const type of ["click", "dblclick"]) canvas.addEventListener(type, mark, { capture: true });

  store.watch(["phase", "update"], ({ quiz, phase, update }) => {
    const belongs = quiz?.phase === (quiz?.answered ? phase : phase + 1) && update === null;
    if (!belongs) store.set({ quiz: null });
  });
  store.watch(["quiz"], ({ quiz }) => {
    for (const element of canvas.querySelectorAll("[data-node], [data-pipe]")) {
      const { node, pipe } = element.dataset;
      const sign = node ? signOf(run, quiz, node) : quiz?.about === "ports" && quiz.pipe === pipe && "marked";
      if (sign) element.dataset.guess = sign;
      else delete element.dataset.guess;
    }
  });
}

/** A guess about a fold of alike nodes is that at least one of them runs. */
const runsAt = (run, phase, node) =>
  run.alike.placeOf(node) === node && run.alike.nodesAt(node).some((id) => run.isRunning(phase, id));

function signOf(run, quiz, node) {
  if (quiz?.about !== "nodes") return null;
  const [marked, runs] = [quiz.nodes.includes(node), runsAt(run, quiz.phase, node)];
  if (!quiz.answered) return marked && "marked";
  if (marked) return runs ? "right" : "wrong";
  return runs && "missed";
}
