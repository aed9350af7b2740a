// The plan's pipes. Each has a mark at both ends for that port's state, and the rows that it has carried.

import { svg } from "./dom.js";
import { plural, shortCount } from "./format.js";
import { PORT_SHAPES } from "./marks.js";
import { PORT_STATES } from "./vocabulary.js";

// A mark sits this far outside its node, so that it covers none of the node's text.
const MARK_OFFSET = 3;
// A node with more outputs has no room for their figures. The tooltips and the table still give them.
const MOST_FIGURES = 3;

export function planPipes(run, store) {
  const fanOut = new Map();
  for (const { sender } of run.pipes) fanOut.set(sender, (fanOut.get(sender) ?? 0) + 1);
  const drawn = run.pipes.map((pipe) =>
    pipeDrawing(pipe, run.view.layout.pipes[pipe.id], fanOut.get(pipe.sender)),
  );
  store.watch(["phase"], ({ phase }) => drawn.forEach((drawing) => update(drawing, run, phase)));

  const { width, height } = run.view.layout;
  return svg(
    "svg",
    { class: "pipes", width, height },
    drawn.map(({ element }) => element),
  );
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

function pipeDrawing(pipe, points, fanOut) {
  const [[startX, startY], [endX, endY]] = [points[0], points.at(-1)];
  const start = [startX, startY - MARK_OFFSET];
  const end = [endX, endY + MARK_OFFSET];
  const send = svg("path", { transform: `translate(${start})` });
  const recv = svg("path", { transform: `translate(${end})` });

  // The figure goes on the side that the pipe bends away from.
  const onLeft = points[1][0] > startX + 4;
  const label = svg("text", {
    x: startX + (onLeft ? -10 : 10),
    y: startY - 7,
    "text-anchor": onLeft ? "end" : "start",
    visibility: fanOut > MOST_FIGURES ? "hidden" : null,
  });
  const tip = svg("title");
  const line = svg("path", { class: "line", d: curve([start, ...points.slice(1, -1), end]) });
  const element = svg("g", { class: "pipe", "data-pipe": pipe.id }, tip, line, send, recv, label);
  return { pipe, element, marks: { send, recv }, label, tip };
}

function update({ pipe, element, marks, label, tip }, run, phase) {
  const ports = run.ports(phase, pipe);
  if (ports === null) return;
  const lines = [`Pipe ${pipe.id}`];
  for (const [end, who] of [
    ["send", "The sender"],
    ["recv", "The receiver"],
  ]) {
    const state = ports[end];
    element.dataset[end] = state;
    marks[end].setAttribute("class", `port ${state}`);
    marks[end].setAttribute("d", PORT_SHAPES[state]);
    lines.push(`${who} is ${state}: it ${PORT_STATES[state][end]}.`);
  }
  const flowing = run.isFlowing(phase, pipe);
  const rows = run.rowsSoFar(phase, pipe);
  element.classList.toggle("flowing", flowing);
  label.textContent = rows !== null && (rows > 0 || flowing || ports.send === "done") ? shortCount(rows) : "";
  if (rows !== null) lines.push(`${plural(rows, "row")} by the end of this phase.`);
  tip.textContent = lines.join("\n");
}
