// The Steps tab: the query as it was written, and what an audit has counted at each step.

import { html, remark } from "../dom.js";
import { count, duration } from "../format.js";
import { nodeLink } from "../marks.js";
import { lineKey } from "../run.js";
import { rowChange } from "./join-parts.js";
import { joinPicture } from "./join-picture.js";
import { matchText } from "./steps.js";

/** @typedef {import("../run.js").Run} Run */
/** @typedef {import("../store.js").Store} Store */
/**
 * As `StepLine` in analysis/step_lines.py.
 * @typedef {object} StepLine
 * @property {string} id
 * @property {import("./steps.js").Source | null} source
 * @property {string | null} place
 * @property {string} code
 * @property {string[]} nodes
 * @property {(number | null)[]} rows_in
 * @property {number | null} rows_out
 * @property {string[]} changes
 * @property {Parameters<typeof joinPicture>[0][]} joins
 * @property {string[]} findings
 */

const MOST_LINKS = 2;
const MOST_INPUTS = 3;
const OFFER =
  "An audit counts each step's rows and each join's keys, with extra queries. It runs the query again, " +
  "and calls its Python functions several times. The extra queries write nothing.";

/**
 * @param {Run} run
 * @param {Store} store
 */
export function stepsView(run, store) {
  /** @type {StepLine[]} */
  const steps = run.view.steps;
  const isAudited = Boolean(run.recording.audit);
  if (steps.length === 0) return [auditBar(run), remark("The calls that built this query were not traced.")];
  const head = [
    html("th", {}, "Line"),
    html("th", {}, "Step"),
    isAudited && ["Rows in", "Rows out", "Change"].map((title) => html("th", { class: "number" }, title)),
    html("th", {}, "Nodes"),
  ];
  const rows = steps.map((step) => stepRow(step, isAudited, run, store));
  return [auditBar(run), html("table", { class: "grid steps" }, html("thead", {}, html("tr", {}, head)), rows)];
}

/** @param {Run} run */
function auditBar({ recording, host }) {
  if (recording.audit) {
    const { wall_ns: took, failed } = recording.audit;
    const gaps = failed > 0 ? ` ${count(failed)} of its checks failed, so some counts are missing.` : "";
    return remark(`Rows of the query as written, before any filter is moved. The audit took ${duration(took)}.${gaps}`);
  }
  const action = host.audit
    ? html("button", { "data-action": "audit", onclick: () => host.audit() }, "Audit")
    : html("span", {}, "Record with ", html("code", {}, "--audit"), ".");
  return html("div", { class: "audit-offer" }, action, html("p", { class: "quiet" }, OFFER));
}

/**
 * A step is a table body of its own, so that its details have the table's whole width.
 * @param {StepLine} step
 * @param {boolean} isAudited
 * @param {Run} run
 * @param {Store} store
 */
function stepRow(step, isAudited, run, store) {
  const { source, nodes } = step;
  const key = source && lineKey(source);
  const isChosen = nodes.includes(store.state.selected) || (key !== null && key === store.state.line);
  const onclick = () => store.set({ line: key === store.state.line ? null : key });
  const code = html("code", {}, step.code);
  const figures = [rowsIn(step.rows_in), step.rows_out === null ? "" : count(step.rows_out), rowChange(step, count)];
  const main = html(
    "tr",
    {},
    html("td", { class: "quiet", title: source && matchText(source) }, step.place),
    html("td", { class: "code" }, key ? html("button", { title: "Mark its nodes in the plan", onclick }, code) : code),
    isAudited && figures.map((text, index) => html("td", { class: index === 2 ? "number quiet" : "number" }, text)),
    html(
      "td",
      { class: "made" },
      html(
        "div",
        {},
        nodes.slice(0, MOST_LINKS).map((id) => nodeLink(run.nodes.get(id), store, "")),
        nodes.length > MOST_LINKS && html("span", { class: "quiet" }, `+${nodes.length - MOST_LINKS}`),
      ),
    ),
  );
  const details = [
    step.changes.length > 0 && html("p", { class: "quiet" }, step.changes.join(" · ")),
    ...step.joins.map(joinPicture),
    ...step.findings.map((title) => findingLink(title, store)),
  ].filter(Boolean);
  return html(
    "tbody",
    { "data-query-step": step.id, class: isChosen ? "chosen" : null },
    main,
    details.length > 0 && html("tr", { class: "details" }, html("td"), html("td", { colspan: 5 }, details)),
  );
}

/** @param {(number | null)[]} rows */
function rowsIn(rows) {
  if (rows.includes(null)) return "";
  const total = rows.reduce((/** @type {number} */ sum, each) => sum + (each ?? 0), 0);
  return rows.length > MOST_INPUTS ? count(total) : rows.map(count).join(" and ");
}

/**
 * @param {string} title
 * @param {Store} store
 */
function findingLink(title, store) {
  const onclick = () => store.set({ tab: "Findings", open: true });
  return html("button", { class: "finding-link", onclick }, html("span", { class: "flag" }, "!"), title);
}
