// A table that sorts by any column.

import { fill, html } from "./dom.js";

const collator = new Intl.Collator("en", { numeric: true });

/**
 * A column has a `name` and a `value(row)` to sort by. It may have a `cell(row)` to show in its place, a
 * `meaning`, and `numeric`. `order` is kept by the caller, so that it outlasts a step to another phase.
 */
export function sortableTable(columns, rows, order, rowAttributes) {
  const body = html("tbody");
  const heads = columns.map((column) => {
    const onclick = () => {
      order.descending = order.by === column.name ? !order.descending : Boolean(column.numeric);
      order.by = column.name;
      draw();
    };
    const attributes = { scope: "col", class: column.numeric ? "number" : null, title: column.meaning };
    return html("th", attributes, html("button", { onclick }, column.name));
  });

  function draw() {
    const sorted = columns.find(({ name }) => name === order.by);
    const direction = order.descending ? "descending" : "ascending";
    heads.forEach((head, index) => (head.ariaSort = columns[index] === sorted ? direction : null));
    const ordered = sorted
      ? rows.toSorted((a, b) => compare(sorted.value(a), sorted.value(b), order.descending))
      : rows;
    fill(
      body,
      ordered.map((row) =>
        html(
          "tr",
          rowAttributes(row),
          columns.map((column) => cell(column, row)),
        ),
      ),
    );
  }

  draw();
  return html("table", { class: "grid" }, html("thead", {}, html("tr", {}, heads)), body);
}

function cell(column, row) {
  return html("td", { class: column.numeric ? "number" : null }, (column.cell ?? column.value)(row));
}

/** What is unknown comes last, whichever the direction. */
function compare(a, b, descending) {
  if (a === null || b === null) return (a === null) - (b === null);
  const difference = typeof a === "number" ? a - b : collator.compare(a, b);
  return descending ? -difference : difference;
}
