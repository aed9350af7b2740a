// The query's text in the presenter view, where the editor is out of sight.

import { html } from "../dom.js";

/** @typedef {import("../run.js").Run} Run */
/** @typedef {import("../store.js").Store} Store */

/**
 * Null if the view has no text to show.
 * @param {Run} run
 * @param {Store} store
 */
export function queryButton(run, store) {
  if (Object.keys(run.view.files).length === 0) return null;
  const onclick = () => store.set({ showsQuery: !store.state.showsQuery });
  const button = html("button", { class: "toggle", title: "Show the query that ran", onclick }, "Query");
  store.watch(["presenting", "showsQuery"], ({ presenting, showsQuery }) => {
    button.hidden = !presenting;
    button.ariaPressed = String(showsQuery);
  });
  return button;
}

/**
 * The text that ran, with the lines of the selected node marked.
 * @param {Run} run
 * @param {Store} store
 */
export function queryText(run, store) {
  const lines = Object.entries(run.view.files).flatMap(([file, text]) =>
    String(text)
      .trimEnd()
      .split("\n")
      .map((code, index) => ({ file, line: index + 1, element: html("span", {}, `${code}\n`) })),
  );
  const code = html("pre", {}, ...lines.map(({ element }) => element));
  const section = html("div", { class: "prose query-that-ran" }, code);
  store.watch(["presenting", "showsQuery"], ({ presenting, showsQuery }) => (section.hidden = !presenting || !showsQuery));
  store.watch(["selected"], ({ selected }) => {
    const sources = selected === null ? [] : run.sourcesOf(selected);
    for (const { file, line, element } of lines)
      element.classList.toggle("chosen", sources.some((source) => source.file === file && source.line === line));
  });
  return section;
}
