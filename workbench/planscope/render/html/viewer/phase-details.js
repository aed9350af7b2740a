// What the inspector shows while no node is selected: the phase itself.

import { html } from "./dom.js";
import { count, duration, plural, size } from "./format.js";
import { nodeLink } from "./marks.js";
import { UNATTRIBUTED } from "./vocabulary.js";

const MOST_LISTED = 30;

export function phaseDetails(run, store) {
  const { phase } = store.state;
  const hint = html(
    "p",
    { class: "quiet hint" },
    "Click a node or a pipe to see what it waits for. The left and right arrow keys step.",
  );
  if (run.isBeingChosen(phase))
    return [
      html("h2", {}, phase === 0 ? "Before the first phase" : `After phase ${phase}`),
      html(
        "p",
        {},
        "The ports show their states at this moment. When no update changes one, a phase is chosen.",
      ),
    ];

  const entry = run.phases[phase];
  const { choice } = run.waits[phase];
  const inPhase = (id, key) => run.added(phase, id, key);
  const inRun = (id, key) => run.nodes.get(id).metrics[key];
  const topDown = [...entry.running].sort((a, b) => run.box(a).y - run.box(b).y);
  const passedOver = (entry.runnable ?? []).filter((id) => !run.isRunning(phase, id));
  const busy = (id) => inRun(id, "busy_ns");
  const busiest = [...run.nodes.keys()].filter((id) => busy(id) !== null).sort((a, b) => busy(b) - busy(a));
  return [
    html("h2", {}, run.phaseName(phase)),
    choice && html("p", { "data-choice": "" }, choice),
    html(
      "dl",
      {},
      timing("State updates before it", entry.update_start_ns, entry.start_ns),
      !run.isEnd(phase) && runningTime(run, phase),
      unattributed(run, phase),
      resident(run, "Peak memory before it", entry.update_start_ns, entry.start_ns),
      !run.isEnd(phase) && resident(run, "Peak memory", entry.start_ns, entry.end_ns),
    ),
    run.isEnd(phase)
      ? nodeList(run, store, "Busiest in the whole run", busiest.slice(0, 8), inRun)
      : nodeList(run, store, "Running nodes", topDown, inPhase),
    nodeList(run, store, "Blockers that could have run instead", passedOver),
    !run.live && hint,
  ];
}

/** The last phase may have no end of its own: it is going on, or the run was cut short in it. */
function runningTime(run, phase) {
  const { start_ns, end_ns } = run.phases[phase];
  if (end_ns !== null || phase < run.phases.length - 1) return timing("Running", start_ns, end_ns);
  if (run.live) return timing("Running so far", start_ns, run.endTime);
  if (run.failed) return timing("Running until it stopped", start_ns, run.recording.wall_ns);
  return timing("Running", start_ns, null);
}

function unattributed(run, phase) {
  const { run_ns, phases_ns } = run.view.unattributed;
  const [name, rest] = run.isEnd(phase)
    ? ["Unattributed in the whole run", run_ns]
    : ["Unattributed", phases_ns[phase] ?? null];
  return rest !== null && [html("dt", { title: UNATTRIBUTED }, name), html("dd", {}, duration(rest))];
}

function timing(name, from, to) {
  return [html("dt", {}, name), html("dd", {}, duration(from === null || to === null ? null : to - from))];
}

/** The most resident memory that was sampled in a stretch of time, if any was. */
function resident(run, name, from, to) {
  const within = ({ t_ns, rss }) => rss !== null && from !== null && from <= t_ns && t_ns <= (to ?? Infinity);
  const sizes = run.recording.memory.filter(within).map(({ rss }) => rss);
  return sizes.length > 0 && [html("dt", {}, name), html("dd", {}, size(Math.max(...sizes)))];
}

/** What a node did, as far as `figure(id, key)` knows. */
function work(id, figure) {
  const [rowsIn, rowsOut, busy] = ["rows_in", "rows_out", "busy_ns"].map((key) => figure(id, key));
  const rows = [
    rowsIn > 0 && `${plural(rowsIn, "row")} in`,
    rowsOut > 0 && `${rowsIn > 0 ? count(rowsOut) : plural(rowsOut, "row")} out`,
    rowsIn === 0 && rowsOut === 0 && "no rows",
  ];
  const time = busy !== null && `${duration(busy)} busy`;
  return html("div", { class: "work quiet" }, html("span", {}, rows.filter(Boolean).join(", ")), time);
}

function nodeList(run, store, title, ids, figure) {
  const items = ids
    .slice(0, MOST_LISTED)
    .map((id) => html("li", {}, nodeLink(run.nodes.get(id), store), figure && work(id, figure)));
  const rest =
    ids.length > MOST_LISTED && html("li", { class: "quiet" }, `and ${ids.length - MOST_LISTED} more`);
  return ids.length > 0 && html("section", {}, html("h3", {}, title), html("ul", {}, items, rest));
}
