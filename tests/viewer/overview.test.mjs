import assert from "node:assert/strict";
import { test } from "node:test";

import { Alike } from "../../workbench/planscope/render/html/viewer/alike/folds.js";
import { compacted } from "../../workbench/planscope/render/html/viewer/overview/compact.js";
import { figuresOf, percent } from "../../workbench/planscope/render/html/viewer/overview/figures.js";
import { headline } from "../../workbench/planscope/render/html/viewer/overview/headline.js";
import { barParts, phaseTimes } from "../../workbench/planscope/render/html/viewer/overview/phase-times.js";
import { rankedBy } from "../../workbench/planscope/render/html/viewer/overview/ranking.js";
import { nodeOfFailedStep, openingPhase, OVERVIEW } from "../../workbench/planscope/render/html/viewer/overview/step.js";

const UNKNOWN = Object.fromEntries(
  ["busy_ns", "share", "memory_bytes", "memory_basis", "time", "percent", "memory", "place"].map((key) => [key, null]),
);
const busy = (ms) => ({ busy_ns: ms * 1e6, share: ms / 100, time: `${ms} ms`, percent: `${ms}%` });
const held = (bytes, basis = "held") => ({ memory_bytes: bytes, memory_basis: basis, memory: `${bytes} B` });
const plain = (text) => text.replaceAll("\u00a0", " ");

function runOf(nodes, folds = []) {
  const figures = Object.fromEntries(Object.entries(nodes).map(([id, known]) => [id, { ...UNKNOWN, ...known }]));
  return {
    live: null,
    recording: { outcome: { status: "ok" } },
    view: { figures, findings: [], unattributed: { run_ns: null } },
    nodes: new Map(Object.entries(nodes)),
    alike: new Alike(folds.map((ids) => ids.map((id) => ({ nodes: [id], pipes: [] })))),
    name: (id) => `the ${id.replace(/\d/, "")}`,
  };
}

test("a run opens on the overview, a lesson on its start, and one that did not finish where it stopped", () => {
  const opening = (status, guide, phases = [{}, {}, {}]) =>
    openingPhase({ phases, view: { guide }, recording: { outcome: { status } } });
  assert.deepEqual([opening("ok", null), opening("ok", {}), opening("error", null, [])], [OVERVIEW, 0, OVERVIEW]);
  for (const status of ["error", "killed", "cancelled", "incomplete"]) assert.equal(opening(status, null), 2);
});

test("the call that failed selects its node, unless it became several", () => {
  const nodes = [{ id: "a", steps: ["s1"] }, { id: "b", steps: ["s1", "s2"] }];
  const found = ["s2", "s1", null].map((step) => nodeOfFailedStep({ outcome: { step }, nodes }));
  assert.deepEqual(found, ["b", null, null]);
});

test("a fold adds its times, and its largest peak is a lower bound", () => {
  const run = runOf({ a: { ...busy(10), ...held(5), place: "x:1" }, b: { ...busy(30), ...held(9), place: "x:2" }, c: {} });
  const { time, percent: share, memory, place } = figuresOf(run, ["a", "b"]);
  assert.deepEqual([plain(time), share, plain(memory), place], ["40 ms", "40%", "≥ 9 B", null]);
  assert.equal(plain(figuresOf(run, ["a", "c"]).time), "≥ 10 ms");
});

test("only nothing is 0%, and only all is 100%", () => {
  assert.deepEqual([0, 0.004, 0.5, 0.996, 1].map(percent), ["0%", "<1%", "50%", ">99%", "100%"]);
});

test("alike nodes rank as one", () => {
  const run = runOf({ sort: busy(40), scan1: busy(30), scan2: busy(30), sink: {} }, [["scan1", "scan2"]]);
  assert.deepEqual(rankedBy(run, "busy_ns").map(({ ids }) => ids), [["scan1", "scan2"], ["sort"]]);
  assert.equal(plain(headline(run)), "The scan and 1 like it took the most time: 60 ms (60%).");
});

test("the sentence tells two nodes of one name apart, and claims no most from sizes that only some report", () => {
  assert.match(headline(runOf({ scan1: busy(60), scan2: held(7) })), /Another scan held the most memory: 7 B\.$/);
  assert.match(headline(runOf({ scan: { ...busy(60), ...held(7, "growth") } })), /Memory grew most for it/);
  assert.doesNotMatch(headline(runOf({ scan: busy(60), join: held(7, "built") })), /memory/i);
});

test("a phase's time has its state updates, and one that was cut short lasts until the run's end", () => {
  const phases = [
    { update_start_ns: 0, start_ns: 5, end_ns: 10 },
    { update_start_ns: null, start_ns: 10, end_ns: null },
  ];
  assert.deepEqual(barParts(phaseTimes(phases, 40)), [0.25, 0.75]);
  assert.deepEqual(barParts([10, null]), [0.5, 0.5]);
});

test("compact boxes keep their gaps, and pipes still end on them", () => {
  const box = (y) => ({ x: 0, y, width: 100, height: 54 });
  const boxes = new Map(Object.entries({ sink: box(16), scan: box(102) }));
  const drawing = compacted({ height: 172, boxes, paths: new Map([["p", [[50, 102], [50, 70]]]]) });
  const [sink, scan] = drawing.boxes.values();
  assert.deepEqual([sink.height, scan.y - sink.y - sink.height, drawing.height], [42, 32, 148]);
  assert.deepEqual(drawing.paths.get("p"), [[50, scan.y], [50, sink.y + sink.height]]);
});
