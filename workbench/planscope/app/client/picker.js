// The list of queries: a combobox, which typing filters.

import { fill, html } from "../../render/html/viewer/dom.js";

/** @import { Workspace } from "./workspace.js" */

/** @param {Workspace} workspace */
export function picker(workspace) {
  const list = html("ul", { id: "queries", role: "listbox", "aria-label": "Queries", tabindex: -1, hidden: "" });
  const box = /** @type {HTMLInputElement} */ (
    html("input", {
      role: "combobox",
      "aria-label": "Query",
      "aria-controls": "queries",
      "aria-expanded": "false",
      "aria-autocomplete": "list",
      autocomplete: "off",
      spellcheck: "false",
    })
  );
  /** @type {string[]} */
  let labels = [];
  let active = 0;

  const close = () => {
    [list.hidden, box.ariaExpanded, box.value] = [true, "false", workspace.shown];
    box.removeAttribute("aria-activedescendant");
    fill(list);
  };
  const choose = (/** @type {string} */ label) => {
    workspace.pick(label);
    close();
    box.blur();
  };
  const activate = (/** @type {number} */ index) => {
    active = Math.max(0, Math.min(index, labels.length - 1));
    labels.forEach((_, at) => (list.children[at].ariaSelected = String(at === active)));
    box.setAttribute("aria-activedescendant", `query-${active}`);
    list.children[active].scrollIntoView({ block: "nearest" });
  };
  const open = (/** @type {string} */ typed) => {
    const words = typed.toLowerCase().split(/\s+/);
    labels = [...workspace.entries.keys()].filter((label) =>
      words.every((word) => label.toLowerCase().includes(word)),
    );
    const options = labels.map((label, at) =>
      html("li", { id: `query-${at}`, role: "option", title: label, onclick: () => choose(label) }, label),
    );
    fill(list, options.length > 0 ? options : html("li", { class: "quiet" }, "Nothing matches."));
    [list.hidden, box.ariaExpanded] = [false, "true"];
    activate(typed ? 0 : labels.indexOf(workspace.shown));
  };

  box.addEventListener("click", () => list.hidden && (open(""), box.select()));
  box.addEventListener("focus", () => box.select());
  box.addEventListener("input", () => open(box.value));
  box.addEventListener("blur", close);
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && list.hidden) open("");
    else if (step) activate(active + step);
    else if (event.key === "Enter" && !list.hidden && labels.length > 0) choose(labels[active]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  // The box keeps the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  workspace.watch(() => list.hidden && box.value !== workspace.shown && close());
  return html("div", { class: "picker" }, box, list);
}
