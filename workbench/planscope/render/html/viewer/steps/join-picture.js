// A join as two bars: for each side, how many rows met one row, several or none, or had a null key.

import { html } from "../dom.js";
import { count } from "../format.js";
import { partsOf } from "./join-parts.js";

/** @typedef {import("./join-parts.js").Side} Side */

/** @param {{how: string | null, sides: Side[]}} join */
export function joinPicture({ sides }) {
  return html("div", { class: "join-picture" }, sides.map(sideBar));
}

/** @param {Side} side */
function sideBar(side) {
  const parts = partsOf(side);
  const segments = parts.map(({ kind, share }) => {
    const segment = html("span", { class: `part ${kind}` });
    segment.style.flexGrow = `${share}`;
    return segment;
  });
  const legend = parts.map(({ kind, words, rows }) =>
    html("span", { "data-rows": kind }, html("span", { class: `part ${kind}` }), `${count(rows)} ${words}`),
  );
  return html(
    "div",
    { "data-side": side.name },
    html("span", { class: "name cut", title: side.keys }, side.name, " ", html("code", {}, side.keys)),
    html("span", { class: "parts", "aria-hidden": "true" }, segments),
    html("span", { class: "counts" }, parts.length > 0 ? legend : "no rows"),
    side.remarks.map((text) => html("p", {}, text)),
  );
}
