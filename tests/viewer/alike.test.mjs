import assert from "node:assert/strict";
import { test } from "node:test";

import { Alike } from "../../workbench/planscope/render/html/viewer/alike/folds.js";
import {
  badgeText,
  commonCaption,
  commonState,
  knownSum,
  tallyText,
} from "../../workbench/planscope/render/html/viewer/alike/summaries.js";

const branch = (...nodes) => ({ nodes, pipes: nodes.map((id) => `from ${id}`) });
// Two unions, a and b, of two scans each.
const nested = new Alike([
  [branch("a", "a1", "a2"), branch("b", "b1", "b2")],
  [branch("a1"), branch("a2")],
]);
const shown = (selected, pipe = null) => Object.fromEntries(nested.shown({ selected, pipe }).nodes);

test("a place stands for all its members, through folds within folds", () => {
  assert.deepEqual(shown("sink"), { a: ["a", "b"], a1: ["a1", "b1", "a2", "b2"] });
  assert.deepEqual([nested.placeOf("b2"), nested.placeOfPipe("from b2")], ["a1", "from a1"]);
  assert.deepEqual(nested.nodesAt("sink"), ["sink"]);
});

test("a selection shows its own branch alone, in each fold that it is in", () => {
  assert.deepEqual(shown("b"), { a: ["b"], a1: ["b1", "b2"] });
  assert.deepEqual(shown("b2"), { a: ["b"], a1: ["b2"] });
  assert.deepEqual(shown(null, "from a2"), { a: ["a"], a1: ["a2"] });
});

test("what is said of a fold holds for all of it, or gives counts", () => {
  assert.deepEqual([commonState(["done", "done"]), commonState(["done", null])], ["done", "mixed"]);
  assert.equal(tallyText(["ready", "done", "done"]), "2 done, 1 ready");
  assert.deepEqual([knownSum([1, 2]), knownSum([1, null])], [3, null]);
  assert.equal(commonCaption(["x", "y", "z"]), "x and 2 others");
  assert.equal(badgeText({ shown: 2000, all: 2000, running: 1, marked: 2000 }), "× 2,000 · 1 active");
  assert.equal(badgeText({ shown: 1, all: 520, running: 1, marked: 0 }), "1 of 520");
});
