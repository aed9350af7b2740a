import assert from "node:assert/strict";
import { test } from "node:test";

import { inputName } from "../../workbench/planscope/render/html/viewer/inspector/rows.js";
import { termsIn } from "../../workbench/planscope/render/html/viewer/inspector/terms.js";

const names = (type, quantities) => [0, 1].map((recv_port) => inputName({ op: { type }, quantities }, { recv_port }));

test("a join's inputs are named, and a build side that was inferred says so", () => {
  assert.deepEqual(names("join", { build_side: "right" }), ["left", "right, the build side"]);
  assert.equal(names("join", { build_side: "left", inferred: ["build_side"] })[0], "left, probably the build side");
  assert.deepEqual(names("union", {}), [null, null]);
});

test("only the terms that a text uses are explained", () => {
  assert.deepEqual(termsIn("Morsels in 4. It reports imports.").map(([name]) => name), ["Morsel"]);
});
