// The inspector for a fold: its sums, what its members do in the phase, and the way to any one of them.

import { iconButton, picker } from "../controls.js";
import { html } from "../dom.js";
import { count, duration, size } from "../format.js";
import { caption, nodeLink } from "../marks.js";
import { own } from "../values.js";
import { knownSum, tally, tallyText } from "./summaries.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {{title: string, count: number, named: [string, string][], median: string}} Outliers */

const MOST_NAMED = 3;

/** @type {[string, string, (value: number | null) => string][]} */
const SUMS = [
  ["Busy", "busy_ns", duration],
  ["Rows in", "rows_in", count],
  ["Rows out", "rows_out", count],
  ["Spilled", "spilled_bytes", size],
];

/**
 * For the fold of the store's `alike` node.
 * @param {any} run
 * @param {any} store
 * @returns {Child[]}
 */
export function foldDetails(run, store) {
  /** @type {string[]} */
  const ids = run.alike.nodesAt(store.state.alike);
  const close = iconButton("Close", "close", () => store.set({ alike: null }));
  const entries = ids.map((id) => [id, `${id} ${caption(run.nodes.get(id))}`]);
  const choices = [["", `Show one of the ${count(ids.length)}`], ...entries];
  return [
    html("h2", {}, html("span", {}, `${run.nodes.get(ids[0]).kind} × ${count(ids.length)}`), close),
    html("p", { class: "quiet" }, "One node from each of several alike branches, which are drawn as one."),
    picker("Show one of them", choices, null, (id) => store.set({ selected: id })),
    inThisPhase(run, store, ids),
    findings(run, store, ids),
    section(`Sums over all ${count(ids.length)}`, sums(run, ids)),
    outliers(run, store, ids),
  ];
}

/**
 * For a node's inspector: the way back to the fold that it is in, if any.
 * @param {any} run
 * @param {any} store
 * @param {string} id
 */
export function backToFold(run, store, id) {
  const all = count(run.alike.nodesAt(id).length);
  const back = html("button", { onclick: () => store.set({ alike: id }) }, `Show all ${all}`);
  return run.alike.nodesAt(id).length > 1 && html("p", { class: "one-of" }, `One of ${all} alike nodes.`, back);
}

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);

/** @type {(name: string, value: string) => Child} */
const term = (name, value) => [html("dt", {}, name), html("dd", {}, value)];

/**
 * Links to a few nodes, each with its figure or else its id, and how many more there are.
 * @param {any} run
 * @param {any} store
 * @param {(string | [string, string])[]} named
 */
function links(run, store, named, all = named.length) {
  const items = named.slice(0, MOST_NAMED).map((each) => {
    const [id, figure] = typeof each === "string" ? [each, each] : each;
    return html("li", {}, nodeLink(run.nodes.get(id), store), html("span", {}, figure));
  });
  const rest = all > items.length && html("li", { class: "quiet" }, `and ${count(all - items.length)} more`);
  return html("ul", { class: "members" }, items, rest);
}

/** @type {(run: any, ids: string[]) => HTMLElement} */
function sums(run, ids) {
  const terms = SUMS.map(([name, key, format]) => {
    const sum = knownSum(ids.map((id) => run.nodes.get(id).metrics[key]));
    const isWorthSaying = sum !== null && (sum > 0 || key === "rows_out");
    return isWorthSaying && term(name, run.total(format)(sum));
  });
  return terms.some(Boolean) ? html("dl", {}, terms) : html("p", { class: "quiet" }, "Nothing was measured.");
}

/** @type {(run: any, store: any, ids: string[]) => Child} */
function outliers(run, store, ids) {
  /** @type {Outliers[]} */
  const kinds = own(run.view.folding.outliers, ids[0]) ?? [];
  return kinds.map(({ title, count: all, named, median }) =>
    section(`Outliers: ${title} (median ${median})`, links(run, store, named, all)),
  );
}

/** @type {(run: any, store: any, ids: string[]) => Child} */
function findings(run, store, ids) {
  const members = new Set(ids);
  /** @type {{rule: string, node: string}[]} */
  const found = run.view.findings.filter((/** @type {{node: string}} */ { node }) => members.has(node));
  return tally(found.map(({ rule }) => rule)).map(([name]) => {
    const nodes = [...new Set(found.filter(({ rule }) => rule === name).map(({ node }) => node))];
    return section(`Finding: ${name}, on ${count(nodes.length)} of them`, links(run, store, nodes));
  });
}

/** @type {(run: any, store: any, ids: string[]) => Child} */
function inThisPhase(run, store, ids) {
  const { phase, update } = store.state;
  if (run.phases[phase] === undefined) return null;
  const moment = run.moment(phase, update);
  const active = ids.filter((id) => moment.active.has(id));
  const states = ids.map((id) => moment.state(id)).filter((state) => state !== null);
  /** @type {(name: string, role: string, end: string) => Child} */
  const ports = (name, role, end) => {
    const pipes = ids.flatMap((id) => run.pipesAt(id).filter((/** @type {any} */ pipe) => pipe[role] === id));
    const ends = pipes.map((pipe) => moment.ports(pipe)?.[end]).filter(Boolean);
    return ends.length > 0 && term(name, tallyText(ends));
  };
  return section(
    run.phaseName(phase),
    html(
      "dl",
      {},
      states.length > 0 && term("States", tallyText(states)),
      ports("Output ports", "sender", "send"),
      ports("Input ports", "receiver", "recv"),
      term(update === null ? "Running" : "Updating", `${count(active.length)} of ${count(ids.length)}`),
    ),
    active.length < ids.length && links(run, store, active),
  );
}
