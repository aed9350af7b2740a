import assert from "node:assert/strict";
import { test } from "node:test";

import { partsOf, rowChange } from "../../workbench/planscope/render/html/viewer/steps/join-parts.js";

test("a side's bar has only the kinds of row that occur", () => {
  const side = { name: "left", keys: "k", rows: 8, once: 6, several: 0, none: 0, null_key: 2, remarks: [] };
  assert.deepEqual(
    partsOf(side).map(({ kind, share }) => [kind, share]),
    [
      ["once", 0.75],
      ["null_key", 0.25],
    ],
  );
  assert.deepEqual(partsOf({ ...side, rows: 0, once: 0, null_key: 0 }), []);
});

test("a join's change is against its left input, and a union's against all", () => {
  assert.equal(rowChange({ rows_in: [10, 4], rows_out: 12, joins: [{}] }, String), "+2");
  assert.equal(rowChange({ rows_in: [10, 4], rows_out: 14, joins: [] }, String), "");
  assert.equal(rowChange({ rows_in: [10], rows_out: 7, joins: [] }, String), "−3");
});

test("no change is given where a count is unknown", () => {
  assert.equal(rowChange({ rows_in: [null], rows_out: 7, joins: [] }, String), "");
  assert.equal(rowChange({ rows_in: [], rows_out: 7, joins: [] }, String), "");
});
