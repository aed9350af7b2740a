// "Predict the next phase". The store's `quiz` holds the guess, and the recording's next entry the answer.

import { html } from "./dom.js";
import { whyNode, whyPort } from "./explanations.js";
import { capital } from "./format.js";
import { portLabel } from "./marks.js";
import { PORT_STATES } from "./vocabulary.js";

const QUESTIONS = { nodes: "Which nodes run?", ports: "A pipe's states" };
const ENDS = { recv: "receiver", send: "sender" };
const MOST_EXPLAINED = 30;

export const canPredict = (run, { phase }) => !run.live && phase < run.phases.length - 1;

export function startPredicting(store) {
  const { phase } = store.state;
  store.set({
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
    ...{ selected: null, pipe: null, chains: false, folded: new Set() },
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

const guess = (store, changes) => store.set({ quiz: { ...store.state.quiz, ...changes } });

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

function signOf(run, quiz, node) {
  if (quiz?.about !== "nodes") return null;
  const [marked, runs] = [quiz.nodes.includes(node), run.isRunning(quiz.phase, node)];
  if (!quiz.answered) return marked && "marked";
  if (marked) return runs ? "right" : "wrong";
  return runs && "missed";
}

export function prediction(run, store) {
  const { quiz } = store.state;
  const content = quiz.answered ? answer(run, store, quiz) : question(run, store, quiz);
  return html("section", { class: "prediction", "aria-label": "Prediction" }, content);
}

function options(label, values, chosen, choose) {
  const buttons = Object.entries(values).map(([value, name]) =>
    html("button", { "aria-pressed": value === chosen, onclick: () => choose(value) }, name),
  );
  return html("div", { class: "options", role: "group", "aria-label": label }, buttons);
}

// It never says whether a phase or the end comes next, which is part of the answer.
function question(run, store, quiz) {
  const isWhole = quiz.about === "nodes" || (quiz.send !== null && quiz.recv !== null);
  const check = () => store.set({ quiz: { ...quiz, answered: true }, phase: quiz.phase });
  return [
    html("h2", {}, "Predict the next phase"),
    run.pipes.length > 0 && options("Question", QUESTIONS, quiz.about, (about) => guess(store, { about })),
    quiz.about === "nodes" ? nodeQuestion(run, quiz) : pipeQuestion(run, store, quiz),
    html(
      "p",
      { class: "actions" },
      html("button", { class: "primary", disabled: isWhole ? null : "", onclick: check }, "Check"),
      html("button", { onclick: () => store.set({ quiz: null }) }, "Not now"),
    ),
  ];
}

function nodeQuestion(run, { phase, nodes }) {
  return [
    html("p", {}, `Click each node that will run after phase ${phase}. Mark none if the query ends.`),
    html(
      "p",
      { class: "quiet", role: "status" },
      `Marked: ${nodes.map((id) => run.name(id)).join(", ") || "none"}`,
    ),
  ];
}

function pipeName(run, { sender, receiver }) {
  const name = (id) => {
    const isShared = [...run.nodes.keys()].some((other) => other !== id && run.name(other) === run.name(id));
    return run.name(id) + (isShared ? ` (${id})` : "");
  };
  return `from ${name(sender)} to ${name(receiver)}`;
}

function pipeQuestion(run, store, quiz) {
  const onchange = ({ target }) => guess(store, { pipe: target.value || null, send: null, recv: null });
  const listed = run.pipes.map((pipe) =>
    html(
      "option",
      { value: pipe.id, selected: pipe.id === quiz.pipe ? "" : null },
      capital(pipeName(run, pipe)),
    ),
  );
  const states = Object.fromEntries(Object.keys(PORT_STATES).map((state) => [state, portLabel(state)]));
  const ends = ([end, role]) => [
    html("p", {}, `The ${role}, ${run.name(run.pipe(quiz.pipe)[role])}, will be`),
    options(capital(role), states, quiz[end], (state) => guess(store, { [end]: state })),
  ];
  return [
    html(
      "select",
      { "aria-label": "Pipe", onchange },
      html("option", { value: "" }, "Click a pipe, or pick one"),
      listed,
    ),
    quiz.pipe !== null && Object.entries(ENDS).map(ends),
  ];
}

function answer(run, store, quiz) {
  const parts = quiz.about === "nodes" ? nodeAnswers(run, quiz) : portAnswers(run, quiz);
  const isRight = parts.every(({ right }) => right);
  const item = ({ right, fact, why }) =>
    html("li", { class: right ? "right" : "wrong" }, html("b", {}, fact), " ", why);
  const [wrong, right] = [false, true].map((value) => parts.filter((part) => part.right === value));
  const list = (some) => [
    html("ul", {}, some.slice(0, MOST_EXPLAINED).map(item)),
    some.length > MOST_EXPLAINED && html("p", { class: "quiet" }, `and ${some.length - MOST_EXPLAINED} more`),
  ];
  const heading = isRight ? "Right" : "Not quite";
  return [
    html("h2", { "data-verdict": isRight ? "right" : "wrong", role: "status" }, heading),
    run.phases[quiz.phase].inferred &&
      html("p", { class: "quiet" }, "This phase was inferred, not observed."),
    quiz.about === "ports" && html("p", {}, `The pipe ${pipeName(run, run.pipe(quiz.pipe))}:`),
    quiz.about === "nodes" && run.isEnd(quiz.phase) && html("p", {}, run.view.sentences[quiz.phase]),
    list(wrong),
    right.length > 0 &&
      html(
        "details",
        { open: isRight && !run.view.guide ? "" : null },
        html("summary", {}, isRight ? "Why" : "What you had right"),
        list(right),
      ),
    html(
      "p",
      { class: "actions" },
      html("button", { onclick: () => store.set({ quiz: null }) }, "Close the answer"),
    ),
  ];
}

/** For each node that runs or was marked, from the top of the plan down. */
function nodeAnswers(run, { phase, nodes }) {
  const ids = [...new Set([...run.phases[phase].running, ...nodes])].sort(
    (a, b) => run.box(a).y - run.box(b).y,
  );
  return ids.map((id) => {
    const runs = run.isRunning(phase, id);
    const fact = `${capital(run.name(id))} ${runs ? "runs" : "does not run"}.`;
    return { right: runs === nodes.includes(id), fact, why: whyNode(run, phase, id) };
  });
}

function portAnswers(run, quiz) {
  const pipe = run.pipe(quiz.pipe);
  return Object.entries(ENDS).map(([end, role]) => {
    const state = run.ports(quiz.phase, pipe)[end];
    const fact = `The ${role} is ${state}${state === quiz[end] ? "" : `, not ${quiz[end]}`}.`;
    return { right: state === quiz[end], fact, why: whyPort(run, quiz.phase, pipe, end) };
  });
}
