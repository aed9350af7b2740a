// All that is known about the selected node.

import { backToFold } from "./alike/details.js";
import { classLink } from "./class-source.js";
import { iconButton } from "./controls.js";
import { html } from "./dom.js";
import { findingLinks } from "./findings.js";
import { toggleFold } from "./folding.js";
import { count, duration } from "./format.js";
import { holdsNow } from "./live.js";
import { nodeLink, portLabel, swatch } from "./marks.js";
import { buildSide } from "./optimizer.js";
import { lineKey } from "./run.js";
import { stepList } from "./steps/step-list.js";
import { codeAt, matchText } from "./steps/steps.js";
import { table } from "./table.js";
import { hasLowerBounds } from "./times/bounds.js";
import { functionFacts } from "./times/functions.js";
import { METRICS, STYLES } from "./vocabulary.js";
import { whyBlocked } from "./waiting.js";

export function nodeDetails(run, store) {
  const { phase, update, selected, folded } = store.state;
  const node = run.nodes.get(selected);
  const close = iconButton("Close", "close", () => store.set({ selected: null }));
  const style = STYLES[node.style];
  const stepsTitle = node.source?.inferred ? "Probably from one of these steps" : "From these steps";
  const showSource = (source) => store.set({ line: lineKey(source), tab: "Source", open: true });
  return [
    html("h2", {}, html("span", {}, node.kind, " ", html("span", { class: "quiet" }, node.id)), close),
    backToFold(run, store, node.id),
    run.isPresent(phase) ? holdsNow(run, node) : update === null && activity(run, phase, node),
    whyBlocked(run, store),
    findingLinks(run, store, node.id),
    html(
      "p",
      {},
      swatch(node.style),
      html("b", {}, `${style.name}. `),
      node.reason ? `It ${node.reason}.` : style.meaning,
    ),
    classLink(run, node),
    node.detail.length > 0 && html("pre", {}, node.detail.join("\n")),
    node.source && section(matchText(node.source), sourceLines(run, node), "place"),
    section(stepsTitle, stepList(run.stepsOf(node.id), node.source?.file, showSource)),
    node.functions.map((use) => pythonFunction(run, use)),
    section("Metrics", metrics(run, phase, node)),
    section(factsTitle(run), pairs(marked(node))),
    section("Build side", buildSide(run, node.id)),
    node.label && section("The engine's own label", html("pre", { "data-label": "" }, node.label)),
    section("Inputs", ports(run, store, node, "receiver")),
    section("Outputs", ports(run, store, node, "sender")),
    section("Columns sent", pairs(node.columns ?? {})),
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
  if (run.phases.length === 0) return null;
  const state = run.state(phase, node.id);
  let role = run.isRunning(phase, node.id) ? "runs" : "does not run";
  if (run.isBlocker(phase, node.id)) role = "runs as a pipeline blocker";
  const standing = (opening) => state && [`${opening} state is `, html("b", {}, state), "."];
  if (run.isEnd(phase)) return state && html("p", { class: "quiet" }, standing("Its last"));
  return html("p", { class: "quiet" }, `In phase ${phase + 1} it ${role}. `, standing("Its"));
}

function sourceLines(run, { source }) {
  const code = codeAt(source, run.sourceFiles().get(source.file));
  return code === null ? [] : html("pre", {}, code);
}

function metrics(run, phase, node) {
  const stepped = run.phases.length > 0;
  const rows = METRICS.map(({ key, name, format, meaning }) => {
    const total = node.metrics[key];
    return html(
      "tr",
      { title: meaning },
      html("th", { scope: "row" }, name),
      stepped && html("td", {}, format(run.added(phase, node.id, key))),
      html("td", { "data-metric": key, "data-value": total }, run.total(format)(total)),
    );
  });
  return table("figures", ["", ...(stepped ? [run.phaseName(phase)] : []), "Total"], rows);
}

function marked({ facts, inferred_facts }) {
  const mark = ([name, value]) => [name, inferred_facts.includes(name) ? `${value} (inferred)` : value];
  return Object.fromEntries(Object.entries(facts).map(mark));
}

function pairs(object) {
  const entries = Object.entries(object);
  const terms = entries.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  return entries.length > 0 ? html("dl", {}, terms) : null;
}

/** The pipes of which the node is the `role`, each with its far node and both of its states. */
function ports(run, store, node, role) {
  const [far, port] = role === "sender" ? ["receiver", "send_port"] : ["sender", "recv_port"];
  const pipes = run.pipes.filter((pipe) => pipe[role] === node.id).sort((a, b) => a[port] - b[port]);
  const moment = run.moment(store.state.phase, store.state.update);
  const items = pipes.map((pipe) => {
    const states = moment.ports(pipe);
    return html(
      "li",
      {},
      nodeLink(run.nodes.get(pipe[far]), store),
      states &&
        html(
          "button",
          {
            class: "ends quiet",
            title: `Inspect pipe ${pipe.id}`,
            onclick: () => store.set({ pipe: pipe.id }),
          },
          "sender",
          portLabel(states.send),
          "receiver",
          portLabel(states.recv),
        ),
    );
  });
  return items.length > 0 ? html("ul", {}, items) : null;
}
