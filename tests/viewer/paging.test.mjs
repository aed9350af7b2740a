import assert from "node:assert/strict";
import { test } from "node:test";

import { nextTop, previousTop } from "../../workbench/planscope/render/html/viewer/teaching/paging.js";

/** Blocks of these heights, 10 apart. A negative height is a heading's. */
function stacked(...heights) {
  let top = 0;
  return heights.map((height) => {
    const block = { top, bottom: top + Math.abs(height), isHeading: height < 0 };
    top = block.bottom + 10;
    return block;
  });
}

function screens(blocks, turn, top) {
  const tops = [];
  for (let at = top; at !== null; at = turn(blocks, { top: at, height: 100 })) tops.push(at);
  return tops;
}

test("the next screen starts with the first block that was cut", () => {
  assert.deepEqual(screens(stacked(40, 40, 40, 60, 20), nextTop, 0), [0, 100, 150]);
});

test("a heading stays with its text", () => {
  assert.deepEqual(screens(stacked(60, -20, 40), nextTop, 0), [0, 70]);
  assert.deepEqual(screens(stacked(60, -20, 90), nextTop, 0), [0, 100]);
});

test("a block that is taller than the screen is read in overlapping parts", () => {
  assert.deepEqual(screens(stacked(50, 250), nextTop, 0), [0, 60, 145, 230]);
});

test("going back ends each screen with the last block that was cut", () => {
  assert.deepEqual(screens(stacked(40, 40, 40, 60, 20), previousTop, 140), [140, 40, 0]);
});
