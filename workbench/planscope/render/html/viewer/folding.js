// Folding and unfolding. The store's `drawing` always follows from its `chains`, `folded` and selection.

import { arrange } from "./arrangement.js";
import { isCompact } from "./overview/compact.js";

const MOST_NODES_UNFOLDED = 40;

export const opensFolded = (run) =>
  Object.keys(run.view.layout.nodes).length > MOST_NODES_UNFOLDED && run.view.folding.chains.length > 0;

export function keepArranged(run, store) {
  store.watch(["phase"], ({ phase }) => store.set({ compact: isCompact(run, phase) }));
  store.watch(["chains", "folded", "compact"], (state) => store.set({ drawing: arrange(run, state) }));
  store.watch(["selected", "pipe"], (state) => {
    if (run.alike.shown(state) !== state.drawing.alike) store.set({ drawing: arrange(run, state) });
  });
  // A node that is selected from a table, a search or a finding must not stay hidden.
  store.watch(["selected", "alike"], ({ drawing, folded, chains, ...state }) => {
    const selected = state.selected ?? (state.alike && run.alike.placeOf(state.alike));
    if (selected === null || drawing.boxes.has(selected)) return;
    const above = run.foldsOver(selected);
    store.set({
      folded: new Set([...folded].filter((id) => !above.includes(id))),
      chains: chains && !(drawing.chainOf.get(selected)?.indexOf(selected) > 0),
    });
  });
}

export function toggleFold(run, store, id) {
  if (!run.hasSubtree(id)) return;
  const folded = new Set(store.state.folded);
  if (!folded.delete(id)) folded.add(id);
  store.set({ folded });
}
