// At the foot of the inspector: what the engine's terms in it mean.

import { html } from "../dom.js";
import { disclosure } from "./disclosure.js";
import { termsIn } from "./terms.js";

/**
 * @param {import("../store.js").Store} store
 * @param {import("../dom.js").Child} content What the inspector shows.
 */
export function glossary(store, content) {
  const terms = termsIn(textOf(content));
  const entries = terms.map(([name, meaning]) => html("li", {}, html("b", {}, `${name}. `), meaning));
  return terms.length > 0 && disclosure(store, "terms", "What these terms mean", html("ul", {}, entries));
}

/**
 * Unlike `textContent`, this keeps the words of neighbouring elements apart.
 * @param {import("../dom.js").Child} content
 * @returns {string}
 */
function textOf(content) {
  if (Array.isArray(content)) return content.map(textOf).join(" ");
  if (content instanceof Element) return textOf([...content.childNodes]);
  return (content instanceof Node ? content.textContent : content) || "";
}
