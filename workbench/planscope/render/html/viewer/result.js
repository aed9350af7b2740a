// The first rows of each result, in the query's own order.

import { html, remark } from "./dom.js";
import { count, plural } from "./format.js";
import { table } from "./table.js";
import { ask } from "./trace/inquiry.js";

export function results(run, store) {
  const all = run.view.results;
  const why = (result) => (row, column) => ask(run, store, { kind: "why", result, row, column });
  return all.map((rows, index) => resultTable(rows, index, all.length, run.host.ask ? why(index) : undefined));
}

/** With `pick`, a click on a cell calls it with the row's number and the column's name. */
export function resultTable({ height, width, columns }, index = 0, total = 1, pick = undefined) {
  const shown = columns[0]?.cells.length ?? 0;
  const align = (column) => (column.numeric ? "number" : null);
  const head = columns.map((column) =>
    html(
      "th",
      { scope: "col", class: align(column) },
      column.name,
      " ",
      html("span", { class: "quiet" }, column.type),
    ),
  );
  const rows = Array.from({ length: shown }, (_, row) =>
    html(
      "tr",
      pick ? pickable(row, columns, pick) : {},
      columns.map((column) =>
        html("td", { class: align(column) }, column.cells[row] ?? html("i", { class: "quiet" }, "null")),
      ),
    ),
  );
  const remarks = [
    total > 1 && `Result ${index + 1} of ${total}.`,
    shown < height && `The first ${count(shown)} of ${plural(height, "row")}.`,
    columns.length < width && `The first ${columns.length} of ${plural(width, "column")}.`,
  ].filter(Boolean);
  return [remarks.length > 0 && remark(remarks.join(" ")), table("grid result", head, rows)];
}

function pickable(row, columns, pick) {
  const column = ({ target }) => columns[target.closest("td")?.cellIndex]?.name ?? null;
  return {
    class: "pickable",
    tabindex: 0,
    title: "Click to trace this row",
    // A drag that selects text ends in a click too.
    onclick: (event) => String(getSelection()) === "" && pick(row, column(event)),
    onkeydown: (event) => event.key === "Enter" && pick(row, null),
  };
}
