// The tabs under the plan. A click on the open tab closes the drawer, and gives its room to the plan.

import { compareView } from "./compare.js";
import { choice, iconButton } from "./controls.js";
import { html, refill } from "./dom.js";
import { findingsView } from "./findings.js";
import { count, plural } from "./format.js";
import { failingRows, LIVE_TABS } from "./live-tabs.js";
import { memoryScales, memoryView } from "./memory.js";
import { nodeTable, pipeTable } from "./metric-tables.js";
import { optimizerView } from "./optimizer.js";
import { results } from "./result.js";
import { sourceView } from "./source.js";
import { stepsView } from "./steps/steps-tab.js";
import { timelineView } from "./timeline.js";
import { traceView } from "./trace/trace-tab.js";
import { sum } from "./values.js";

const SCOPES = { run: "Whole run", phase: "This phase" };

/** Each tab is redrawn when what it `follows` changes, and is handed its own `choices`, which outlast that. */
export function tabsOf(run) {
  const rows = sum(run.view.results.map(({ height }) => height));
  const figures = ["phase", "selected", "pipe", "scope"];
  return [
    ...(run.live ? LIVE_TABS : []),
    run.host.failure && { name: "Failing rows", draw: failingRows },
    run.view.results.length > 0 && { name: "Result", note: plural(rows, "row"), draw: results },
    run.host.ask && run.view.results.length > 0 && { name: "Trace", draw: traceView, follows: ["inquiry", "card"] },
    !run.live && { name: "Steps", draw: stepsView, follows: ["selected", "line"] },
    !run.live && {
      name: "Findings",
      note: count(run.view.findings.length),
      draw: findingsView,
      follows: ["selected"],
    },
    { name: "Memory", draw: memoryView, follows: ["phase", "selected", "memoryScale"] },
    { name: "Timeline", draw: timelineView, follows: figures },
    { name: "Nodes", draw: nodeTable, follows: figures },
    { name: "Pipes", draw: pipeTable, follows: figures },
    { name: "Source", draw: sourceView, follows: ["selected", "line"] },
    { name: "Optimizer", draw: optimizerView },
    run.host.compareWith && { name: "Compare", draw: compareView, follows: ["selected", "inquiry", "card"] },
  ]
    .filter(Boolean)
    .map((tab) => ({ follows: [], choices: {}, ...tab }));
}

export function drawer(run, store) {
  const tabs = tabsOf(run);
  if (!tabs.some(({ name }) => name === store.state.tab)) store.set({ tab: "Nodes" });
  const choose = (name) => store.set({ tab: name, open: name !== store.state.tab || !store.state.open });
  const buttons = tabs.map(({ name, note }) =>
    html(
      "button",
      { role: "tab", onclick: () => choose(name) },
      name,
      note && [" ", html("span", { class: "quiet" }, note)],
    ),
  );
  const scopeSwitch = choice("Figures cover", SCOPES, store, "scope");
  const scaleSwitch = choice("The chart shows", memoryScales(run), store, "memoryScale");
  const toggle = iconButton("Open or close the tabs", "open", () => choose(store.state.tab));
  const enlarge = iconButton("More room for the tabs", "enlarge", () =>
    store.set({ tall: !store.state.tall, open: true }),
  );
  const panel = html("div", { class: "panel", role: "tabpanel", tabindex: 0 });

  store.watch(["tall"], ({ tall }) => {
    enlarge.ariaPressed = tall;
    panel.classList.toggle("tall", tall);
  });

  const current = () => tabs.find(({ name }) => name === store.state.tab);
  const redraw = () => refill(panel, store.state.open && current().draw(run, store, current().choices));
  const revealChosen = () => {
    const row = panel.querySelector(".source .chosen, .findings .chosen, .steps .chosen")?.getBoundingClientRect();
    const { top, bottom, height } = panel.getBoundingClientRect();
    if (row && (row.top < top || row.top + 20 > bottom)) panel.scrollBy(0, row.top - top - height / 3);
  };
  store.watch(["tab", "open"], ({ tab, open }) => {
    buttons.forEach((button, index) => (button.ariaSelected = open && tabs[index].name === tab));
    toggle.ariaExpanded = open;
    panel.hidden = !open;
    panel.dataset.tab = tab;
    scopeSwitch.hidden = !open || !current().follows.includes("scope") || run.phases.length === 0;
    scaleSwitch.hidden = !open || tab !== "Memory" || run.view.peak === null;
    redraw();
    panel.scrollTo(0, 0);
    revealChosen();
  });
  store.watch(["phase", "selected", "pipe", "line", "scope", "memoryScale", "inquiry", "card"], (_, changed) => {
    if (current().follows.some((key) => changed.includes(key))) redraw();
    if (changed.includes("selected") || changed.includes("line")) revealChosen();
  });

  const bar = html(
    "div",
    { class: "tabs" },
    html("div", { role: "tablist" }, buttons),
    scopeSwitch,
    scaleSwitch,
    enlarge,
    toggle,
  );
  return html("section", { class: "drawer" }, bar, panel);
}
