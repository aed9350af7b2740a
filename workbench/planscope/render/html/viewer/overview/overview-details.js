// What stands beside the plan on the overview: the top nodes by time and by memory, and the findings.

import { html } from "../dom.js";
import { count, duration, size } from "../format.js";
import { nodeLink, swatch } from "../marks.js";
import { shortPlace } from "../steps/steps.js";
import { hasLowerBounds } from "../times/bounds.js";
import { MEMORY_BASES, UNATTRIBUTED } from "../vocabulary.js";
import { percent } from "./figures.js";
import { rankedBy, unattributedShare } from "./ranking.js";

/** @typedef {import("../run.js").Run} Run */
/** @typedef {import("../store.js").Store} Store */
/** @typedef {import("../dom.js").Child} Child */

const MOST_BY_TIME = 5;
const MOST_BY_MEMORY = 3;
const MOST_FINDINGS = 5;
/** A node with less than this part of the top node's figure, or of the process's memory, is not worth a row. */
const LEAST_PART = 0.01;

/**
 * @param {Run} run
 * @param {Store} store
 */
export function overviewDetails(run, store) {
  const hasRun = run.recording.outcome.status !== "not-run";
  const hint = run.phases.length > 0 ? "Click a node to inspect it, or press → to step through the phases." : "Click a node to inspect it.";
  return [
    hasRun && [timeSection(run, store), memorySection(run, store)],
    findingsSection(run, store),
    html("p", { class: "quiet hint" }, hint),
  ];
}

/**
 * @param {Run} run
 * @param {Store} store
 */
function timeSection(run, store) {
  const rows = top(run, "busy_ns", MOST_BY_TIME).map(({ ids, figures }) => ({
    share: figures.share ?? 0,
    element: nodeRow(run, store, ids, figures.percent, [figures.place, figures.time], figures.share ?? 0),
  }));
  const rest = unattributedShare(run);
  if (rest !== null) {
    const time = duration(run.view.unattributed.run_ns);
    const name = html("b", {}, "Unattributed");
    const attributes = { class: "unattributed", title: UNATTRIBUTED };
    rows.push({ share: rest, element: row(attributes, name, percent(rest), ["in no node's time", time], rest) });
  }
  rows.sort((a, b) => b.share - a.share);
  const note = hasLowerBounds(run) ? "until its last report" : "over all threads";
  // On a small screen, the findings must still show below.
  const room = MOST_BY_TIME - (run.view.findings.length > 0 ? 1 : 0);
  const list = rows.slice(0, room).map(({ element }) => element);
  return ranking("time", "Where the time went", note, list, "This recording holds no times of nodes.");
}

/**
 * @param {Run} run
 * @param {Store} store
 */
function memorySection(run, store) {
  const processPeak = run.recording.memory.reduce((most, { rss }) => Math.max(most, rss ?? 0), 0);
  const isCounted = Object.values(run.view.figures).some(({ memory_basis }) => memory_basis === "held");
  const ranked = top(run, "memory_bytes", MOST_BY_MEMORY).filter(
    ({ figures }) => isCounted || Number(figures.memory_bytes) >= LEAST_PART * processPeak,
  );
  // An estimate is a part of the process's memory, so its bar shows how much of that it explains.
  const whole = Math.max(ranked[0]?.figures.memory_bytes ?? 0, isCounted ? (run.view.peak?.held ?? 0) : processPeak);
  const rows = ranked.map(({ ids, figures }) => {
    const basis = MEMORY_BASES[figures.memory_basis ?? "held"];
    const part = Number(figures.memory_bytes) / whole;
    const element = nodeRow(run, store, ids, figures.memory, [figures.place, !isCounted && basis.name], part);
    element.title = basis.meaning;
    return element;
  });
  const note = isCounted ? "each node's peak" : processPeak > 0 && `process: ${size(processPeak)}`;
  const lack = isCounted ? "No node held any rows." : "No node is known to have held much.";
  return ranking("memory", "Where the memory went", note, rows, lack);
}

/**
 * @param {Run} run
 * @param {"busy_ns" | "memory_bytes"} key
 * @param {number} most
 */
function top(run, key, most) {
  const ranked = rankedBy(run, key).slice(0, most);
  return ranked.filter(({ figures }) => Number(figures[key]) >= LEAST_PART * Number(ranked[0].figures[key]));
}

/**
 * @param {string} name
 * @param {string} title
 * @param {Child} note
 * @param {HTMLElement[]} rows
 * @param {string} lack What to say if there are no rows.
 */
function ranking(name, title, note, rows, lack) {
  return html(
    "section",
    { class: "ranking", "data-top": name },
    html("h3", {}, title, rows.length > 0 && html("span", { class: "quiet" }, note)),
    rows.length > 0 ? html("ol", {}, rows) : html("p", { class: "quiet" }, lack),
  );
}

/**
 * @param {Run} run
 * @param {Store} store
 * @param {string[]} ids
 * @param {Child} figure
 * @param {[Child, Child]} below
 * @param {number} part
 */
function nodeRow(run, store, ids, figure, below, part) {
  const node = run.nodes.get(ids[0]);
  const link = ids.length === 1 ? nodeLink(node, store) : foldLink(node, ids.length, store);
  // Two nodes may go by one name, so the plan marks the one that a row is about.
  const point = () => store.set({ pointed: ids });
  const leave = () => store.set({ pointed: [] });
  const pointing = { onpointerenter: point, onfocusin: point, onpointerleave: leave, onfocusout: leave };
  return row({ "data-top-node": ids[0], ...pointing }, link, figure, below, part);
}

/**
 * @param {{id: string, kind: string, style: string}} node
 * @param {number} alike How many nodes it stands for.
 * @param {Store} store
 */
function foldLink({ id, kind, style }, alike, store) {
  const name = html("b", { class: "cut" }, kind);
  const onclick = () => store.set({ alike: id });
  return html("button", { class: "node-link", onclick }, swatch(style), name, `\u00a0×\u00a0${count(alike)}`);
}

/**
 * A name and its figure, two lesser facts under them, and a bar.
 * @param {import("../dom.js").Attributes} attributes
 * @param {Child} name
 * @param {Child} figure
 * @param {[Child, Child]} below
 * @param {number} part The bar's length, from 0 to 1.
 */
function row(attributes, name, figure, [left, right], part) {
  return html(
    "li",
    attributes,
    name,
    html("b", { class: "amount" }, figure),
    html("span", { class: "where quiet cut" }, left),
    html("span", { class: "amount quiet" }, right),
    html("span", { class: "bar", style: `--part: ${part}` }),
  );
}

/**
 * @param {Run} run
 * @param {Store} store
 */
function findingsSection(run, store) {
  const { findings } = run.view;
  /** @param {string | null} node */
  const open = (node) => store.set({ selected: node, tab: "Findings", open: true });
  const rows = findings.slice(0, MOST_FINDINGS).map(({ rule, node, source, title }) =>
    html(
      "li",
      { "data-top-finding": rule },
      html(
        "button",
        { class: "finding-link", title: "Show its evidence, and what to try", onclick: () => open(node) },
        html("span", { class: "flag" }, "!"),
        html("span", {}, title, " ", source && html("span", { class: "where quiet" }, shortPlace(source))),
      ),
    ),
  );
  const more = findings.length - rows.length;
  return html(
    "section",
    { class: "top-findings" },
    html("h3", {}, "Findings"),
    rows.length > 0 ? html("ol", {}, rows) : html("p", { class: "quiet" }, "No rule found a fault."),
    more > 0 && html("button", { class: "link", onclick: () => open(null) }, `and ${count(more)} more`),
  );
}
