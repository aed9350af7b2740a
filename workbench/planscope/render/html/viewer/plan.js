// The canvas with the plan on it, and the rail beside it. It keeps what matters in view.

import { Camera } from "./camera.js";
import { iconButton } from "./controls.js";
import { html, wantsStillness } from "./dom.js";
import { toggleFold } from "./folding.js";
import { liveMarks, queuedAtPause } from "./live.js";
import { minimap } from "./minimap.js";
import { morselChips } from "./morsels.js";
import { queuedAfterMove } from "./moves.js";
import { rankedBy } from "./overview/ranking.js";
import { OVERVIEW, stepName } from "./overview/step.js";
import { planNodes } from "./plan-nodes.js";
import { planPipes } from "./plan-pipes.js";
import { toolbar } from "./toolbar.js";
import { lightTrace } from "./trace/lighting.js";
import { chainOf } from "./waiting.js";

const ZOOM_STEP = 1.25;

export function plan(run, store) {
  const morsels = morselChips(run, store, (state) =>
    (run.live ? queuedAtPause : queuedAfterMove)(run, state),
  );
  const marks = run.live && liveMarks(run, store);
  const sheet = html("div", { class: "sheet" }, planNodes(run, store), planPipes(run, store), marks, morsels);
  lightTrace(run, store, sheet);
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
  store.watch(["phase"], ({ phase }) => (canvas.dataset.step = stepName(run, phase)));
  store.watch(["compact"], ({ compact }) => sheet.classList.toggle("compact", compact));
  const camera = new Camera(canvas, frame, sheet);
  store.watch(["drawing"], ({ drawing }) => camera.resize(drawing));

  const keys = {
    "+": () => camera.zoomTo(camera.scale * ZOOM_STEP),
    "-": () => camera.zoomTo(camera.scale / ZOOM_STEP),
    0: () => camera.zoomTo(camera.fitScale),
    f: () => toggleFold(run, store, store.state.selected),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey) keys[event.key === "=" ? "+" : event.key]?.();
  });
  const rail = html(
    "div",
    { class: "rail" },
    html(
      "div",
      { class: "zoom" },
      iconButton("Zoom in", "zoomIn", keys["+"]),
      iconButton("Zoom out", "zoomOut", keys["-"]),
      iconButton("Fit the whole plan", "fit", keys[0]),
    ),
    minimap(run, store, camera),
  );

  keepInView(run, store, camera);
  return html(
    "div",
    { class: "main" },
    toolbar(run, store, canvas),
    html("div", { class: "plan" }, canvas, rail),
  );
}

function keepInView(run, store, camera) {
  const motion = wantsStillness() ? "instant" : "smooth";
  const boxesOf = (ids) => {
    const { boxes, standIns } = store.state.drawing;
    return [...ids].map((id) => boxes.get(standIns.get(id)));
  };
  const selection = () => {
    const { selected, alike, pipe, line, found } = store.state;
    const ends = pipe === null ? [] : [run.pipe(pipe).receiver, run.pipe(pipe).sender];
    const chosen = [
      selected ?? alike ?? [],
      ends,
      chainOf(run, store.state)?.nodes ?? [],
      run.nodesOfLine(line),
    ].flat();
    return boxesOf(chosen.length > 0 ? chosen : found);
  };
  /** The nodes at work, from the top down. On the overview it is the busiest, and otherwise the top of the plan. */
  const action = () => {
    const [busiest] = store.state.phase === OVERVIEW ? rankedBy(run, "busy_ns") : [];
    if (busiest) return boxesOf(busiest.ids.slice(0, 1));
    const { active } = run.moment(store.state.phase, store.state.update);
    const boxes = boxesOf(active.size > 0 ? active : run.nodes.keys()).sort((a, b) => a.y - b.y);
    return active.size > 0 ? boxes : boxes.slice(0, 1);
  };
  // The scale that was last chosen here. Once the user has chosen another, a resize leaves it alone.
  let chosen = null;
  // A run that ends takes over from its live view where the user was looking, if they had zoomed.
  let viewpoint = store.state.viewpoint;
  if (viewpoint) [camera.scale, chosen] = [viewpoint.scale, NaN];
  store.state.lookingAt = () =>
    camera.scale === chosen
      ? null
      : { scale: camera.scale, left: camera.canvas.scrollLeft, top: camera.canvas.scrollTop };
  const fit = () => {
    if (camera.canvas.offsetHeight === 0) return;
    const automatic = chosen === null || camera.scale === chosen;
    if (automatic) chosen = camera.openingScale;
    camera.zoomTo(automatic ? chosen : camera.scale);
    if (viewpoint) camera.canvas.scrollTo({ ...viewpoint, behavior: "instant" });
    else camera.reveal([...selection(), ...(automatic ? action() : [])], "instant");
    viewpoint = null;
  };
  new ResizeObserver(fit).observe(camera.canvas, { box: "border-box" });
  store.watch(["drawing"], fit);
  store.watch(
    ["phase", "update"],
    (_, changed) => changed.includes("news") || camera.reveal(action(), motion),
  );
  store.watch(["spotlight"], ({ spotlight }) => camera.reveal(boxesOf(spotlight), motion));
  store.watch(["selected", "alike", "pipe", "line", "found"], () => camera.reveal(selection(), motion));
}
