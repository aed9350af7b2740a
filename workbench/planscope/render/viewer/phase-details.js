// What the inspector shows while no node is selected: the phase itself.

import { html } from "./dom.js";
import { duration } from "./format.js";
import { nodeLink } from "./marks.js";

const MOST_LISTED = 30;

export function phaseDetails(run, store) {
  const { phase } = store.state;
  const hint = html("p", { class: "quiet hint" }, "Click a node to inspect it. The left and right arrow keys step.");
  if (run.phases.length === 0) return html("p", { class: "quiet" }, "Click a node to inspect it.");

  const entry = run.phases[phase];
  const busy = (id) => run.added(phase, id, "busy_ns");
  const topDown = [...entry.running].sort((a, b) => run.box(a).y - run.box(b).y);
  const passedOver = (entry.runnable ?? []).filter((id) => !run.isRunning(phase, id));
  const total = (id) => run.nodes.get(id).metrics.busy_ns;
  const busiest = [...run.nodes.keys()].filter((id) => total(id) !== null).sort((a, b) => total(b) - total(a));
  return [
    html("h2", {}, run.phaseName(phase)),
    html(
      "dl",
      {},
      timing("State updates before it", entry.update_start_ns, entry.start_ns),
      !run.isEnd(phase) && timing("Running", entry.start_ns, entry.end_ns),
    ),
    run.isEnd(phase)
      ? nodeList(run, store, "Busiest in the whole run", busiest.slice(0, 8), total)
      : nodeList(run, store, "Running nodes, with busy time", topDown, busy),
    nodeList(run, store, "Blockers that could have run instead", passedOver),
    hint,
  ];
}

function timing(name, from, to) {
  return [html("dt", {}, name), html("dd", {}, duration(from === null || to === null ? null : to - from))];
}

function nodeList(run, store, title, ids, time) {
  const items = ids
    .slice(0, MOST_LISTED)
    .map((id) => html("li", { class: "timed" }, nodeLink(run.nodes.get(id), store), time && duration(time(id))));
  const rest = ids.length > MOST_LISTED && html("li", { class: "quiet" }, `and ${ids.length - MOST_LISTED} more`);
  return ids.length > 0 && html("section", {}, html("h3", {}, title), html("ul", {}, items, rest));
}
