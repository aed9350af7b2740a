// Following a run that is still going on. `run.live` is the host's latest report (see debugging/live.py).

import { html, placeAt } from "./dom.js";
import { count, size } from "./format.js";
import { own, sum } from "./values.js";

const TAB_AT_STOP = { start: "Breakpoints", memory: "Held", spill: "Held" };

/** Returns `take(view, live)`, which shows newer figures in place. It disturbs nothing that the user chose. */
export function follower(run, store, element) {
  let pressed = false;
  let waiting = null;
  const take = (view, live) => {
    // A click is lost if its target is replaced between the press and the release.
    waiting = pressed ? [view, live] : null;
    if (pressed) return;
    const [wasPresent, stop] = [run.isPresent(store.state.phase), run.live?.pause?.number];
    run.reload(view, live);
    store.refresh(wasPresent ? { phase: run.phases.length - 1 } : {}, ["phase", "colour"]);
    if (live?.pause && live.pause.number !== stop) store.set(stateAtStop(run));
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
  const tab = pause.pipe ? "Morsels" : TAB_AT_STOP[pause.reason];
  const spotlight = [pause.pipe && run.pipe(pause.pipe).receiver, pause.node].filter(Boolean);
  return { ...present, spotlight, ...(tab && { tab, open: true }) };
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
    const marks = [...drawing.boxes].map(([id, box]) => {
      const members = drawing.members.get(id);
      const held = sum(members.map((member) => own(run.live.nodes, member).held));
      const alike = drawing.alike.nodes.get(run.alike.placeOf(id)) ?? [id];
      const scans = alike.map((member) => own(run.live.nodes, member).progress);
      const progress = scans.every(Boolean) && [0, 1].map((part) => sum(scans.map((scan) => scan[part])));
      const mark = html(
        "div",
        { class: members.includes(run.live.pause?.node) ? "stopped-at" : null, "data-live-node": id },
        progress && scanProgress(...progress),
        held > 0 && html("span", { "data-held": held }, size(held)),
      );
      placeAt(mark, box);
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

/**
 * The store's keys for a live run. `spotlight` has the nodes to bring into view at a stop. The plan sets
 * `lookingAt`, which tells where the user has zoomed to, and the run's end inherits that as its `viewpoint`.
 */
export const LIVE_STATE = { spotlight: [], lookingAt: null, viewpoint: null };

/** What the user chose while `run` was live, for the view of its end. A failure selects its own node. */
export function carriedOver({ state }, run) {
  const { selected, pipe, colour, chains, folded } = state;
  const selection = run.culprit === null && { selected, pipe };
  return { ...selection, colour, chains, folded, viewpoint: state.lookingAt() };
}
