// Each thread's work over time, the state updates between phases, and where each node's time went.

import { AXIS_ROW, canvasOf, palette, PHASE_ROW, rowLabel, seriesLink, timeAxis } from "./chart.js";
import { html, remark, svg } from "./dom.js";
import { capital, duration, plural } from "./format.js";
import { table } from "./table.js";
import { sum } from "./values.js";
import { METRICS, reported } from "./vocabulary.js";

const LANE = 20;
const MOST_LISTED = 12;
const TIMES = METRICS.filter(({ format }) => format === duration);

export function timelineView(run, store) {
  if (run.phases.every(({ start_ns }) => start_ns === null)) return remark("This recording holds no times.");
  const { phase, scope } = store.state;
  const entry = run.phases[phase];
  const inPhase = scope === "phase" && entry.start_ns !== null;
  const entries = inPhase ? [entry] : run.phases;
  const period = inPhase
    ? [entry.update_start_ns ?? entry.start_ns, entry.end_ns ?? run.endTime]
    : [0, run.endTime];
  const time = (id, key) => (inPhase ? run.added(phase, id, key) : run.nodes.get(id).metrics[key]);
  const busiest = (figure) => [...run.nodes.keys()].sort((a, b) => figure(b) - figure(a));
  const { classOf } = palette(busiest((id) => run.nodes.get(id).metrics.busy_ns));

  const spans = run.recording.spans ?? [];
  const threads = [...new Set(spans.map(({ thread }) => thread))].sort((a, b) => a - b);
  const lanes = [
    ...threads.map((thread) => [`Thread ${thread + 1}`, spans.filter((span) => span.thread === thread)]),
    ["Updates", entries.flatMap(({ updates }) => updates ?? [])],
  ];
  const chart = canvasOf("Each thread's work over time", (...area) =>
    draw(run, store, lanes, classOf, period, ...area),
  );
  chart.style.flex = `0 0 ${PHASE_ROW + lanes.length * LANE + AXIS_ROW}px`;

  const listed = busiest((id) => time(id, "busy_ns")).slice(0, MOST_LISTED);
  return html(
    "div",
    { class: "plot" },
    summary(run, entries, period),
    chart,
    times(run, store, listed, time, classOf),
  );
}

function summary(run, entries, [from, to]) {
  const gaps = entries.map(({ update_start_ns, start_ns }) =>
    update_start_ns === null || start_ns === null ? null : start_ns - update_start_ns,
  );
  const between = gaps.includes(null) ? null : sum(gaps);
  const { spans, thinned, paused_ns } = run.recording;
  return html(
    "p",
    {},
    html("b", {}, duration(to - from)),
    " by the wall clock",
    between === null
      ? ". "
      : `, ${duration(between)} of it between phases, in state updates and the tasks that they start. `,
    html(
      "span",
      { class: "quiet" },
      paused_ns > 0 && `Pauses of ${duration(paused_ns)} in all are left out. `,
      spans === null && "What each thread did is unknown.",
      thinned.spans_ns !== null &&
        `Thinned: each node's polls are added up within stretches of ${duration(thinned.spans_ns)}.`,
    ),
  );
}

function draw(run, store, lanes, classOf, [from, to], width, height) {
  const { x, marks } = timeAxis(run, store, [from, to], width, height);
  const { selected } = store.state;
  const shade = ({ node }) => `${classOf(node)} ${selected !== null && node !== selected ? "faint" : ""}`;
  const inPeriod = ({ start_ns, busy_ns }) => start_ns !== null && start_ns < to && start_ns + busy_ns > from;

  // A lane may have thousands of bars, so all those of one shade are a single path.
  const bars = (work, kind, top) => {
    const edges = work.map(({ start_ns, busy_ns }) => [x(start_ns), x(start_ns + busy_ns)]);
    const under = ({ offsetX }) => {
      const distances = edges.map(([left, right]) => Math.max(left - offsetX, offsetX - right));
      return work[distances.indexOf(Math.min(...distances))];
    };
    const tip = svg("title");
    const attributes = {
      class: kind,
      "data-work": work.length,
      d: edges.map(([left, right]) => `M${left} ${top + 2}H${right}v${LANE - 4}H${left}z`).join(""),
      onclick: (event) => store.set({ selected: under(event).node }),
      onpointermove: (event) => (tip.textContent = describe(run, under(event))),
    };
    return svg("path", attributes, tip);
  };
  return [
    marks,
    lanes.map(([name, work], index) => {
      const top = PHASE_ROW + index * LANE;
      const byShade = [...Map.groupBy(work.filter(inPeriod), shade)];
      return [rowLabel(name, top + 14), byShade.map(([kind, group]) => bars(group, kind, top))];
    }),
  ];
}

function describe(run, { node, busy_ns, cpu_ns, polls }) {
  const who = node === null ? "Moving morsels between lanes" : capital(run.name(node));
  const what = polls ? plural(polls, "poll") : "a state update";
  return `${who}: ${what}\n${duration(busy_ns)} by the wall clock, ${duration(cpu_ns)} of CPU`;
}

function times(run, store, ids, time, classOf) {
  const head = reported(run, TIMES).map(({ name, meaning }) =>
    html("th", { scope: "col", class: "number", title: meaning }, name),
  );
  const rows = ids.map((id) =>
    html(
      "tr",
      { class: id === store.state.selected ? "chosen" : null },
      html("td", {}, seriesLink(run, store, id, classOf)),
      reported(run, TIMES).map(({ key }) => html("td", { class: "number" }, duration(time(id, key)))),
    ),
  );
  const title = ids.length < run.nodes.size ? `The ${ids.length} busiest nodes` : "Node";
  return table("grid", [title, ...head], rows);
}
