// What is wrong with the run, the costliest first, and what to try.

import { html, remark } from "./dom.js";
import { fixView } from "./fixes/fix.js";
import { duration, unbroken } from "./format.js";
import { nodeLink } from "./marks.js";
import { matchText } from "./steps/steps.js";

const COST = "The busy time of the node and of those that the fault gives work to. A mend saves some of it.";

export function findingsView(run, store) {
  if (run.view.findings.length === 0) return remark("No rule found a fault in what this recording holds.");
  const cost = run.total(duration);
  const cards = run.view.findings.map(({ rule, node, source, title, evidence, advice, cost_ns, step }, index) =>
    html(
      "li",
      { "data-finding": rule, class: node !== null && node === store.state.selected ? "chosen" : null },
      html(
        "div",
        { class: "about" },
        html("h3", {}, title),
        node !== null && nodeLink(run.nodes.get(node), store),
        source && html("p", { class: "quiet" }, hasPlace(run, step) ? matchText(source) : place(source, run.nodes.get(node))),
        html("p", { class: "quiet", title: COST }, rule, cost_ns !== null && ` · cost ${cost(cost_ns)}`),
      ),
      html(
        "div",
        {},
        html("p", {}, unbroken(evidence)),
        html("p", {}, html("b", {}, "Try: "), unbroken(advice)),
        fixView(run.view.findings[index], index, run.host.fixing),
      ),
    ),
  );
  return html("ol", { class: "findings" }, cards);
}

const hasPlace = (run, id) => run.recording.steps.some((step) => step.id === id && step.source);

function place(source, node) {
  return `${node?.source ? "" : "in the query at "}${matchText(source)}`;
}

/** For the inspector: the titles of a node's findings, which open the tab. */
export function findingLinks(run, store, node) {
  const onclick = () => store.set({ tab: "Findings", open: true });
  return run
    .findingsOf(node)
    .map(({ title }) =>
      html("button", { class: "finding-link", onclick }, html("span", { class: "flag" }, "!"), title),
    );
}
