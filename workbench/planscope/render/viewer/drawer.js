// The tabs under the plan. A click on the open tab closes the drawer, and gives its room to the plan.

import { fill, html, iconButton } from "./dom.js";
import { count, plural } from "./format.js";
import { nodeTable, pipeTable } from "./metric-tables.js";
import { results } from "./result.js";

const SCOPES = { run: "Whole run", phase: "This phase" };

export function drawer(run, store) {
  const rows = run.view.results.reduce((sum, { height }) => sum + height, 0);
  const tabs = [
    { name: "Result", note: run.view.results.length > 0 && plural(rows, "row"), draw: results, fixed: true },
    { name: "Nodes", note: count(run.nodes.size), draw: nodeTable, order: {} },
    { name: "Pipes", note: count(run.pipes.length), draw: pipeTable, order: {} },
  ];
  const choose = (name) => store.set({ tab: name, open: name !== store.state.tab || !store.state.open });
  const buttons = tabs.map(({ name, note }) =>
    html(
      "button",
      { role: "tab", onclick: () => choose(name) },
      name,
      " ",
      html("span", { class: "quiet" }, note),
    ),
  );
  const scopes = Object.entries(SCOPES).map(([scope, name]) =>
    html("button", { value: scope, onclick: () => store.set({ scope }) }, name),
  );
  const scopeSwitch = html("div", { class: "switch", role: "group", "aria-label": "Figures cover" }, scopes);
  const toggle = iconButton("Open or close the tables", "M3.5 10 8 5.5l4.5 4.5", () =>
    choose(store.state.tab),
  );
  const panel = html("div", { class: "panel", role: "tabpanel", tabindex: 0 });

  const current = () => tabs.find(({ name }) => name === store.state.tab);
  const redraw = () => fill(panel, store.state.open && current().draw(run, store, current().order));
  store.watch(["tab", "open"], ({ tab, open }) => {
    buttons.forEach((button, index) => (button.ariaSelected = open && tabs[index].name === tab));
    toggle.ariaExpanded = open;
    panel.hidden = !open;
    scopeSwitch.hidden = !open || current().fixed || run.phases.length === 0;
    redraw();
    panel.scrollTo(0, 0);
  });
  store.watch(["phase", "selected", "scope"], ({ scope }) => {
    for (const button of scopes) button.ariaPressed = button.value === scope;
    if (!current().fixed) redraw();
  });

  const bar = html("div", { class: "tabs" }, html("div", { role: "tablist" }, buttons), scopeSwitch, toggle);
  return html("section", { class: "drawer" }, bar, panel);
}
