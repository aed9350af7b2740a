// The plan's nodes: boxes that are made once, and lit or dimmed on each step.

import { html } from "./dom.js";
import { caption } from "./marks.js";

export function planNodes(run, store) {
  const boxes = [...run.nodes.values()].map((node) => nodeBox(run, store, node));

  store.watch(["phase"], ({ phase }) => {
    const somethingRuns = run.phases[phase]?.running.length > 0;
    const atFailure = run.failed && phase >= run.phases.length - 1;
    for (const { id, element, state } of boxes) {
      const running = run.isRunning(phase, id);
      const failed = atFailure && id === run.culprit;
      element.classList.toggle("running", running);
      element.classList.toggle("resting", somethingRuns && !running && !failed);
      element.classList.toggle("failed", failed);
      state.textContent = failed ? "failed" : (run.state(phase, id) ?? "");
    }
  });
  store.watch(["selected"], ({ selected }) => {
    for (const { id, element } of boxes) element.ariaPressed = id === selected;
  });
  return boxes.map(({ element }) => element);
}

function nodeBox(run, store, node) {
  const { x, y, width, height } = run.box(node.id);
  const state = html("span", { class: "state" });
  const element = html(
    "button",
    {
      class: `node ${node.style}`,
      "data-node": node.id,
      style: `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`,
      title: `${node.id} ${node.kind}\n${caption(node)}`,
      onclick: () => store.set({ selected: node.id }),
    },
    html("span", { class: "first-line" }, html("span", { class: "kind cut" }, node.kind), state),
    html("span", { class: "caption cut" }, caption(node)),
  );
  return { id: node.id, element, state };
}
