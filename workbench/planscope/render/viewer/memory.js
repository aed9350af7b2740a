// The bytes that each node held over time, stacked, under the process's resident memory.

import {
  AXIS_ROW,
  canvasOf,
  GUTTER,
  palette,
  PHASE_ROW,
  rowLabel,
  seriesLink,
  ticks,
  timeAxis,
} from "./chart.js";
import { html, remark, svg } from "./dom.js";
import { duration, size } from "./format.js";
import { own } from "./run.js";

/** What the chart reaches up to: the nodes' bytes, the growth in resident memory, or all of that memory. */
export const MEMORY_SCALES = { nodes: "Nodes", growth: "Growth", process: "Process" };

const sum = (values) => values.reduce((total, value) => total + value, 0);

export function memoryView(run, store) {
  const { peak } = run.view;
  if (peak === null) return remark("This recording holds no samples of memory.");
  const samples = run.recording.memory;
  const most = new Map();
  for (const [id, bytes] of samples.flatMap(({ by_node }) => Object.entries(by_node ?? {})))
    most.set(id, Math.max(most.get(id) ?? 0, bytes));
  const colours = palette([...most.keys()].sort((a, b) => most.get(b) - most.get(a)));
  const chart = canvasOf("Memory over time", (...area) => draw(run, store, colours, ...area));

  const atPeak = samples[peak.sample];
  const named = sum(colours.named.map((id) => held(atPeak, id)));
  const entry = (label, bytes) => html("li", {}, label, html("span", {}, size(bytes)));
  const plain = (kind, text, title) =>
    html("div", { class: `keyed ${kind}`, title }, html("span", { class: "swatch" }), text);
  const grown =
    atPeak.rss === null || samples[0].rss === null ? null : Math.max(0, atPeak.rss - samples[0].rss);
  const resident =
    store.state.memoryScale === "process"
      ? entry(plain("outline", "Resident memory"), atPeak.rss)
      : entry(plain("outline", `Resident: growth from ${size(samples[0].rss)}`), grown);
  const { memory_ns } = run.recording.thinned;
  const key = html(
    "div",
    { class: "key" },
    html("h3", {}, "At the peak"),
    html(
      "ul",
      {},
      resident,
      entry(
        plain(
          "rest",
          "Unattributed",
          "Resident memory that no node accounts for: morsels on their way, scratch space, and freed memory that the allocator keeps.",
        ),
        store.state.memoryScale === "process" && atPeak.rss !== null && peak.held !== null
          ? Math.max(0, atPeak.rss - peak.held)
          : peak.unattributed,
      ),
      colours.named
        .toSorted((a, b) => held(atPeak, b) - held(atPeak, a))
        .map((id) => entry(seriesLink(run, store, id, colours.classOf), held(atPeak, id))),
      most.size > colours.named.length && entry(plain("series", "Other nodes"), peak.held - named),
    ),
    memory_ns !== null &&
      html(
        "p",
        { class: "quiet" },
        `Thinned to a sample about every ${duration(memory_ns)}. The peak was kept.`,
      ),
  );
  return html("div", { class: "charted" }, html("div", { class: "plot" }, peakSentence(run), chart), key);
}

const held = (sample, id) => own(sample.by_node ?? {}, id) ?? 0;

function peakSentence(run) {
  const { sample, phase, between_phases, held: total, holders } = run.view.peak;
  const atPeak = run.recording.memory[sample];
  let when = "";
  if (phase !== null && run.isEnd(phase)) when = ", in the last state updates";
  else if (phase !== null)
    when = `, ${between_phases ? "in the state updates before" : "in"} phase ${phase + 1}`;
  const parts = [
    total === null && [
      "Resident memory peaked at ",
      html("b", {}, size(atPeak.rss)),
      `${when}. What each node held is unknown.`,
    ],
    total === 0 && "No sample found a node holding anything.",
    total > 0 && [
      "The nodes held ",
      html("b", {}, size(total)),
      ` at their peak${when}: ${holders.length === 1 ? "all" : size(held(atPeak, holders[0]))} of it in ${run.name(holders[0])}.`,
    ],
  ];
  return html("p", { "data-peak": total }, parts);
}

function draw(run, store, { named, classOf }, width, height) {
  const whole = store.state.memoryScale === "process";
  const samples = run.recording.memory;
  const start = whole ? 0 : (samples[0].rss ?? 0);
  const nodesOnly = store.state.memoryScale === "nodes";
  const resident = ({ rss }) => (nodesOnly ? 0 : Math.max(0, rss - start));
  const total = ({ by_node }) => sum(Object.values(by_node ?? {}));
  const top = Math.max(1, ...samples.map(resident), ...samples.map(total)) * 1.05;
  const { x, marks } = timeAxis(run, store, [0, run.endTime], width, height);
  const y = (bytes) => height - AXIS_ROW - ((height - AXIS_ROW - PHASE_ROW) * bytes) / top;
  const line = (level, through = samples) => through.map((sample) => `${x(sample.t_ns)},${y(level(sample))}`);
  const area = (lower, upper, attributes, title) =>
    svg(
      "polygon",
      { points: [...line(upper), ...line(lower).reverse()].join(" "), ...attributes },
      svg("title", {}, title),
    );
  const upTo = (count) => (sample) => sum(named.slice(0, count).map((id) => held(sample, id)));
  const layers = named.map((id, index) => {
    const kind = `${classOf(id)} ${id === store.state.selected ? "chosen" : ""}`;
    return area(
      upTo(index),
      upTo(index + 1),
      { class: kind, "data-held": id, onclick: () => store.set({ selected: id }) },
      run.name(id),
    );
  });
  const measured = nodesOnly ? [] : samples.filter(({ rss }) => rss !== null);
  const atPeak = samples[run.view.peak.sample];
  return [
    marks,
    ticks(0, top, height / 45).map((bytes) => [
      svg("path", { class: "rule", d: `M${GUTTER} ${y(bytes)}H${x(Infinity)}` }),
      rowLabel(size(bytes), y(bytes) + 4),
    ]),
    area(total, (sample) => Math.max(total(sample), resident(sample)), { class: "rest" }, "Unattributed"),
    area(upTo(named.length), total, { class: "series" }, "Other nodes"),
    layers,
    svg("polyline", { class: "resident", points: line(resident, measured).join(" ") }),
    svg(
      "circle",
      { class: "peak", cx: x(atPeak.t_ns), cy: y(atPeak.by_node ? total(atPeak) : resident(atPeak)), r: 3.5 },
      svg("title", {}, "The peak"),
    ),
  ];
}
