// The canvas with the plan on it, and the rail beside it. It keeps what matters in view.

import { Camera, LEGIBLE } from "./camera.js";
import { html, iconButton } from "./dom.js";
import { minimap } from "./minimap.js";
import { planNodes } from "./plan-nodes.js";
import { planPipes } from "./plan-pipes.js";

const ZOOM_STEP = 1.25;

export function plan(run, store) {
  const { width, height } = run.view.layout;
  const sheet = html(
    "div",
    { class: "sheet", style: `width: ${width}px; height: ${height}px` },
    planNodes(run, store),
    planPipes(run, store),
  );
  const frame = html("div", { class: "frame" }, sheet);
  const canvas = html(
    "div",
    {
      class: "canvas",
      "data-viewer": "",
      tabindex: 0,
      role: "group",
      "aria-label": "The plan. Arrow keys step.",
    },
    frame,
  );
  const camera = new Camera(canvas, frame, sheet, run.view.layout);

  const zoom = {
    "+": () => camera.zoomTo(camera.scale * ZOOM_STEP),
    "-": () => camera.zoomTo(camera.scale / ZOOM_STEP),
    0: () => camera.zoomTo(camera.fitScale),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey) zoom[event.key === "=" ? "+" : event.key]?.();
  });
  const rail = html(
    "div",
    { class: "rail" },
    html(
      "div",
      { class: "zoom" },
      iconButton("Zoom in", "M3 8h10M8 3v10", zoom["+"]),
      iconButton("Zoom out", "M3 8h10", zoom["-"]),
      iconButton("Fit the whole plan", "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10", zoom[0]),
    ),
    minimap(run, store, camera),
  );

  keepInView(run, store, camera);
  return html("div", { class: "plan" }, canvas, rail);
}

function keepInView(run, store, camera) {
  const motion = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
  const selection = () => (store.state.selected === null ? [] : [run.box(store.state.selected)]);
  // The scale that was last chosen here. Once the user has chosen another, a resize leaves it alone.
  let chosen = null;

  new ResizeObserver(() => {
    if (camera.canvas.offsetHeight === 0) return;
    const automatic = chosen === null || camera.scale === chosen;
    if (automatic) chosen = Math.max(LEGIBLE, camera.fitScale);
    camera.zoomTo(automatic ? chosen : camera.scale);
    if (automatic) camera.reveal([...selection(), ...action(run, store.state.phase)], "instant");
  }).observe(camera.canvas, { box: "border-box" });

  store.watch(["phase"], ({ phase }) => camera.reveal(action(run, phase), motion));
  store.watch(["selected"], () => camera.reveal(selection(), motion));
}

/** The boxes of the running nodes, from the top down. When nothing runs, the top of the plan. */
function action(run, phase) {
  const running = run.phases[phase]?.running ?? [];
  const boxes = (running.length > 0 ? running : [...run.nodes.keys()]).map((id) => run.box(id));
  boxes.sort((a, b) => a.y - b.y);
  return running.length > 0 ? boxes : boxes.slice(0, 1);
}
