// All that is known about the selected node.

import { backToFold } from "./alike/details.js";
import { classLink } from "./class-source.js";
import { iconButton } from "./controls.js";
import { html } from "./dom.js";
import { delegation } from "./engines/names.js";
import { findingLinks } from "./findings.js";
import { toggleFold } from "./folding.js";
import { count, duration } from "./format.js";
import { disclosure } from "./inspector/disclosure.js";
import { keyFigures, metricsTable } from "./inspector/metrics.js";
import { pipeList } from "./inspector/pipe-list.js";
import { holdsNow } from "./live.js";
import { swatch } from "./marks.js";
import { buildSide } from "./optimizer.js";
import { OVERVIEW } from "./overview/step.js";
import { lineKey } from "./run.js";
import { stepList } from "./steps/step-list.js";
import { codeAt, matchText } from "./steps/steps.js";
import { hasLowerBounds } from "./times/bounds.js";
import { functionFacts } from "./times/functions.js";
import { STYLES } from "./vocabulary.js";
import { whyBlocked } from "./waiting.js";

export function nodeDetails(run, store) {
  const { phase, update, selected, folded } = store.state;
  const node = run.nodes.get(selected);
  const close = iconButton("Close", "close", () => store.set({ selected: null }));
  const style = STYLES[node.style];
  const stepsTitle = node.source?.inferred ? "Probably from one of these steps" : "From these steps";
  const delegated = delegation(run.recording.engine, node);
  const showSource = (source) => store.set({ line: lineKey(source), tab: "Source", open: true });
  return [
    html("h2", {}, html("span", {}, node.kind, " ", html("span", { class: "quiet" }, node.id)), close),
    backToFold(run, store, node.id),
    keyFigures(run, node.id),
    run.isPresent(phase) ? holdsNow(run, node) : update === null && activity(run, phase, node),
    delegated && html("p", { "data-delegated": "" }, delegated),
    whyBlocked(run, store),
    findingLinks(run, store, node.id),
    node.source && section(matchText(node.source), sourceLines(run, node), "place"),
    section("Inputs", pipeList(run, store, node.id, "receiver")),
    section("Outputs", pipeList(run, store, node.id, "sender")),
    node.functions.map((use) => pythonFunction(run, use)),
    section("What it does", [
      node.detail.length > 0 && html("pre", { "data-detail": "" }, node.detail.join("\n")),
      html(
        "p",
        {},
        swatch(node.style),
        html("b", {}, `${style.name}. `),
        node.reason ? `It ${node.reason}.` : style.meaning,
      ),
      classLink(run, node),
    ]),
    section(factsTitle(run), pairs(marked(node))),
    section("Build side", buildSide(run, node.id)),
    section("Metrics", metricsTable(run, store, node.id)),
    section(stepsTitle, stepList(run.stepsOf(node.id), node.source?.file, showSource)),
    section("Columns sent", columns(node.columns ?? {})),
    node.label && disclosure(store, "label", "The engine's own label", html("pre", { "data-label": "" }, node.label)),
    run.hasSubtree(node.id) &&
      html(
        "button",
        { onclick: () => toggleFold(run, store, node.id) },
        folded.has(node.id) ? "Unfold its inputs" : "Fold its inputs",
      ),
  ];
}

function section(title, content, kind = null) {
  return content !== null && html("section", { class: kind }, html("h3", {}, title), content);
}

function factsTitle(run) {
  if (run.live) return "As of its last state update";
  return hasLowerBounds(run) ? "As of the run's last report" : "Decided during the run";
}

function pythonFunction(run, use) {
  const facts = functionFacts(use, { count: run.total(count), duration: run.total(duration) });
  return section(`Python function ${use.name ?? ""}`, pairs(facts));
}

function activity(run, phase, node) {
  if (phase === OVERVIEW) return null;
  const state = run.state(phase, node.id);
  let role = run.isRunning(phase, node.id) ? "runs" : "does not run";
  if (run.isBlocker(phase, node.id)) role = "runs as a pipeline blocker";
  const standing = (opening) => state && [`${opening} state is `, html("b", {}, state), "."];
  if (run.isEnd(phase)) return state && html("p", { class: "quiet" }, standing("Its last"));
  const now = run.isWaitingToSend(phase, node.id) ? ["It is ", html("b", {}, "waiting"), " to send its rows."] : standing("Its");
  return html("p", { class: "quiet" }, `In phase ${phase + 1} it ${role}. `, now);
}

function sourceLines(run, { source }) {
  const code = codeAt(source, run.sourceFiles().get(source.file));
  return code === null ? [] : html("pre", {}, code);
}

function marked({ facts, inferred_facts }) {
  const mark = ([name, value]) => [name, inferred_facts.includes(name) ? `${value} (inferred)` : value];
  return Object.fromEntries(Object.entries(facts).map(mark));
}

/** Where no type is known, the names alone. */
function columns(types) {
  const names = Object.keys(types);
  const hasTypes = Object.values(types).some((type) => type !== "unknown");
  return hasTypes || names.length === 0 ? pairs(types) : html("p", {}, names.join(", "));
}

function pairs(object) {
  const entries = Object.entries(object);
  const terms = entries.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  return entries.length > 0 ? html("dl", {}, terms) : null;
}
