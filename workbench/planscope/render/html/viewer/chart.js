// What the memory chart and the timeline share: an axis of time with the phases on it, and the nodes' colours.

import { fill, html, svg } from "./dom.js";
import { duration, size } from "./format.js";
import { nodeLink } from "./marks.js";
import { own, sum, total } from "./values.js";

export const GUTTER = 76;
export const PHASE_ROW = 18;
export const AXIS_ROW = 18;
const SERIES = 6;

/** Round values from `from` to `to`, about `most` of them at most. */
export function ticks(from, to, most) {
  const rough = Math.max(1, (to - from) / most);
  const step = [1, 2, 5, 10]
    .map((digit) => digit * 10 ** Math.floor(Math.log10(rough)))
    .find((each) => each >= rough);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** A class for each node: a colour of its own for the first few of `ranked`, and grey for the rest. */
export function palette(ranked) {
  const named = ranked.slice(0, SERIES);
  return { named, classOf: (id) => `series series-${named.indexOf(id) + 1}` };
}

export const seriesLink = (run, store, id, classOf) =>
  html("div", { class: `keyed ${classOf(id)}` }, nodeLink(run.nodes.get(id), store));

/** An element that is filled with `draw(width, height)` whenever its size changes. */
export function canvasOf(label, draw) {
  const picture = svg("svg", { role: "img", "aria-label": label });
  const element = html("div", { class: "chart" }, picture);
  const observer = new ResizeObserver(() => {
    if (element.isConnected) fill(picture, draw(element.clientWidth, element.clientHeight));
    else observer.disconnect();
  });
  observer.observe(element);
  return element;
}

/** The scale `x`, and the `marks` of the phases and the axis, for the time from `from` to `to`. */
export function timeAxis(run, store, [from, to], width, height, title = "Phase") {
  const right = width - 12;
  const x = (time) =>
    GUTTER + ((right - GUTTER) * (Math.max(from, Math.min(to, time)) - from)) / Math.max(1, to - from);
  const bands = run.phases.map(({ start_ns, end_ns, inferred }, index) => {
    if (start_ns === null || run.isEnd(index)) return null;
    const [left, length] = [x(start_ns), x(end_ns ?? run.endTime) - x(start_ns)];
    const name = run.phaseName(index) + (inferred ? " (inferred)" : "");
    return svg(
      "g",
      {
        class: index === store.state.phase ? "band shown" : "band",
        onclick: () => store.set({ phase: index, update: null }),
      },
      svg("title", {}, name),
      svg("rect", { x: left, y: 0, width: length, height: height - AXIS_ROW }),
      length > 14 &&
        svg(
          "text",
          { x: left + length / 2, y: 13, "text-anchor": "middle" },
          `${index + 1}${inferred ? "?" : ""}`,
        ),
    );
  });
  const labels = ticks(from, to, (right - GUTTER) / 70).map((time) =>
    svg(
      "text",
      { x: x(time), y: height - 4, "text-anchor": x(time) > right - 20 ? "end" : "middle" },
      duration(time),
    ),
  );
  return { x, marks: [rowLabel(title, 13), bands, labels] };
}

export const sizeAxis = (top, height, x, y) =>
  ticks(0, top, height / 45).map((bytes) => [
    svg("path", { class: "rule", d: `M${GUTTER} ${y(bytes)}H${x(Infinity)}` }),
    rowLabel(size(bytes), y(bytes) + 4),
  ]);

/** For drawing samples of which `byNode` picks a figure for each node. `layers` stacks those figures. */
export function stack(run, store, { named, classOf }, samples, byNode, x, y) {
  const line = (level, through = samples) => through.map((sample) => `${x(sample.t_ns)},${y(level(sample))}`);
  const area = (lower, upper, attributes, title, through = samples) =>
    svg(
      "polygon",
      { points: [...line(upper, through), ...line(lower, through).reverse()].join(" "), ...attributes },
      svg("title", {}, title),
    );
  const upTo = (count) => (sample) =>
    sum(named.slice(0, count).map((id) => own(byNode(sample), id) ?? 0));
  const all = (sample) => total(byNode(sample));
  const layer = (id, index, attribute) => {
    const kind = `${classOf(id)} ${id === store.state.selected ? "chosen" : ""}`;
    const attributes = { class: kind, [attribute]: id, onclick: () => store.set({ selected: id }) };
    return area(upTo(index), upTo(index + 1), attributes, run.name(id));
  };
  const layers = (attribute) => [
    area(upTo(named.length), all, { class: "series" }, "Other nodes"),
    named.map((id, index) => samples.some((each) => own(byNode(each), id)) && layer(id, index, attribute)),
  ];
  return { line, area, layers, upTo };
}

export const rowLabel = (text, y) => svg("text", { x: GUTTER - 8, y, "text-anchor": "end" }, text);
