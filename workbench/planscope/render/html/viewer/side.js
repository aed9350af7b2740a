// The column beside the plan: the inspector, for whatever is selected.

import { foldDetails } from "./alike/details.js";
import { fill, html, refill } from "./dom.js";
import { nodeDetails } from "./inspector.js";
import { glossary } from "./inspector/glossary.js";
import { moveDetails } from "./moves.js";
import { overviewDetails } from "./overview/overview-details.js";
import { OVERVIEW } from "./overview/step.js";
import { phaseDetails } from "./phase-details.js";
import { pipeDetails } from "./pipe-details.js";
import { updateDetails } from "./updates.js";

export function side(run, store) {
  const inspector = html("div", { class: "inspector", "data-inspector": "" });
  store.watch(["phase", "update", "selected", "alike", "pipe", "folded", "move"], (state, changed) => {
    if (state.pointed.length > 0) store.set({ pointed: [] }); // The row that pointed is about to go.
    const content = details(state)(run, store);
    // A live run's news must not take the focus from somebody who is reading.
    (changed.includes("news") ? refill : fill)(inspector, [content, glossary(store, content)]);
  });
  const aside = html("aside", { "aria-label": "Inspector" }, inspector);
  store.watch(["selected", "alike", "pipe"], () => aside.scrollTo(0, 0));
  store.watch(["phase", "selected", "alike", "pipe", "update", "move"], (state) =>
    aside.classList.toggle("inspecting", details(state) !== phaseDetails),
  );
  return aside;
}

function details({ phase, selected, alike, pipe, update, move }) {
  if (pipe !== null) return pipeDetails;
  if (selected !== null) return nodeDetails;
  if (alike !== null) return foldDetails;
  if (move !== null) return moveDetails;
  if (phase === OVERVIEW) return overviewDetails;
  return update === null ? phaseDetails : updateDetails;
}
