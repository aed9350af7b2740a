import assert from "node:assert/strict";
import { test } from "node:test";

import { Outbox } from "../../workbench/planscope/app/client/outbox.js";
import { Saved } from "../../workbench/planscope/app/client/saved.js";
import { Workspace } from "../../workbench/planscope/app/client/workspace.js";

function newStorage() {
  const items = new Map();
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index],
    getItem: (key) => items.get(key),
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  };
}

const entry = (label) => ({
  label,
  address: null,
  query: { file: label, text: `${label} as written`, sql: label.endsWith(".sql") },
  lesson: null,
});

const listing = (changes = {}) => ({
  session: "first",
  entries: [entry("a.py"), entry("b.sql")],
  picked: { number: 1, label: "a.py", run: false },
  blank: { python: "a.py", sql: "b.sql" },
  uploads: [],
  ...changes,
});

/** A page that has loaded. `sent` has every action by its number, and `answer` takes them all. */
function load(storage = newStorage(), changes = {}) {
  const [outbox, sent] = [new Outbox(), []];
  outbox.deliver = (actions) => Object.entries(actions).forEach(([number, action]) => (sent[number - 1] = action));
  const workspace = new Workspace(new Saved(storage), outbox);
  workspace.takeListing(listing(changes));
  const answer = (text = workspace.text) =>
    workspace.takeReceipt({ taken: sent.length, ran: { label: "a.py", text, disabled_rules: [], error_line: 2 } });
  answer();
  return { workspace, sent, answer, storage, outbox };
}

test("a late answer changes neither the text nor the query on show", () => {
  const { workspace, answer } = load();
  workspace.type("a.py", "mine");
  workspace.switchTo("sql");
  workspace.type("b.sql", "select 1");
  workspace.takeListing(listing());
  answer("older");
  assert.deepEqual([workspace.shown, workspace.text], ["b.sql", "select 1"]);
  workspace.switchTo("python");
  assert.equal(workspace.text, "mine");
});

test("a reload brings back text, settings, rules and breakpoints, and asks for no run", () => {
  const { workspace, storage } = load();
  const condition = { kind: "rows", text: "x", only: null };
  workspace.rerun("a.py", { rule: "top_k", enabled: false });
  workspace.type("a.py", "mine");
  workspace.set("threads", 3);
  workspace.noteOrder("a.py", "add", condition, []);
  workspace.run();
  const draft = {
    text: "mine",
    settings: { threads: 3 },
    disabled_rules: ["top_k"],
    build_sides: {},
    breakpoints: [condition],
  };
  assert.deepEqual(load(storage).sent, [{ type: "show", label: "a.py", draft }]);
});

test("stored text does not run in place of a query that the server opens", () => {
  const { workspace, sent } = load();
  workspace.type("b.sql", "stored");
  workspace.takeListing(listing({ picked: { number: 2, label: "b.sql", run: true } }));
  assert.deepEqual(new Set(sent.map(({ type }) => type)), new Set(["show"]));
});

test("an action is sent again until it is taken", () => {
  const { workspace, outbox } = load();
  const deliveries = [];
  outbox.deliver = (actions) => deliveries.push(Object.keys(actions));
  workspace.run();
  workspace.run("debug");
  workspace.takeReceipt({ taken: 2 });
  workspace.resend();
  workspace.takeReceipt({ taken: 3 });
  workspace.resend();
  assert.deepEqual(deliveries, [["2"], ["2", "3"], ["3"]]);
});

test("two rules that are unticked before any answer are both off, until they are reset", () => {
  const { workspace, sent } = load();
  for (const rule of ["top_k", "factor_or"]) workspace.rerun("a.py", { rule, enabled: false });
  assert.deepEqual(sent.at(-1).draft.disabled_rules, ["top_k", "factor_or"]);
  workspace.resetChoices();
  assert.deepEqual(sent.at(-1).draft.disabled_rules, []);
});

test("a side is forced in the text that ran, and an edit that has not run waits", () => {
  const { workspace, sent } = load();
  workspace.type("a.py", "not yet run");
  workspace.rerun("a.py", { join: "n3", side: "left" });
  const { text, build_sides } = sent.at(-1).draft;
  assert.deepEqual([text, build_sides], ["a.py as written", { n3: "left" }]);
  assert.match(workspace.notice, /Press Run to run your edits/);
  workspace.run();
  assert.deepEqual([sent.at(-1).draft.text, sent.at(-1).draft.build_sides], ["not yet run", {}]);
});

test("a switched rule and a forced side can be discarded", () => {
  for (const choice of [{ rule: "top_k", enabled: false }, { join: "n3", side: "left" }]) {
    const { workspace } = load();
    assert.equal(workspace.hasChanges, false);
    workspace.rerun("a.py", choice);
    assert.equal(workspace.hasChanges, true);
    workspace.discardEdits();
    assert.equal(workspace.hasChanges, false);
  }
});

test("discarding can be undone, after a reload too, and later typing is what runs", () => {
  const first = load();
  first.workspace.type("a.py", "mine");
  first.workspace.discardEdits();
  assert.equal(first.workspace.isEdited, false);
  const { workspace, sent } = load(first.storage);
  workspace.undo();
  assert.equal(workspace.text, "mine");
  workspace.discardEdits();
  workspace.type("a.py", "newer");
  workspace.undo();
  workspace.run();
  assert.equal(sent.at(-1).draft.text, "newer");
});

test("a breakpoint that does not fit a later run is kept, and a mistyped one is replaced", () => {
  const { workspace } = load();
  const [old, typo, mended] = ["old", "typo", "mended"].map((text) => ({ kind: "rows", text, only: null }));
  const unfit = (...conditions) => conditions.map((condition) => ({ condition, problem: "no such column" }));
  workspace.noteOrder("a.py", "add", old, []);
  workspace.run("debug");
  workspace.noteOrder("a.py", "add", typo, unfit(old));
  workspace.noteOrder("a.py", "add", mended, unfit(old, typo));
  assert.deepEqual(workspace.draftOf("a.py").breakpoints, [old, mended]);
});

test("a server that has forgotten the tab is given its edited files, and the lost uploads are named", () => {
  const first = load(newStorage(), { uploads: ["sales.csv"] });
  first.workspace.type("b.sql", "mine");
  const { workspace, sent } = load(first.storage, { session: "second", entries: [entry("a.py")] });
  assert.deepEqual(sent[0], { type: "restore", label: "b.sql", file: "b.sql" });
  assert.match(workspace.notice, /no longer has its uploads: sales.csv/);
  workspace.pick("b.sql");
  assert.equal(workspace.text, "mine");
});

test("text that the storage refuses stays in the editor, and is known to be unsafe", () => {
  const { workspace, storage } = load();
  const { setItem } = storage;
  storage.setItem = () => assert.fail("full");
  workspace.type("a.py", "long");
  assert.deepEqual([workspace.text, workspace.saved.isSafe], ["long", false]);
  storage.setItem = setItem;
  workspace.type("a.py", "short");
  assert.equal(workspace.saved.isSafe, true);
});

test("clearing leaves nothing in the storage", () => {
  const { workspace, storage, sent } = load();
  workspace.type("a.py", "secret");
  workspace.forget();
  assert.deepEqual([storage.length, workspace.text, sent.at(-1)], [0, "a.py as written", { type: "forget" }]);
});
