// The small signs that several parts share: a port's state, a node's colour, a node's name.

import { html, svg } from "./dom.js";

// Each state has a shape of its own, so that colour is never the only difference.
export const PORT_SHAPES = {
  ready: "M0 -6.5 L6.5 5 H-6.5 Z",
  blocked: "M-5 -5 H5 V5 H-5 Z",
  done: "M-4 0 a4 4 0 1 0 8 0 a4 4 0 1 0 -8 0",
};

export function portMark(state) {
  const shape = svg("path", { class: `port ${state}`, d: PORT_SHAPES[state] });
  return svg("svg", { class: "mark", viewBox: "-8 -8 16 16", "aria-hidden": true }, shape);
}

export const portLabel = (state) => html("span", { class: "port-label" }, portMark(state), state);

export const swatch = (style) => html("span", { class: `swatch ${style}` });

/** Its kind without settings such as "[maintain_order: true]", which the inspector gives. */
export const shortKind = (node) => node.kind.replace(/\[[^\]]*: .*\]$/, "");

/** What tells a node from others of its kind. */
export const caption = (node) => node.subject ?? node.detail[0] ?? "";

/** A node's name, which selects it when clicked. */
export function nodeLink(node, store, words = caption(node)) {
  const title = `${node.id} ${node.kind} ${caption(node)}`;
  return html(
    "button",
    { class: "node-link", title, onclick: () => store.set({ selected: node.id }) },
    swatch(node.style),
    html("span", { class: "cut" }, html("b", {}, shortKind(node)), " ", html("span", { class: "quiet" }, words)),
  );
}
