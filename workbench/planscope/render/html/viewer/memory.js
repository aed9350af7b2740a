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

const UNATTRIBUTED =
  "Resident memory that no node accounts for: morsels on their way, scratch space, and freed memory that the allocator keeps.";

const INFERRED =
  "Working memory, such as a sort's scratch arrays. It is not counted, but inferred from how the process grew while the node worked.";

/** What the chart reaches up to: the nodes' bytes if known, the growth in resident memory, or all of that. */
export const memoryScales = ({ view }) => ({
  ...(view.peak?.held !== null && { nodes: "Nodes" }),
  growth: "Growth",
  process: "Process",
});

export function memoryView(run, store) {
  if (run.view.peak === null) return remark("This recording holds no samples of memory.");
  const most = new Map();
  for (const [id, bytes] of run.recording.memory.flatMap(({ by_node }) => Object.entries(by_node ?? {})))
    most.set(id, Math.max(most.get(id) ?? 0, bytes));
  const colours = palette([...most.keys()].sort((a, b) => most.get(b) - most.get(a)));
  const chart = canvasOf("Memory over time", (...area) => draw(run, store, colours, ...area));
  const disk = spillers(run).length > 0 && diskChart(run, store, colours);
  const { memory_ns } = run.recording.thinned;
  const thinned = `Thinned to a sample about every ${duration(memory_ns)}. The peak was kept.`;
  const key = html(
    "div",
    { class: "key" },
    html("h3", {}, "At the peak"),
    html("ul", {}, processKey(run, store), nodesKey(run, store, colours, most.size), inferredKey(run)),
    disk && diskKey(run, store, colours),
    memory_ns !== null && html("p", { class: "quiet" }, thinned),
  );
  const charts = html("div", { class: "charts" }, chart, disk);
  return html("div", { class: "charted" }, html("div", { class: "plot" }, peakSentence(run), charts), key);
}

const entry = (label, bytes) => html("li", {}, label, html("span", {}, size(bytes)));

function plainLabel(kind, text, title = text) {
  const swatch = html("span", { class: "swatch" });
  return html("div", { class: `keyed ${kind}`, title }, swatch, html("span", { class: "cut" }, text));
}

function processKey({ view: { peak }, recording: { memory } }, { state: { memoryScale } }) {
  if (memoryScale === "nodes") return null;
  const [start, { rss }] = [memory[0].rss, memory[peak.sample]];
  const above = (base) => (rss === null || base === null ? null : Math.max(0, rss - base));
  const rest = plainLabel("rest", "Unattributed", UNATTRIBUTED);
  if (memoryScale === "process")
    return [entry(plainLabel("outline", "Resident memory"), rss), entry(rest, above(peak.held))];
  const growth = plainLabel("outline", `Growth from ${size(start)}`, "The rise in resident memory.");
  return [entry(growth, above(start)), entry(rest, peak.unattributed)];
}

function nodesKey(run, store, { named, classOf }, holders) {
  const atPeak = (id) => held(run.recording.memory[run.view.peak.sample], id);
  return [
    named
      .toSorted((a, b) => atPeak(b) - atPeak(a))
      .map((id) => entry(seriesLink(run, store, id, classOf), atPeak(id))),
    holders > named.length &&
      entry(plainLabel("series", "Other nodes"), run.view.peak.held - sum(named.map(atPeak))),
  ];
}

function inferredKey({ view: { peak }, recording: { memory } }) {
  if (!memory.some(({ working }) => total(working) > 0)) return null;
  return entry(plainLabel("working", "Of these, inferred", INFERRED), total(memory[peak.sample].working));
}

const held = (sample, id) => own(sample.by_node, id) ?? 0;
const inferred = (sample, id) => own(sample.working, id) ?? 0;

/** A veil over the top of each layer, as deep as the part of it that is inferred. */
function inferredParts(samples, { named }, { area, upTo }) {
  const ofOthers = (sample) => total(sample.working) - sum(named.map((id) => inferred(sample, id)));
  const veil = (top, depth) =>
    samples.flatMap((first, start) => {
      if (!depth(first) || (start > 0 && depth(samples[start - 1]))) return [];
      const end = samples.findIndex((sample, index) => index > start && !depth(sample));
      const stretch = samples.slice(Math.max(0, start - 1), end < 0 ? undefined : end + 1);
      return area((sample) => top(sample) - depth(sample), top, { class: "working" }, "Inferred", stretch);
    });
  return [
    named.map((id, index) => veil(upTo(index + 1), (sample) => inferred(sample, id))),
    veil(({ by_node }) => total(by_node), ofOthers),
  ];
}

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
    total(atPeak.working) > 0 && ` Of that peak, ${size(total(atPeak.working))} is inferred, not counted.`,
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
  const measured = store.state.memoryScale === "nodes" ? [] : samples.filter(({ rss }) => rss !== null);
  const resident = ({ rss }) => Math.max(0, rss - start);
  const inNodes = ({ by_node }) => total(by_node);
  const limit = limitInSight(run);
  const top = Math.max(1, limit ?? 0, ...measured.map(resident), ...samples.map(inNodes)) * 1.05;
  const { x, marks } = timeAxis(run, store, [0, run.endTime], width, height);
  const y = (bytes) => height - AXIS_ROW - ((height - AXIS_ROW - PHASE_ROW) * bytes) / top;
  const stacked = stack(run, store, colours, samples, (sample) => sample.by_node, x, y);
  const { line, area, layers } = stacked;
  const atPeak = samples[run.view.peak.sample];
  const level = atPeak.by_node ? inNodes : resident;
  return [
    marks,
    sizeAxis(top, height, x, y),
    // The layers lie over it. A sample that lacks the process's figure must not bite into it.
    area(() => 0, resident, { class: "rest" }, "Unattributed", measured),
    layers("data-held"),
    inferredParts(samples, colours, stacked),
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
