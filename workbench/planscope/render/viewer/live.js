// Following a run that is still going on. `run.live` is the host's latest report (see debugging/live.py).

import { html } from "./dom.js";
import { count, size } from "./format.js";
import { own } from "./run.js";

/** Returns `take(view, live)`, which shows newer figures in place. It disturbs nothing that the user chose. */
export function follower(run, store, element) {
  let pressed = false;
  let waiting = null;
  const take = (view, live) => {
    // A click is lost if its target is replaced between the press and the release.
    waiting = pressed ? [view, live] : null;
    if (pressed) return;
    const [wasPresent, stop] = [run.isPresent(store.state.phase), run.live.pause?.number];
    run.reload(view, live);
    store.refresh(wasPresent ? { phase: run.phases.length - 1 } : {}, ["phase", "colour"]);
    if (live.pause && live.pause.number !== stop) store.set(stateAtStop(run));
  };
  const release = () => {
    pressed = false;
    if (waiting) take(...waiting);
  };
  element.addEventListener("pointerdown", () => {
    pressed = true;
    const ended = new AbortController();
    for (const type of ["pointerup", "pointercancel", "pointermove"])
      window.addEventListener(
        type,
        (event) => {
          // A list of options swallows the release, which then shows only as a move with no button held.
          if (event.buttons > 0) return;
          ended.abort();
          setTimeout(release);
        },
        { signal: ended.signal },
      );
  });
  return take;
}

/** What to turn to when the query has just stopped. */
export function stateAtStop(run) {
  const { pause } = run.live;
  const present = { phase: run.phases.length - 1 };
  if (pause === null) return present;
  const tab = { start: "Breakpoints", memory: "Held", spill: "Held" }[pause.reason];
  const nodes = pause.pipe ? [run.pipe(pause.pipe).receiver, pause.node] : [pause.node ?? []].flat();
  const shown = pause.pipe ? "Morsels" : tab;
  return { ...present, spotlight: nodes, ...(shown && { tab: shown, open: true }) };
}

/** The morsels in the pipes of a paused query, and the one that it stopped for. */
export function queuedAtPause(run, { phase }) {
  const pause = run.isPresent(phase) ? run.live.pause : null;
  const queued = pause?.queued ?? [];
  return { queued, focus: queued.findLast(({ pipe, seq }) => pipe === pause.pipe && seq === pause.seq) };
}

/** Over the nodes: how far each scan has come, what each node holds, and which one the query stopped at. */
export function liveMarks(run, store) {
  const layer = html("div", { class: "live-marks" });
  store.watch(["drawing", "phase"], ({ drawing, phase }) => {
    const marks = [...drawing.boxes].map(([id, { x, y, width, height }]) => {
      const members = drawing.members.get(id) ?? [id];
      const held = members.reduce((sum, member) => sum + own(run.live.nodes, member).held, 0);
      const { progress } = own(run.live.nodes, id);
      const mark = html(
        "div",
        { class: members.includes(run.live.pause?.node) ? "stopped-at" : null, "data-live-node": id },
        progress && scanProgress(...progress),
        held > 0 && html("span", { "data-held": held }, size(held)),
      );
      Object.assign(mark.style, {
        left: `${x}px`,
        top: `${y}px`,
        width: `${width}px`,
        height: `${height}px`,
      });
      return mark;
    });
    layer.replaceChildren(...(run.isPresent(phase) ? marks : []));
  });
  return layer;
}

export const scanProgress = (read, all) =>
  html("progress", { value: read, max: all, "aria-label": `${count(read)} of ${count(all)} rows read` });

/** For the inspector. */
export function holdsNow(run, node) {
  const { state, summary, progress } = own(run.live.nodes, node.id);
  return html(
    "p",
    { "data-holds": "" },
    state && ["Now ", html("b", {}, state), ". "],
    summary,
    progress && ` It has read ${count(progress[0])} of its ${count(progress[1])} rows.`,
  );
}

/** The store's keys for the nodes to bring into view at a stop, and for the view that a run's end inherits. */
export const LIVE_STATE = { spotlight: [], viewpoint: null };

/** What the user chose while `run` was live, for the view of its end. A failure selects its own node. */
export function carriedOver({ state }, run) {
  const { selected, pipe, colour, chains, folded } = state;
  const selection = run.culprit === null && { selected, pipe };
  return { ...selection, colour, chains, folded, viewpoint: state.lookingAt() };
}
