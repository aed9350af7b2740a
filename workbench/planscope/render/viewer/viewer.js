// The viewer. A host gives it an element and a view (see view.py), and everything else happens in here.

import { LEGIBLE } from "./camera.js";
import { fill, html } from "./dom.js";
import { drawer } from "./drawer.js";
import { failure, header } from "./header.js";
import { plan } from "./plan.js";
import { Run } from "./run.js";
import { side } from "./side.js";
import { stepper } from "./stepper.js";
import { Store } from "./store.js";

export function createViewer(parent) {
  const root = html("div", { class: "planscope" });
  parent.append(root);
  // The user's choice of tab outlasts a run. Until there is one, the drawer opens only if the plan has room.
  let drawerChoice = null;

  return {
    show(view) {
      const run = new Run(view);
      if (run.nodes.size === 0) {
        const remark = html("p", { class: "notice quiet" }, "There is no plan to show.");
        fill(root, html("div", { class: "run" }, header(run), failure(run), remark));
        return;
      }
      const store = new Store({
        phase: run.failed ? Math.max(0, run.phases.length - 1) : 0,
        selected: run.culprit,
        playing: false,
        scope: "run",
        ...(drawerChoice ?? { tab: view.results.length > 0 ? "Result" : "Nodes", open: true }),
      });
      const canvas = assemble(root, run, store);
      if (drawerChoice === null && canvas.offsetHeight < view.layout.height * LEGIBLE)
        store.set({ open: false });
      root.querySelector(".tabs").addEventListener("click", () => {
        drawerChoice = { tab: store.state.tab, open: store.state.open };
      });
      if (document.activeElement === document.body) canvas.focus({ preventScroll: true });
    },

    /** Say why there is nothing to show. */
    showNotice(text) {
      fill(root, html("p", { class: "notice quiet" }, text));
    },

    /** Dim what is shown, because a newer run is about to replace it. */
    setStale(stale) {
      root.classList.toggle("stale", stale);
      root.ariaBusy = stale;
    },
  };
}

/** Put the parts together in `root`, and return the canvas. */
function assemble(root, run, store) {
  const element = html("div", { class: "run" });
  const planView = plan(run, store);
  const canvas = planView.querySelector("[data-viewer]");
  const main = html("div", { class: "main" }, planView, drawer(run, store));
  fill(
    element,
    header(run),
    failure(run),
    stepper(run, store, element),
    html("div", { class: "body" }, main, side(run, store)),
  );

  element.addEventListener("keydown", (event) => event.key === "Escape" && store.set({ selected: null }));
  // A step or a selection redraws the inspector and the tables. The keys must outlast a focus in there.
  let focused = null;
  element.addEventListener("focusin", (event) => (focused = event.target));
  store.watch(["phase", "selected"], () => {
    if (focused?.isConnected === false && document.activeElement === document.body)
      canvas.focus({ preventScroll: true });
  });

  fill(root, element);
  return canvas;
}
