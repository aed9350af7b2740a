// A part of the inspector that is folded away until it is asked for.

import { html } from "../dom.js";

/**
 * The inspector is redrawn at every step, so the store's `disclosed` remembers which parts are open.
 * @param {import("../store.js").Store} store
 * @param {string} name
 * @param {import("../dom.js").Child} summary
 * @param {import("../dom.js").Child} content
 */
export function disclosure(store, name, summary, content) {
  const { disclosed } = store.state;
  const remember = () => (disclosed.has(name) ? disclosed.delete(name) : disclosed.add(name));
  return html(
    "details",
    { "data-disclosure": name, open: disclosed.has(name) ? "" : null },
    html("summary", { onclick: remember }, summary),
    content,
  );
}
