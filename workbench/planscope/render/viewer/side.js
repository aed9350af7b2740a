// The column beside the plan: the inspector above the legend.

import { fill, html } from "./dom.js";
import { nodeDetails } from "./inspector.js";
import { legend } from "./legend.js";
import { phaseDetails } from "./phase-details.js";

export function side(run, store) {
  const inspector = html("div", { class: "inspector", "data-inspector": "" });
  store.watch(["phase", "selected"], ({ selected }) => {
    fill(inspector, selected === null ? phaseDetails(run, store) : nodeDetails(run, store));
  });
  store.watch(["selected"], () => inspector.scrollTo(0, 0));
  return html("aside", { "aria-label": "Inspector" }, inspector, legend());
}
