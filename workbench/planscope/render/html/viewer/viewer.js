// The viewer. A host gives it an element and a view (see view.py), and everything else happens in here.

import { awaitAddress, keepAddress } from "./address.js";
import { LEGIBLE } from "./camera.js";
import { fill, html } from "./dom.js";
import { drawer } from "./drawer.js";
import { findingsView } from "./findings.js";
import { keepArranged, opensFolded } from "./folding.js";
import { guide, teachingTools } from "./guide.js";
import { failure, header, notes } from "./header.js";
import { jobSummary } from "./job/summary.js";
import { legend } from "./legend.js";
import { carriedOver, follower, LIVE_STATE, stateAtStop } from "./live.js";
import { liveBar } from "./live-bar.js";
import { nodeOfFailedStep, openingPhase, OVERVIEW } from "./overview/step.js";
import { plan } from "./plan.js";
import { keepPresenting, showPresenting } from "./presenter.js";
import { replay, REPLAY_STATE } from "./replay.js";
import { lineKey, Run } from "./run.js";
import { side } from "./side.js";
import { sideBySide } from "./side-by-side.js";
import { stepper } from "./stepper.js";
import { Store } from "./store.js";
import { inquiryTaker } from "./trace/inquiry.js";

export function createViewer(parent) {
  const root = html("div", { class: "planscope" });
  parent.append(root);
  // The user's choice of tab outlasts a run. Until there is one, the drawer opens only if the plan has room.
  let drawerChoice = null;
  // So does the optimizer's step on show, since a click on its rule runs the query again.
  let rule = null;
  let selectLine = null;
  let takeInquiry = null;
  // While a run is shown live: its number, its store, and the function that takes its news.
  let following = null;
  const showJob = jobSummary(root);

  return {
    /**
     * A host may offer `rerun({rule, enabled} or {join, side})`; `baselines`, `baseline` and `compareWith(label)`;
     * `markLines(sources)`; `pageAroundView`, the two halves of the standalone page; `address`, for which
     * see address.js; `openLesson(name)`; `ask(question)`, about the run's rows; and `toJob()`, for a query of a job.
     */
    show(view, host = {}) {
      if (view.beside) {
        const viewers = sideBySide(root, view, host, createViewer);
        selectLine = (source) => viewers.forEach((viewer) => viewer.selectLine(source));
        takeInquiry = (text, isBeside) =>
          viewers.forEach((viewer, index) => viewer.showInquiry(isBeside === (index === 0) ? text : null));
        return;
      }
      const run = new Run(view, host);
      const carried = following && following.run === host.run ? carriedOver(following.store, run) : {};
      following = null;
      if (run.nodes.size === 0) {
        const remark = html("p", { class: "notice quiet" }, "There is no plan to show.");
        const findings = view.findings.length > 0 && findingsView(run, new Store({ selected: null }));
        fill(root, html("div", { class: "run" }, header(run), failure(run), notes(run), remark, findings));
        showPresenting(root, false);
        awaitAddress(host.address);
        return;
      }
      const store = new Store({
        phase: openingPhase(run),
        selected: run.culprit ?? nodeOfFailedStep(run.recording),
        alike: null,
        pipe: null,
        line: null,
        found: new Set(),
        pointed: [],
        update: null,
        fine: false,
        playing: false,
        colour: "kind",
        chains: opensFolded(run),
        folded: new Set(),
        scope: "run",
        memoryScale: "growth",
        tall: false,
        rule,
        disclosed: new Set(),
        inquiry: null,
        card: 0,
        quiz: null,
        presenting: root.classList.contains("presenting"),
        showsQuery: view.guide?.changes.includes("the query") ?? false,
        ...REPLAY_STATE,
        ...(drawerChoice ?? { tab: firstTab(view), open: !view.guide }),
        ...LIVE_STATE,
        ...carried,
      });
      const canvas = assemble(root, run, store);
      keepPresenting(root, store);
      keepAddress(run, store);
      if (drawerChoice === null && canvas.offsetHeight < store.state.drawing.height * LEGIBLE)
        store.set({ open: false });
      if (host.failure) store.set({ tab: "Failing rows", open: true });
      if (run.live) {
        store.set(stateAtStop(run));
      }
      if (run.live || host.isRunning)
        following = { run: host.run, hasStarted: host.live?.has_started, store, shown: run, take: follower(run, store, root.firstElementChild) };
      root.querySelector(".tabs").addEventListener("click", () => {
        const { tab, open, tall } = store.state;
        if (!run.live) drawerChoice = { tab, open, tall };
      });
      store.watch(["rule"], (state) => (rule = state.rule));
      store.watch(["selected"], ({ selected }) =>
        host.markLines?.(selected === null ? [] : run.sourcesOf(selected)),
      );
      takeInquiry = inquiryTaker(store);
      selectLine = (source) =>
        store.set({ line: source && run.nodesOfLine(lineKey(source)).length > 0 ? lineKey(source) : null });
      // In a frame, such as a notebook's, the focus is somebody else's.
      if (window.top === window && document.activeElement === document.body)
        canvas.focus({ preventScroll: true });
    },

    /** Show a run that is going on. The host gives its `run` number, its `live` report and `order(action)`. */
    showLive(view, host) {
      // A plan that waited for the compiler has no place for figures, so it is drawn anew when the run starts.
      if (following?.run === host.run && following.hasStarted === host.live.has_started) following.take(view, host.live);
      else this.show(view, host);
      root.classList.remove("stale");
      root.ariaBusy = true;
    },

    /** Show the latest draft of a query that a script is running. `host.run` names the query. */
    showDraft(view, host) {
      const hasSamePhases = following?.run === host.run && following.shown.phases.length === view.sentences.length;
      if (hasSamePhases) following.take(view, null);
      else this.show(view, { ...host, isRunning: true });
    },

    /** Show the summary of a job (see job_view.py). The host offers `open(file)` and `choose({run, baseline})`. */
    showJob(job, host) {
      following = null;
      showPresenting(root, false);
      showJob(job, host);
    },

    /** Mark the nodes that `{file, line}` made. Null takes the marks away. */
    selectLine(source) {
      selectLine?.(source);
    },

    /** Show the JSON of the question that `host.ask` was last given, with its answer once there is one. */
    showInquiry(text, isBeside = false) {
      takeInquiry?.(text, isBeside);
    },

    /** Say why there is nothing to show. */
    showNotice(text, address) {
      following = null;
      showPresenting(root, false);
      awaitAddress(address);
      fill(root, html("p", { class: "notice quiet" }, text));
    },

    /** Dim what is shown, because a newer run is about to replace it. */
    setStale(stale, busy = stale) {
      root.classList.toggle("stale", stale);
      root.ariaBusy = busy;
    },
  };
}

function firstTab({ results, findings }) {
  if (results.length > 0) return "Result";
  return findings.length > 0 ? "Findings" : "Nodes";
}

/** Put the parts together in `root`, and return the canvas. */
function assemble(root, run, store) {
  // It takes the focus of a click on what has none of its own, such as the title, and so keeps the keys.
  const element = html("div", { class: "run", tabindex: -1 });
  // One thing is selected at a time: a node, a fold of alike nodes, a pipe or a line.
  const nothing = { selected: null, alike: null, pipe: null, line: null };
  for (const key of Object.keys(nothing))
    store.watch([key], (state) => state[key] !== null && store.set({ ...nothing, [key]: state[key] }));
  // The overview is of the whole run, and so asking for a phase's figures leads to the first phase.
  store.watch(["phase"], ({ phase }) => phase === OVERVIEW && store.set({ scope: "run" }));
  store.watch(["scope"], ({ scope, phase }) => scope === "phase" && phase === OVERVIEW && store.set({ phase: 0 }));
  keepArranged(run, store);
  const main = plan(run, store);
  const canvas = main.querySelector("[data-viewer]");
  fill(
    element,
    header(run),
    failure(run),
    notes(run),
    run.live
      ? liveBar(run, store)
      : [stepper(run, store, element, teachingTools(run, store, canvas)), replay(run, store, element)],
    html("div", { class: "body" }, main, guide(run, store), side(run, store)),
    legend(run, store),
    drawer(run, store),
  );

  if (run.live || run.host.isRunning) store.watch(["news"], () => element.querySelector("header").replaceWith(header(run)));
  element.addEventListener("keydown", (event) => event.key === "Escape" && store.set(nothing));
  // A step or a selection redraws the inspector and the tables. The keys must outlast a focus in there.
  let focused = null;
  element.addEventListener("focusin", (event) => (focused = event.target));
  store.watch(["phase", "update", "selected", "alike", "pipe", "drawing"], () => {
    if (focused?.checkVisibility() === false && document.activeElement === document.body)
      canvas.focus({ preventScroll: true });
  });

  fill(root, element);
  return canvas;
}
