// The whole plan in small, with a frame around the part in view. It shows only if the plan does not fit.

import { fill, svg } from "./dom.js";
import { isNotable } from "./overview/node-figures.js";
import { OVERVIEW } from "./overview/step.js";
import { curve } from "./plan-pipes.js";

export function minimap(run, store, camera) {
  const frame = svg("rect", { class: "in-view" });
  const map = svg("svg", { class: "minimap", "aria-hidden": true });
  let thumbs = [];
  store.watch(["drawing"], ({ drawing }) => {
    thumbs = [...drawing.boxes].map(([id, box]) => ({
      members: drawing.members.get(id),
      element: svg("rect", { class: `thumb ${run.nodes.get(id).style}`, ...box }),
    }));
    const lines = svg("path", { class: "line", d: [...drawing.paths.values()].map(curve).join(" ") });
    map.setAttribute("viewBox", `0 0 ${drawing.width} ${drawing.height}`);
    fill(
      map,
      lines,
      thumbs.map(({ element }) => element),
      frame,
    );
  });
  store.watch(["drawing", "phase"], ({ phase }) => {
    for (const { members, element } of thumbs) {
      element.classList.toggle(
        "running",
        members.some((id) => run.isRunning(phase, id)),
      );
      element.classList.toggle("notable", phase === OVERVIEW && isNotable(run, members));
    }
  });

  const follow = () => {
    const { x, y, width, height } = camera.visible;
    const shown = {
      x: Math.max(0, x),
      y: Math.max(0, y),
      width: Math.min(width, camera.width),
      height: Math.min(height, camera.height),
    };
    for (const [name, value] of Object.entries(shown)) frame.setAttribute(name, value);
    map.classList.toggle("needed", shown.width < camera.width - 2 || shown.height < camera.height - 2);
  };
  camera.canvas.addEventListener("scroll", follow);
  camera.canvas.addEventListener("zoom", follow);

  const steer = (event) => {
    if (event.buttons !== 1) return;
    map.setPointerCapture(event.pointerId);
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
    camera.centreOn(x, y);
  };
  map.addEventListener("pointerdown", steer);
  map.addEventListener("pointermove", steer);
  return map;
}
