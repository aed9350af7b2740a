// The top bar: which run this is, its main figures, and the downloads.

import { html } from "./dom.js";
import { whoseFigures } from "./engines/names.js";
import { duration, plural, size } from "./format.js";
import { matchText } from "./steps/steps.js";

const STATUSES = {
  error: "Failed",
  cancelled: "Cancelled",
  killed: "Killed",
  "not-run": "Not run",
  incomplete: "Incomplete",
};

const HOLDS_DATA =
  "This recording, and its HTML file, hold rows or digests of the query's data. Redaction removes them.";

export function header(run) {
  const { name, engine, outcome, wall_ns, tpch_scale } = run.recording;
  const { peak, unattributed } = run.view;
  const resident = peak?.held === null && run.recording.memory[peak.sample].rss;
  const figures = [
    ...whoseFigures(run.recording),
    wall_ns !== null && duration(wall_ns),
    unattributed.run_ns !== null && `${duration(unattributed.run_ns)} unattributed`,
    run.view.peak?.held > 0 && `nodes' peak ${size(run.view.peak.held)}`,
    resident && `peak memory ${size(resident)}`,
    run.view.findings.length > 0 && plural(run.view.findings.length, "finding"),
    tpch_scale !== null && `scale ${tpch_scale}`,
    engine.threads !== null && plural(engine.threads, "thread"),
    engine.morsel_rows !== null && `morsels of ${plural(engine.morsel_rows, "row")}`,
  ];
  const summary = figures.filter(Boolean).map((figure, index) => (index > 0 ? ` · ${figure}` : figure));
  const { steps = [], build_sides = {} } = run.recording.optimizer ?? {};
  const off = new Set(steps.filter(({ enabled }) => !enabled).map(({ rule }) => rule)).size;
  const forced = Object.values(build_sides).filter(Boolean).length;
  const isRunning = run.live || run.host.isRunning;
  const status = isRunning ? (run.live?.pause ? "Paused" : "Running") : STATUSES[outcome.status];
  return html(
    "header",
    { "data-status": outcome.status },
    run.host.toJob && html("button", { class: "to-job", onclick: run.host.toJob }, "← The job"),
    html("h1", { class: "cut", title: name }, name ?? "Query"),
    status && html("span", { class: run.failed ? "badge alarm" : "badge" }, status),
    run.recording.holds_data &&
      html("span", { class: "badge", "data-holds-data": "", title: HOLDS_DATA }, "Holds data"),
    off > 0 && html("span", { class: "badge" }, `${plural(off, "rule")} off`),
    forced > 0 && html("span", { class: "badge" }, `${plural(forced, "side")} forced`),
    html(
      "span",
      { class: "figures quiet", title: summary.join("") },
      summary.map((figure) => html("span", {}, figure)),
    ),
    run.nodes.size > 0 && !isRunning && downloads(run),
  );
}

/** Why the run ended badly, if it did. */
export function failure(run) {
  const { message, source } = run.recording.outcome;
  const place = source && `The call that failed: ${matchText(source)}\n`;
  return message && html("pre", { class: "failure", role: "alert" }, place, message);
}

/** What is missing from the recording, and why. */
export function notes(run) {
  const text = run.recording.notes.join(" ");
  return text && html("p", { class: "notes quiet", role: "note" }, text);
}

function downloads({ view, recording, host }) {
  const stem = (recording.name ?? "plan").replace(/\.(py|json)$/, "").replace(/[^\p{L}\p{N}]+/gu, "-");
  const offer = (label, ending, type, content) =>
    html(
      "button",
      { title: `Download ${stem}.${ending}`, onclick: () => save(`${stem}.${ending}`, type, content()) },
      label,
    );
  return html(
    "div",
    { class: "downloads", role: "group", "aria-label": "Download" },
    html("span", { class: "quiet" }, "Download"),
    host.pageAroundView &&
      offer("HTML", "html", "text/html", () => standalonePage(view, host.pageAroundView)),
    offer("DOT", "dot", "text/vnd.graphviz", () => view.dot),
    offer("SVG", "svg", "image/svg+xml", () => view.svg),
    offer("Recording", "json", "application/json", () => JSON.stringify(view.recording)),
  );
}

/** The page that `Recording.to_html` gives. It is for passing on, so it has no result and no whole files. */
function standalonePage(view, around) {
  const shared = { ...view, results: [], files: {}, comparison: null };
  return around.join(JSON.stringify(shared).replaceAll("<", "\\u003c"));
}

function save(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
