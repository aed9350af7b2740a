// The summary of a job: one run or two along a timeline, and the table of their queries.

import { fill, html, refill } from "../dom.js";
import { count, duration, size } from "../format.js";
import { bounded, isCutShort } from "../times/bounds.js";
import { ENDINGS, queryTable, shift } from "./query-table.js";
import { rowsOf } from "./rows.js";
import { timelineChart } from "./timeline.js";

/** @import { Host, Job, RunChoice, Timeline } from "./types.js" */

const FIRST_ROWS = 50;
const HEADROOM = 1.08;
const clock = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

/** @param {HTMLElement} root */
export function jobSummary(root) {
  const [top, body] = [html("header"), html("div", { class: "job-body" })];
  const element = html("div", { class: "run job", "data-job": "" }, top, body);
  const [title, pickers] = [html("div", { class: "job-title" }), html("div", { class: "job-pickers" })];
  fill(top, title, pickers);
  let [showsAll, isPressed, choices] = [false, false, ""];
  /** @type {[Job, Host] | null} */
  let waiting = null;

  // A click is lost if its target is replaced between the press and the release.
  body.addEventListener("pointerdown", () => (isPressed = true));
  for (const type of ["pointerup", "pointerleave", "pointercancel"])
    body.addEventListener(type, () =>
      setTimeout(() => {
        isPressed = false;
        if (waiting && element.isConnected) show(...waiting);
      }),
    );

  /** @type {(job: Job, host: Host) => void} */
  function show(job, host) {
    if (!element.isConnected) {
      fill(root, element);
      isPressed = false;
    }
    waiting = isPressed ? [job, host] : null;
    if (isPressed) return;
    const { shown, baseline, runs, folder } = job;
    fill(title, html("h1", { class: "cut", title: folder }, shown?.choice.script ?? folder), shown && totals(job, shown));
    // An open list would close if it were made anew.
    const latest = JSON.stringify([runs, shown?.choice.number, baseline?.choice.number]);
    if (latest !== choices) refill(pickers, shown && runs.length > 1 && runPickers(job, shown, host));
    choices = latest;
    const problems = job.problems.length > 0 && html("p", { class: "notes quiet", role: "note" }, job.problems.slice(0, 3).join(" "));
    if (shown === null) {
      fill(body, problems, html("p", { class: "notice quiet" }, "No query has been recorded here yet. They will show as they run."));
      return;
    }
    const rows = rowsOf(job);
    const onclick = () => {
      showsAll = true;
      show(job, host);
    };
    const listed = showsAll ? rows : rows.slice(0, FIRST_ROWS);
    const { message } = shown.summary;
    refill(body, [
      message && !shown.choice.is_running && html("pre", { class: "failure", role: "alert" }, message),
      problems,
      timelines(job, shown, rows, host),
      queryTable({ ...job, shown }, listed, host),
      listed.length < rows.length && html("p", { class: "remark" }, html("button", { onclick }, `Show all ${rows.length} rows`)),
    ]);
  }
  return show;
}

/** @param {RunChoice} run */
function badge({ status, is_running }) {
  const text = is_running ? "Running" : ENDINGS[status];
  return text && html("span", { class: is_running || status === "not-run" ? "badge" : "badge alarm" }, text);
}

/** @param {Job} job @param {Timeline} shown */
function totals({ comparison, baseline }, { choice, summary }) {
  /** @type {(key: "wall_ns" | "peak_rss", format: (value: number | null) => string) => Node | string} */
  function figure(key, format) {
    const now = bounded(format, isCutShort(choice.status) && !choice.is_running);
    if (!comparison || !baseline || choice.is_running) return now(summary[key]);
    const { before, after, relative } = comparison[key];
    return shift(bounded(format, isCutShort(baseline.choice.status))(before), now(after), relative);
  }
  return [
    badge(choice),
    html(
      "span",
      { class: "cut", "data-totals": "" },
      html("span", { class: "quiet" }, `${count(summary.queries)} ${summary.queries === 1 ? "query" : "queries"} on ${summary.engine.replace("polars", "Polars")} · time `),
      figure("wall_ns", duration),
      html("span", { class: "quiet" }, " · peak memory "),
      figure("peak_rss", size),
    ),
  ];
}

/** @param {RunChoice} run */
function runName({ number, script, started, status, is_running }) {
  const time = started !== null && !Number.isNaN(Date.parse(started)) && clock.format(new Date(started));
  return [`Run ${number}`, script, time, is_running ? "running" : ENDINGS[status]?.toLowerCase()].filter(Boolean).join(" · ");
}

/** @param {Job} job @param {Timeline} shown @param {Host} host */
function runPickers({ runs, baseline }, shown, host) {
  const { number } = shown.choice;
  // The latest is asked for as "the latest", so that a newer run takes its place.
  const asked = (/** @type {number} */ run) => (run === runs.length ? null : run);
  /** @type {(label: string, options: [number, string][], chosen: number, pick: (run: number) => void) => Node} */
  const picker = (label, options, chosen, pick) =>
    html(
      "label",
      { class: "quiet" },
      `${label} `,
      html(
        "select",
        { "aria-label": label, onchange: ({ target }) => pick(Number(/** @type {HTMLSelectElement} */ (target).value)) },
        options.map(([value, text]) => html("option", { value, selected: value === chosen ? "" : null }, text)),
      ),
    );
  const options = runs.map((run) => /** @type {[number, string]} */ ([run.number, runName(run)])).reverse();
  return [
    picker("Show", options, number, (run) => host.choose({ run: asked(run), baseline: null })),
    picker("Compare with", [[0, "No other run"], ...options.filter(([run]) => run !== number)], baseline?.choice.number ?? 0, (run) =>
      host.choose({ run: asked(number), baseline: run }),
    ),
  ];
}

/** @param {Job} job @param {Timeline} shown @param {import("./types.js").Row[]} rows @param {Host} host */
function timelines({ baseline, comparison }, shown, rows, host) {
  const runs = baseline ? [baseline, shown] : [shown];
  const scale = {
    time: Math.max(1, ...runs.map((run) => run.end_ns)),
    memory: HEADROOM * Math.max(1, ...runs.map((run) => run.summary.peak_rss ?? 0)),
  };
  const rowOf = new Map(rows.flatMap((row) => [row.before, row.after].flatMap((side) => side?.files.map((file) => /** @type {const} */ ([file, row])) ?? [])));
  const remarks = [
    shown.has_clock
      ? "The process's memory in each query. Grey is the peak between queries."
      : "These recordings do not say when they began, so they are laid end to end.",
    shown.summary.includes_audits && "The audits ran there, and count in the job's time and peak.",
    !shown.choice.is_running && comparison?.remark,
  ];
  return html(
    "div",
    { class: "timelines", "data-runs": runs.length },
    runs.map((run) =>
      html("section", { "data-run": run.choice.number }, html("h2", {}, runName(run.choice)), timelineChart(run, scale, rowOf, host)),
    ),
    html("p", { class: "quiet" }, remarks.filter(Boolean).join(" ")),
  );
}
