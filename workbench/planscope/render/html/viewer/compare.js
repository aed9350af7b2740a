// This run beside an earlier one: the nodes that came and went, and the change in rows, time and memory.

import { picker } from "./controls.js";
import { html, remark } from "./dom.js";
import { count, duration, size } from "./format.js";
import { nodeLink, swatch } from "./marks.js";
import { sortableTable } from "./table.js";
import { bounded, isCutShort } from "./times/bounds.js";
import { sameResults } from "./trace/same-results.js";

const STATUSES = { same: "", changed: "changed", added: "came", removed: "went" };

const isWhole = (statuses) => !statuses.some(isCutShort);
const areKnown = ({ before, after }) => before !== null && after !== null;

export function compareView(run, store, order) {
  const { baselines, baseline, compareWith } = run.host;
  if (baselines.length === 0)
    return remark("Run this query again, or run or open another, and compare the two here.");
  const labels = baselines.map((label) => [label, label]);
  const entries = baseline === null ? [["", "Choose a run"], ...labels] : labels;
  const { comparison } = run.view;
  const findings = (title, list) =>
    list.length > 0 && html("p", {}, html("b", {}, `${title}: `), list.map((each) => each.title).join("; "));
  return [
    html(
      "div",
      { class: "compared" },
      html("label", {}, "From ", picker("Compare with", entries, baseline, compareWith), " to this run"),
      comparison && [
        sameResults(run, store),
        totals(comparison),
        comparison.remark && html("p", { class: "quiet" }, comparison.remark),
        findings("Findings gone", comparison.findings_gone),
        findings("New findings", comparison.findings_new),
        findings("Only in the first run, and not known to be gone", comparison.findings_only_before),
        findings("Only in this run, and not known to be new", comparison.findings_only_after),
      ],
    ),
    comparison
      ? nodeChanges(run, store, comparison.nodes, order)
      : remark("Choose an earlier run, or change this query and run it again."),
  ];
}

export function totals(comparison, heading = null) {
  const { statuses, wall_ns, function_ns, peak_bytes, peak_growth, peak_resident, result_rows, nodes } =
    comparison;
  const number = (missing) => nodes.filter(({ status }) => status !== missing).length;
  const figures = [
    ["Time", wall_ns, duration],
    ...(areKnown(function_ns) ? [["In Python", function_ns, duration]] : []),
    ...(!areKnown(peak_bytes) && areKnown(peak_growth)
      ? [
          ["Memory growth", peak_growth, size],
          ["Peak memory", peak_resident, size],
        ]
      : [["Peak memory", peak_bytes, size]]),
    ["Result rows", result_rows, count],
  ];
  const entries = [
    ...(isWhole(statuses) ? [] : [["Outcome", shift({ before: statuses[0], after: statuses[1] }, String)]]),
    ...figures.map(([name, change, format]) => [name, measuredShift(change, format, statuses)]),
    ["Nodes", shift({ before: number("added"), after: number("removed") }, count)],
  ];
  return html(
    "p",
    { class: "totals" },
    heading && html("b", {}, heading),
    entries.map(([name, value]) => html("span", {}, html("span", { class: "quiet" }, name), " ", value)),
  );
}

/** The figure of a run that was cut short is a lower bound. */
export function measuredShift(change, format, statuses) {
  if (isWhole(statuses) || (change.before === null && change.after === null))
    return shift(change, format);
  const [before, after] = statuses.map((status) => bounded(format, isCutShort(status)));
  return [`${before(change.before)} → `, html("b", {}, after(change.after))];
}

/** `relative` is there only where a change may be claimed. */
function shift({ before, after, relative = null }, format) {
  if (before === after) return format(after);
  return [
    `${format(before)} → `,
    html("b", {}, format(after)),
    relative && html("span", { class: "quiet" }, ` ${relative.replace("-", "−")}`),
  ];
}

function nodeChanges(run, store, nodes, order) {
  const { statuses } = run.view.comparison;
  const figure = (name, key, format) => ({
    name,
    meaning: "Sorts by the size of the change.",
    numeric: true,
    value: (node) =>
      node[key].before === null && node[key].after === null
        ? null
        : Math.abs(node[key].after - node[key].before),
    cell: ({ status, [key]: change }) =>
      status === "added" || status === "removed"
        ? bounded(format, isCutShort(statuses[status === "added" ? 1 : 0]))(change.before ?? change.after)
        : measuredShift(change, format, statuses),
  });
  const name = ({ b, kind, style, subject, lines_removed, lines_added }) => [
    b === null
      ? html(
          "span",
          { class: "node-link" },
          swatch(style),
          html("s", { class: "cut" }, `${kind} ${subject ?? ""}`),
        )
      : nodeLink(run.nodes.get(b), store),
    [...lines_removed.map((line) => `− ${line}`), ...lines_added.map((line) => `+ ${line}`)].map((line) =>
      html("div", { class: "detail quiet cut", title: line }, line),
    ),
  ];
  const columns = [
    { name: "Change", value: ({ status }) => STATUSES[status] || null },
    { name: "Node", value: ({ kind }) => kind, cell: name },
    figure("Rows out", "rows_out", count),
    figure("Busy", "busy_ns", duration),
    figure("Peak memory", "peak_bytes", size),
  ];
  order.by ??= "Change";
  return sortableTable(columns, nodes, order, ({ b, status }) => ({
    "data-change": status,
    class: b !== null && b === store.state.selected ? "chosen" : null,
  }));
}
