import assert from "node:assert/strict";
import { test } from "node:test";

import { gapsIn, rowsOf, timeOutside } from "../../workbench/planscope/render/html/viewer/job/rows.js";

const query = (place, wall_ns, status = "ok") => ({ place, wall_ns, status });
const call = (place, wall_ns, peak_rss) => ({ function: "read_csv", place, wall_ns, peak_rss });
const stretch = (start_ns, end_ns, peak_rss_before, rss) => ({ start_ns, end_ns, peak_rss_before, memory: [[start_ns, rss]] });

test("a query that did not finish leads, then the costliest, and one that is gone comes last", () => {
  const queries = [
    { before: null, after: query("quick", 1) },
    { before: null, after: query("slow", 9) },
    { before: null, after: query("killed", 2, "killed") },
    { before: query("gone", 50), after: null },
  ];
  const rows = rowsOf({ comparison: { queries }, shown: { other_calls: [call("read", 2, 7), call("read", 3, 5)] } });
  assert.deepEqual(
    rows.map((row) => (row.after ?? row.before ?? row.call).place),
    ["killed", "slow", "read", "quick", "gone"],
  );
  assert.deepEqual([rows[2].call.rounds, rows[2].call.wall_ns, rows[2].call.peak_rss], [2, 5, 7]);
});

test("queries that overlap leave no gap, and the last gap has a peak only if it is the job's", () => {
  const stretches = [stretch(2, 10, 30, 50), stretch(4, 6, null, 50), stretch(12, 15, 40, 60)];
  const timeline = { stretches, end_ns: 20, summary: { peak_rss: 60 }, other_calls: [call("read", 1, 0)] };
  assert.deepEqual(gapsIn(timeline), [
    { start: 0, end: 2, peak: 30 },
    { start: 10, end: 12, peak: 40 },
    { start: 15, end: 20, peak: null },
  ]);
  assert.equal(gapsIn({ ...timeline, summary: { peak_rss: 90 } }).at(-1).peak, 90);
  assert.equal(timeOutside(timeline), 8);
});
