// A node's figures in the inspector: the main ones at a glance, then all that are known, then the rest folded away.

import { html } from "../dom.js";
import { plural, shortCount } from "../format.js";
import { engineName } from "../engines/names.js";
import { figuresOf } from "../overview/figures.js";
import { OVERVIEW } from "../overview/step.js";
import { table } from "../table.js";
import { MEMORY_BASES, METRICS } from "../vocabulary.js";
import { disclosure } from "./disclosure.js";

/** @typedef {import("../run.js").Run} Run */
/** @typedef {import("../vocabulary.js").Metric} Metric */

/**
 * Its time, its rows and its memory in the whole run, as far as they are known.
 * @param {Run} run
 * @param {string} id
 */
export function keyFigures(run, id) {
  const { time, percent, memory, memory_basis } = figuresOf(run, [id]);
  const basis = MEMORY_BASES[memory_basis ?? "held"];
  const { rows_in: rowsIn, rows_out: rowsOut } = run.nodes.get(id).metrics;
  // Of a sink, or of a node that had sent nothing when the run stopped, what came in says more.
  const isSink = !run.pipesAt(id).some(({ sender }) => sender === id);
  const showsInput = rowsIn > 0 && !rowsOut && (isSink || run.recording.outcome.status !== "ok");
  const rows = showsInput ? rowsIn : rowsOut;
  const tiles = [
    time && tile(time, percent ? `${percent} of the time` : "busy", "Its busy time, summed over threads."),
    rows !== null && tile(run.total(shortCount)(rows), showsInput ? "rows in" : "rows out", null),
    memory && tile(memory, memory_basis === "held" ? basis.name : `memory, ${basis.name}`, basis.meaning),
  ].filter(Boolean);
  return tiles.length > 0 && html("ul", { class: "key-figures" }, tiles);
}

/**
 * @param {string} figure
 * @param {string} name
 * @param {string | null} meaning
 */
const tile = (figure, name, meaning) =>
  html("li", { title: meaning }, html("b", {}, figure), html("span", { class: "quiet" }, name));

/**
 * The phase has a column only if the recording knows something of the node in it.
 * @param {Run} run
 * @param {import("../store.js").Store} store
 * @param {string} id
 */
export function metricsTable(run, store, id) {
  if (run.recording.outcome.status === "not-run") return null;
  const { phase } = store.state;
  const { metrics } = run.nodes.get(id);
  /** @param {Metric} metric */
  const inPhase = ({ key }) => (phase === OVERVIEW ? null : run.added(phase, id, key));
  const known = METRICS.filter((metric) => metrics[metric.key] !== null || inPhase(metric) !== null);
  const unknown = METRICS.filter((metric) => !known.includes(metric));
  const hasPhase = known.some((metric) => inPhase(metric) !== null);

  const rows = known.map((metric) => {
    const { key, format } = metric;
    const added = inPhase(metric);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, metricName(metric)),
      hasPhase && html("td", added === null ? { class: "quiet", title: "Not known by phase" } : {}, added === null ? "?" : format(added)),
      html("td", { "data-metric": key, "data-value": metrics[key] }, run.total(format)(metrics[key])),
    );
  });
  const lacking = unknown.map((metric) => [
    html("dt", {}, metricName(metric)),
    html("dd", { "data-metric": metric.key }, "unknown"),
  ]);
  const summary = `${plural(unknown.length, "figure")} that ${engineName(run.recording.engine)} did not report`;
  return [
    known.length > 0 && table("figures", hasPhase ? ["", run.phaseName(phase), "Total"] : [], rows),
    unknown.length > 0 && disclosure(store, "unreported", summary, html("dl", { class: "quiet" }, lacking)),
  ];
}

/** @param {Metric} metric */
function metricName({ name, meaning, summedOver }) {
  return [
    html("span", { class: meaning && "term", title: meaning }, name),
    summedOver && [" ", html("span", { class: "summed quiet" }, `summed over ${summedOver}`)],
  ];
}
