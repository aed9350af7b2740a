// The bytes that each node held over time, stacked, under the process's resident memory.

import {
  AXIS_ROW,
  canvasOf,
  GUTTER,
  palette,
  PHASE_ROW,
  seriesLink,
  sizeAxis,
  stack,
  timeAxis,
} from "./chart.js";
import { diskChart, diskKey, spillers } from "./disk.js";
import { html, remark, svg } from "./dom.js";
import { duration, size } from "./format.js";
import { own, sum, total } from "./values.js";

/** What the chart reaches up to: the nodes' bytes, the growth in resident memory, or all of that memory. */
export const MEMORY_SCALES = { nodes: "Nodes", growth: "Growth", process: "Process" };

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
  const hasSpilled = spillers(run).length > 0;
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
    hasSpilled && diskKey(run, store, colours),
    memory_ns !== null &&
      html(
        "p",
        { class: "quiet" },
        `Thinned to a sample about every ${duration(memory_ns)}. The peak was kept.`,
      ),
  );
  const disk = hasSpilled && diskChart(run, store, colours);
  const charts = html("div", { class: "charts" }, chart, disk);
  return html("div", { class: "charted" }, html("div", { class: "plot" }, peakSentence(run), charts), key);
}

const held = (sample, id) => own(sample.by_node, id) ?? 0;

function peakSentence(run) {
  const { sample, phase, between_phases, held: most, holders } = run.view.peak;
  const atPeak = run.recording.memory[sample];
  const limit = run.recording.engine.memory_limit;
  let when = "";
  if (phase !== null && run.isEnd(phase)) when = ", in the last state updates";
  else if (phase !== null)
    when = `, ${between_phases ? "in the state updates before" : "in"} phase ${phase + 1}`;
  const parts = [
    most === null && [
      "Resident memory peaked at ",
      html("b", {}, size(atPeak.rss)),
      `${when}. What each node held is unknown.`,
    ],
    most === 0 && "No sample found a node holding anything.",
    most > 0 && [
      "The nodes held ",
      html("b", {}, size(most)),
      ` at their peak${when}: ${holders.length === 1 ? "all" : size(held(atPeak, holders[0]))} of it in ${run.name(holders[0])}.`,
    ],
    (limit ?? null) !== null && ` The limit was ${size(limit)}.`,
  ];
  return html("p", { "data-peak": most }, parts);
}

/** The memory limit, unless the run stayed so far below it that the chart would be flattened. */
function limitInSight(run) {
  const limit = run.recording.engine.memory_limit ?? null;
  return limit !== null && (spillers(run).length > 0 || run.view.peak.held > limit / 2) ? limit : null;
}

function draw(run, store, colours, width, height) {
  const whole = store.state.memoryScale === "process";
  const samples = run.recording.memory;
  const start = whole ? 0 : (samples[0].rss ?? 0);
  const nodesOnly = store.state.memoryScale === "nodes";
  const resident = ({ rss }) => (nodesOnly ? 0 : Math.max(0, rss - start));
  const inNodes = ({ by_node }) => total(by_node);
  const limit = limitInSight(run);
  const top = Math.max(1, limit ?? 0, ...samples.map(resident), ...samples.map(inNodes)) * 1.05;
  const { x, marks } = timeAxis(run, store, [0, run.endTime], width, height);
  const y = (bytes) => height - AXIS_ROW - ((height - AXIS_ROW - PHASE_ROW) * bytes) / top;
  const { line, area, layers } = stack(run, store, colours, samples, (sample) => sample.by_node, x, y);
  const measured = nodesOnly ? [] : samples.filter(({ rss }) => rss !== null);
  const atPeak = samples[run.view.peak.sample];
  const level = atPeak.by_node ? inNodes : resident;
  return [
    marks,
    sizeAxis(top, height, x, y),
    area(inNodes, (sample) => Math.max(inNodes(sample), resident(sample)), { class: "rest" }, "Unattributed"),
    layers("data-held"),
    limit !== null && [
      svg("path", { class: "limit", "data-limit": limit, d: `M${GUTTER} ${y(limit)}H${x(Infinity)}` }),
      svg("text", { class: "limit", x: GUTTER + 4, y: y(limit) - 3 }, `Limit ${size(limit)}`),
    ],
    svg("polyline", { class: "resident", points: line(resident, measured).join(" ") }),
    svg(
      "circle",
      { class: "peak", cx: x(atPeak.t_ns), cy: y(level(atPeak)), r: 3.5 },
      svg("title", {}, "The peak"),
    ),
  ];
}
