// The question about the next phase, and then its answer. The guess itself is kept by predict.js.

import { picker } from "./controls.js";
import { html } from "./dom.js";
import { whyNode, whyPort } from "./explanations.js";
import { capital } from "./format.js";
import { portLabel } from "./marks.js";
import { guess } from "./predict.js";
import { PORT_STATES } from "./vocabulary.js";

const QUESTIONS = { nodes: "Which nodes run?", ports: "A pipe's states" };
const ENDS = { recv: "receiver", send: "sender" };
const MOST_EXPLAINED = 30;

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
      `Marked: ${nodes.map((id) => nameOf(run, id)).join(", ") || "none"}`,
    ),
  ];
}

/** A name that several nodes share is told apart by the id. */
function nameOf(run, id) {
  const isShared = Object.values(run.view.names).filter((name) => name === run.name(id)).length > 1;
  return run.name(id) + (isShared ? ` (${id})` : "");
}

const pipeName = (run, { sender, receiver }) => `from ${nameOf(run, sender)} to ${nameOf(run, receiver)}`;

function pipeQuestion(run, store, quiz) {
  const pick = (pipe) => guess(store, { pipe: pipe || null, send: null, recv: null });
  const pipes = run.pipes.map((pipe) => [pipe.id, capital(pipeName(run, pipe))]);
  const states = () => Object.fromEntries(Object.keys(PORT_STATES).map((state) => [state, portLabel(state)]));
  const ends = ([end, role]) => [
    html("p", {}, `The ${role}, ${run.name(run.pipe(quiz.pipe)[role])}, will be`),
    options(capital(role), states(), quiz[end], (state) => guess(store, { [end]: state })),
  ];
  return [
    picker("Pipe", [["", "Click a pipe, or pick one"], ...pipes], quiz.pipe, pick),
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
  const places = [...run.phases[phase].running, ...nodes].map((id) => run.alike.placeOf(id));
  const topDown = [...new Set(places)].sort((a, b) => run.box(a).y - run.box(b).y);
  return topDown.map((place) => {
    const id = run.alike.nodesAt(place).find((each) => run.isRunning(phase, each)) ?? place;
    const runs = run.isRunning(phase, id);
    const fact = `${capital(nameOf(run, id))} ${runs ? "runs" : "does not run"}.`;
    return { right: runs === nodes.includes(place), fact, why: whyNode(run, phase, id) };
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
