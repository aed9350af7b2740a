import assert from "node:assert/strict";
import { test } from "node:test";

import { stateOf, toneOf } from "../../workbench/planscope/render/html/viewer/fixes/fix-state.js";

test("a fix can be applied only to the text that ran", () => {
  const state = (editor, fixed = "new") => stateOf({ editor, ran: "old", fixed, proof: null });
  assert.deepEqual([state("old"), state("new"), state("other"), state("old", null)], ["ready", "applied", "edited", "none"]);
});

test("a verdict is good only if the rows are the same and the fix helps", () => {
  const tone = (result, helps) => toneOf({ result, helps, sentences: [] });
  assert.deepEqual([tone("same", true), tone("reordered", true)], ["good", "good"]);
  assert.deepEqual([tone("same", false), tone("unstable", true)], ["neutral", "neutral"]);
  assert.deepEqual([tone("different", true), tone("failed", false)], ["bad", "bad"]);
});
