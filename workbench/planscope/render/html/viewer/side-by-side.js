// One query's runs on two engines, each in a viewer of its own.

import { totals } from "./compare.js";
import { choice } from "./controls.js";
import { html } from "./dom.js";
import { Store } from "./store.js";
import { verdicts } from "./trace/same-results.js";

/** `view.beside` is the run on morselflow, and `view` the one on Polars. Returns the two viewers. */
export function sideBySide(root, view, host, createViewer) {
  const store = new Store({ shown: "both" });
  const arePlanned = [view, view.beside].every(({ recording }) => recording.nodes.length > 0);
  const panes = ["morselflow", "polars"].map((engine) => html("div", { "data-engine": engine }));
  const pair = html(
    "div",
    { class: "pair" },
    html(
      "div",
      { class: "pair-bar" },
      choice("Show", { both: "Side by side", morselflow: "morselflow", polars: "Polars" }, store, "shown"),
      arePlanned && view.comparison && totals(view.comparison, "morselflow → Polars"),
      view.comparison && html("p", { class: "verdicts" }, verdicts(view.comparison.results)),
    ),
    html("div", { class: "panes" }, panes),
  );
  store.watch(["shown"], ({ shown }) => (pair.dataset.shown = shown));
  root.replaceChildren(pair);

  // The totals above are those of the host's comparison, so no other run may take morselflow's place in it.
  const offered = { ...host, address: undefined, rerun: false, baselines: [host.baseline ?? []].flat() };
  const viewers = panes.map((pane) => createViewer(pane));
  const ask = host.ask && ((question) => host.ask(question, true));
  viewers[0].show(view.beside, { ...offered, compareWith: undefined, ask });
  viewers[1].show({ ...view, beside: null }, offered);
  return viewers;
}
