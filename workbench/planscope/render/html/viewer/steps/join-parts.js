// The four kinds of row on one side of a join, as the parts of a bar.

/**
 * As `SideBar` in analysis/step_lines.py.
 * @typedef {object} Side
 * @property {string} name
 * @property {string} keys
 * @property {number} rows
 * @property {number} once
 * @property {number} several
 * @property {number} none
 * @property {number} null_key
 * @property {string[]} remarks
 */

/** @type {["once" | "several" | "none" | "null_key", string][]} */
const KINDS = [
  ["once", "met one"],
  ["several", "met several"],
  ["none", "met none"],
  ["null_key", "null key"],
];

/**
 * The kinds that the side has, each with its share of the rows.
 * @param {Side} side
 */
export function partsOf(side) {
  return KINDS.filter(([kind]) => side[kind] > 0).map(([kind, words]) => ({
    kind,
    words,
    rows: side[kind],
    share: side[kind] / side.rows,
  }));
}

/**
 * How a step changed the number of rows, as "+12" or "−3". It is empty if it did not, or that is unknown.
 * A join is measured against its left input, and any other step against all its inputs together.
 * @param {{rows_in: (number | null)[], rows_out: number | null, joins: unknown[]}} step
 * @param {(rows: number) => string} format
 */
export function rowChange({ rows_in: rowsIn, rows_out: rowsOut, joins }, format) {
  const inputs = joins.length > 0 ? rowsIn.slice(0, 1) : rowsIn;
  if (rowsOut === null || inputs.length === 0 || inputs.includes(null)) return "";
  const change = inputs.reduce((/** @type {number} */ rest, rows) => rest - (rows ?? 0), rowsOut);
  return change === 0 ? "" : `${change > 0 ? "+" : "−"}${format(Math.abs(change))}`;
}
