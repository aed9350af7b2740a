import assert from "node:assert/strict";
import { test } from "node:test";

import {
  cardsByNode,
  firstCard,
  inquiryTaker,
} from "../../workbench/planscope/render/html/viewer/trace/inquiry.js";

const card = (step, count, more = {}) => ({ step, count, table: null, is_to_blame: false, rows: null, ...more });
const pipes = (...pairs) => pairs.map(([sender, receiver]) => ({ sender, receiver }));

test("a scan shows its own table, and any other node its last step", () => {
  const cards = [
    card("s1", 2, { table: "a.csv" }),
    card("s1", 3, { table: "b.csv" }),
    card("s1", 4),
    card("s2", 1),
  ];
  const nodes = [
    { id: "a", steps: ["s1"], op: { table: "a" } },
    { id: "b", steps: ["s1"], op: { table: "b" } },
    { id: "c", steps: ["s3"] },
    { id: "join", steps: ["s1", "s2"] },
    { id: "sink", steps: ["s4"] },
  ];

  const lit = cardsByNode(
    { cards, unlit: ["s3"] },
    nodes,
    pipes(["a", "join"], ["b", "join"], ["b", "c"], ["join", "sink"]),
  );

  assert.deepEqual(
    [...lit].map(([id, own]) => [id, own?.count]),
    [
      ["a", 2],
      ["b", 3],
      ["join", 1],
      ["sink", undefined],
    ],
  );
});

test("a scan takes the blame for a filter that moved into it, and the light ends there", () => {
  const cards = [card("s1", 1, { table: "" }), card("s2", 0, { is_to_blame: true })];
  const nodes = [
    { id: "scan", steps: ["s1", "s2"] },
    { id: "sink", steps: [] },
  ];

  assert.deepEqual(
    [...cardsByNode({ cards, unlit: ["s3"] }, nodes, pipes(["scan", "sink"]))],
    [["scan", cards[1]]],
  );
  assert.equal(firstCard(cards), 1);
});

test("the same news do not undo the user's choice of a card", () => {
  const changes = [];
  const take = inquiryTaker({ set: (change) => changes.push(change) });
  const text = JSON.stringify({ answer: { cards: [card("s1", 1), card("s2", 1, { rows: {} })] } });

  [null, text, text, null].forEach(take);

  assert.deepEqual(
    changes.map((change) => change.card),
    [1, 0],
  );
});
