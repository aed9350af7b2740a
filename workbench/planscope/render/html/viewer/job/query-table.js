// A job's queries as a table, the costliest first. With a baseline, each figure is given for both runs.

import { html } from "../dom.js";
import { capital, count, duration, plural, size, unbroken } from "../format.js";
import { table } from "../table.js";
import { bounded, isCutShort } from "../times/bounds.js";
import { timeOf, timeOutside } from "./rows.js";

/** @import { Finding, Host, Job, Progress, Query, Row, Timeline } from "./types.js" */
/** @typedef {(value: number | null) => string} Format */

const MOST_FINDINGS = 3;

/** @type {Record<string, string>} */
export const ENDINGS = { error: "Failed", cancelled: "Cancelled", killed: "Killed", incomplete: "Incomplete", "not-run": "Not run" };

/**
 * @param {Job & {shown: Timeline}} job
 * @param {Row[]} rows
 * @param {Host} host
 */
export function queryTable(job, rows, host) {
  const { shown, baseline } = job;
  const progressOf = new Map(shown.stretches.map(({ file, progress }) => [file, progress]));
  const outside = shown.has_clock && !shown.choice.is_running ? timeOutside(shown) : 0;
  const body = rows.map((row) => {
    const query = row.after ?? row.before;
    const progress = (row.after && progressOf.get(row.after.main_file)) ?? null;
    return html(
      "tr",
      { class: `series ${row.series}`, "data-query": query?.place, onclick: query && (() => host.open(query.main_file)) },
      html("td", {}, name(row, job, progress)),
      html("td", { class: "number" }, figure(row, "wall_ns", duration), (row.after || row.call) && share(timeOf(row), shown)),
      html("td", { class: "number" }, figure(row, "peak_rss", size)),
      html("td", { class: "number" }, query && figure(row, "result_rows", count), sameResult(row)),
      html("td", { class: "job-notes" }, progress ? progressText(progress) : row.after && hotspot(row.after), findings(row)),
    );
  });
  const rest = outside > 0 && html(
    "tr",
    { class: "series quiet" },
    html("td", {}, "Outside the queries", html("div", {}, "imports and the script's own Python")),
    html("td", { class: "number" }, duration(outside), share(outside, shown)),
    html("td", { colspan: 3 }),
  );
  const both = baseline ? `, run ${baseline.choice.number} → ${shown.choice.number}` : "";
  const numbers = [`Time${both}`, "Peak memory", "Result rows"].map((title) => html("th", { scope: "col", class: "number" }, title));
  return table("grid queries", ["Query", ...numbers, "Where to look"], [body, rest]);
}

/**
 * @param {Row} row
 * @param {Job & {shown: Timeline}} job
 * @param {Progress | null} progress
 */
function name({ before, after, call }, { shown, baseline }, progress) {
  const query = after ?? before;
  const rounds = query?.files.length ?? call?.rounds ?? 1;
  const ending = after && (progress ? "Running" : ENDINGS[after.status]);
  const about = [query?.flow ?? `${call?.function ?? "a call"}, which has no plan`, rounds > 1 && plural(rounds, "round")];
  if (before && after && before.place !== after.place) about.push(`was ${before.place}`);
  // A query that a run never reached has neither come nor gone.
  if (baseline && after && !before) about.push(isCutShort(baseline.choice.status) ? `not in what run ${baseline.choice.number} ran` : "new");
  if (before && !after) about.push(isCutShort(shown.choice.status) ? "not in what this run ran" : "gone");
  const text = about.filter(Boolean).join(" · ");
  return [
    html("span", { class: "series-key" }),
    query ? html("button", { class: "place" }, query.place) : html("b", {}, call?.place ?? "An unknown line"),
    ending && html("span", { class: progress ? "badge" : "badge alarm" }, ending),
    html("div", { class: "quiet cut about", title: text }, text),
  ];
}

/**
 * @param {Row} row
 * @param {"wall_ns" | "peak_rss" | "result_rows"} key
 * @param {Format} format
 */
function figure({ before, after, change, call }, key, format) {
  if (call) return key === "result_rows" ? "" : format(call[key]);
  const [old, now] = [before, after].map((side) => side && bounded(format, isCutShort(side.status))(side[key]));
  if (now === null) return html("span", { class: "quiet" }, old);
  if (old === null || old === now) return now;
  return shift(old, now, change?.[key].relative ?? null, change?.remark);
}

/**
 * @param {string} before
 * @param {string} after
 * @param {string | null} relative It is null where no gain or loss may be claimed.
 * @param {string | null} [remark]
 */
export function shift(before, after, relative, remark) {
  return html(
    "span",
    { title: remark },
    html("span", { class: "quiet" }, `${before} → `),
    html("b", {}, after),
    relative && html("span", { class: "quiet" }, ` ${relative.replace("-", "−")}`),
  );
}

/** @param {number} time @param {Timeline} shown */
function share(time, { end_ns }) {
  const percent = Math.min(100, (100 * time) / Math.max(1, end_ns));
  const title = `${Math.round(percent)}% of this run's time`;
  return html("div", { class: "portion", title }, html("span", { style: `width: ${percent}%` }));
}

/** @param {Row} row */
function sameResult({ change }) {
  const isSame = change?.same_result ?? null;
  return isSame !== null && html("div", { class: isSame ? "gone" : "came" }, isSame ? "same result" : "result differs");
}

/** @param {Progress} progress */
function progressText({ phase, rows_read, rss }) {
  const parts = [
    phase !== null && `phase ${phase}`,
    rows_read !== null && `${plural(rows_read, "row")} read`,
    rss !== null && `${size(rss)} now`,
  ];
  return html("div", { "data-progress": "" }, capital(parts.filter(Boolean).join(" · ")));
}

/** @param {Query} query */
function hotspot({ hotspot: node }) {
  if (node === null) return null;
  const place = node.place && html("span", { class: "quiet" }, ` · ${node.place}`);
  return html("div", {}, html("b", {}, capital(node.name)), ` ${node.says}`, place);
}

/** @param {Row} row */
function findings({ after, change }) {
  const isNew = (/** @type {Finding} */ { rule, title }) => change?.findings_new.some((each) => each.rule === rule && each.title === title);
  const present = [...(after?.findings ?? [])].sort((a, b) => Number(isNew(b) ?? 0) - Number(isNew(a) ?? 0));
  return [
    lines(present, (finding) => isNew(finding) && html("b", { class: "came" }, "New: ")),
    lines(change?.findings_gone ?? [], () => html("b", { class: "gone" }, "Gone: ")),
  ];
}

/**
 * @param {Finding[]} list
 * @param {(finding: Finding) => HTMLElement | false | undefined} mark
 */
function lines(list, mark) {
  const shown = list.length > MOST_FINDINGS + 1 ? list.slice(0, MOST_FINDINGS) : list;
  return [
    shown.map((finding) => {
      const { source, rule, title } = finding;
      const place = source && html("span", { class: "quiet" }, ` · ${source.file.split(/[\\/]/).at(-1)}:${source.line}`);
      return html("div", { class: "job-finding", "data-finding-of": rule }, mark(finding), unbroken(title), place);
    }),
    shown.length < list.length && html("div", { class: "quiet" }, `and ${list.length - shown.length} more`),
  ];
}
