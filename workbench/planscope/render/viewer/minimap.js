// The whole plan in small, with a frame around the part in view. It shows only if the plan does not fit.

import { svg } from "./dom.js";
import { curve } from "./plan-pipes.js";

export function minimap(run, store, camera) {
  const { layout } = run.view;
  const boxes = [...run.nodes.values()].map(({ id, style }) => ({
    id,
    element: svg("rect", { class: `thumb ${style}`, ...run.box(id) }),
  }));
  const lines = svg("path", { class: "line", d: Object.values(layout.pipes).map(curve).join(" ") });
  const frame = svg("rect", { class: "in-view" });
  const map = svg(
    "svg",
    { class: "minimap", viewBox: `0 0 ${layout.width} ${layout.height}`, "aria-hidden": true },
    lines,
    boxes.map(({ element }) => element),
    frame,
  );

  store.watch(["phase"], ({ phase }) => {
    for (const { id, element } of boxes) element.classList.toggle("running", run.isRunning(phase, id));
  });

  const follow = () => {
    const { x, y, width, height } = camera.visible;
    const shown = {
      x: Math.max(0, x),
      y: Math.max(0, y),
      width: Math.min(width, layout.width),
      height: Math.min(height, layout.height),
    };
    for (const [name, value] of Object.entries(shown)) frame.setAttribute(name, value);
    map.classList.toggle("needed", shown.width < layout.width - 2 || shown.height < layout.height - 2);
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
