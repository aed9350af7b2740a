// The plan's pipes. Each has a mark at both ends for that port's state, and the rows that it has carried.

import { commonState, knownSum, MIXED, tally, tallyText } from "./alike/summaries.js";
import { fill, svg } from "./dom.js";
import { plural, shortCount } from "./format.js";
import { PORT_SHAPES } from "./marks.js";
import { rowsByMove } from "./moves.js";
import { OVERVIEW } from "./overview/step.js";
import { PORT_STATES } from "./vocabulary.js";
import { chainOf } from "./waiting.js";

// A mark sits this far outside its node, so that it covers none of the node's text.
const MARK_OFFSET = 3;
// A node with more outputs has no room for their figures. The tooltips and the table still give them.
const MOST_FIGURES = 3;
const MARK_SPACING = 14;
const ARROW_OFFSET = 6;
const THINNEST = 1.5;
const THICKEST = 7;

export function planPipes(run, store) {
  const drawn = run.pipes.map((pipe) => pipeDrawing(pipe, run, store));
  const layer = svg(
    "svg",
    { class: "pipes" },
    drawn.map(({ element }) => element),
  );

  store.watch(["drawing"], ({ drawing }) => drawn.forEach((each) => place(each, drawing)));
  store.watch(["drawing", "news"], () => {
    const rowsOf = ({ members }) => knownSum(members.map(({ rows }) => rows));
    const mostRows = Math.max(1, ...drawn.map(rowsOf));
    for (const { element, members } of drawn) {
      const width = THINNEST + (THICKEST - THINNEST) * Math.sqrt(rowsOf({ members }) / mostRows);
      element.style.setProperty("--width", `${width}px`);
    }
  });
  store.watch(["drawing", "phase", "update", "move"], (state) => {
    const moment = run.moment(state.phase, state.update);
    for (const each of drawn) show(each, run, moment, state);
  });
  store.watch(["drawing", "phase", "update", "selected", "pipe"], (state) => {
    const chain = new Set(chainOf(run, state)?.pipes);
    for (const { pipe, element, members } of drawn) {
      element.classList.toggle(
        "in-chain",
        members.some((each) => chain.has(each)),
      );
      element.classList.toggle("chosen", pipe.id === state.pipe);
    }
  });
  return layer;
}

/** A path through `points` that is upright at each of them. */
export function curve(points) {
  const steps = points.slice(1).map(([x, y], index) => {
    const [fromX, fromY] = points[index];
    const middle = (fromY + y) / 2;
    return `C${fromX} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return `M${points[0].join(" ")} ${steps.join(" ")}`;
}

function pipeDrawing(pipe, run, store) {
  const parts = {
    tip: svg("title"),
    reach: svg("path", { class: "reach" }),
    line: svg("path", { class: "line" }),
    send: svg("g"),
    recv: svg("g"),
    arrow: svg("path", { class: "arrow", d: PORT_SHAPES.ready }),
    label: svg("text"),
  };
  const members = () => store.state.drawing.pipeMembers.get(pipe.id);
  const inFold = run.alike.nodesAt(pipe.sender).length > 1 ? pipe.sender : pipe.receiver;
  const onclick = () => store.set(members().length > 1 ? { alike: inFold } : { pipe: pipe.id });
  const onpointermove = () =>
    (parts.tip.textContent =
      members().length > 1 ? foldTooltip(run, members(), store.state) : tooltip(run, pipe, store.state));
  // A key makes a click, as it does on a button, so that a prediction sees it too.
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  };
  const name = `Pipe from ${run.name(pipe.sender)} to ${run.name(pipe.receiver)}`;
  const asButton = { tabindex: 0, role: "button", "aria-label": name, onkeydown };
  const element = svg(
    "g",
    { class: "pipe", "data-pipe": pipe.id, onclick, onpointermove, ...asButton },
    Object.values(parts),
  );
  return { pipe, element, ...parts };
}

function place(drawn, { paths, pipeMembers }) {
  const { pipe, element, reach, line, send, recv, arrow, label } = drawn;
  const points = paths.get(pipe.id);
  drawn.members = pipeMembers.get(pipe.id) ?? [pipe];
  element.toggleAttribute("hidden", !points);
  if (!points) return;
  const [[startX, startY], [endX, endY]] = [points[0], points.at(-1)];
  const start = [startX, startY - MARK_OFFSET];
  const end = [endX, endY + MARK_OFFSET];
  const foot = [endX, endY + ARROW_OFFSET];
  send.setAttribute("transform", `translate(${start})`);
  recv.setAttribute("transform", `translate(${end})`);
  arrow.setAttribute("transform", `translate(${foot})`);
  for (const path of [reach, line]) path.setAttribute("d", curve([start, ...points.slice(1, -1), foot]));

  // The figure goes on the side that the pipe bends away from.
  const onLeft = points[1][0] > startX + 4;
  const fanOut = [...pipeMembers.values()].filter(([{ sender }]) => sender === pipe.sender).length;
  label.setAttribute("visibility", fanOut > MOST_FIGURES ? "hidden" : "visible");
  label.setAttribute("x", startX + (onLeft ? -10 : 10));
  label.setAttribute("y", startY - 7);
  label.setAttribute("text-anchor", onLeft ? "end" : "start");
}

function show(drawing, run, moment, state) {
  const { pipe, element, label, members } = drawing;
  const isOverview = state.phase === OVERVIEW;
  const ports = {};
  for (const end of ["send", "recv"]) {
    if (isOverview) {
      delete element.dataset[end];
      continue;
    }
    const states = members.map((each) => moment.ports(each)[end]);
    ports[end] = commonState(states);
    if (element.dataset[end] !== ports[end] || ports[end] === MIXED) fill(drawing[end], portMarks(states));
    element.dataset[end] = ports[end];
  }
  const flowing = state.update === null && members.some((each) => run.isFlowing(state.phase, each));
  const rows = knownSum(members.map((each) => rowsSoFar(run, each, state)));
  element.classList.toggle("flowing", flowing);
  element.classList.toggle(
    "changed",
    members.some(({ id }) => moment.changed.has(id)),
  );
  const format = ports.send === "done" ? shortCount : run.total(shortCount);
  const figure = rows !== null && (isOverview || rows > 0 || flowing || ports.send === "done") ? format(rows) : "";
  const isBesideMarks = ports.send === MIXED && label.getAttribute("text-anchor") === "start";
  label.setAttribute("dx", isBesideMarks ? (drawing.send.childElementCount - 1) * MARK_SPACING : 0);
  if (label.textContent !== figure) label.textContent = figure;
}

/** A mark for each of the states that the ends of alike pipes are in. The first stands on the pipe. */
function portMarks(states) {
  return tally(states)
    .map(([state]) => state)
    .sort()
    .reverse()
    .map((state, index) => {
      const transform = `translate(${index * MARK_SPACING})`;
      return svg("path", { class: `port ${state}`, d: PORT_SHAPES[state], transform });
    });
}

function rowsSoFar(run, pipe, state) {
  if (state.phase === OVERVIEW) return pipe.rows;
  if (state.move !== null) return rowsByMove(run, state, pipe);
  return run.rowsSoFar(state.update === null ? state.phase : state.phase - 1, pipe);
}

function foldTooltip(run, pipes, state) {
  const ports = pipes.map(run.moment(state.phase, state.update).ports).filter(Boolean);
  const ends = (name, end) => ports.length > 0 && `${name}: ${tallyText(ports.map((each) => each[end]))}.`;
  const lines = [plural(pipes.length, "alike pipe"), ends("Senders", "send"), ends("Receivers", "recv")];
  return lines.filter(Boolean).join("\n");
}

function tooltip(run, pipe, state) {
  const ports = run.moment(state.phase, state.update).ports(pipe);
  const rows = rowsSoFar(run, pipe, state);
  if (ports === null) return `Pipe ${pipe.id}${rows === null ? "" : `: ${plural(rows, "row")}`}`;
  return [
    `Pipe ${pipe.id}`,
    `The sender is ${ports.send}: it ${PORT_STATES[ports.send].send}.`,
    `The receiver is ${ports.recv}: it ${PORT_STATES[ports.recv].recv}.`,
    ...(rows === null ? [] : [`${plural(rows, "row")} so far.`]),
  ].join("\n");
}
