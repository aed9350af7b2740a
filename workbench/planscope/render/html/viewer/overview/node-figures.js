// The figures on a node's box: its share of the time as a number and a bar, its time, its memory and its line.

import { fill, html } from "../dom.js";
import { figuresOf } from "./figures.js";

/** The least share that reads as 10%. */
const NOTABLE_SHARE = 0.095;

/**
 * Whether a box has so much of the time that it stands out.
 * @param {import("../run.js").Run} run
 * @param {string[]} members
 */
export const isNotable = (run, members) => (figuresOf(run, members).share ?? 0) >= NOTABLE_SHARE;

/** The elements for a box, which `showFigures` fills. */
export function figureParts() {
  const [share, time, memory, place, bar] = ["share", "time", "memory", "place", "bar"].map((name) =>
    html("span", { class: name }),
  );
  return { share, time, memory, place, bar };
}

/**
 * @param {HTMLElement} box
 * @param {ReturnType<typeof figureParts>} parts
 * @param {import("../run.js").Run} run
 * @param {string[]} members The nodes that the box stands for.
 */
export function showFigures(box, parts, run, members) {
  const { share, percent, time, memory, place } = figuresOf(run, members);
  parts.share.textContent = percent;
  parts.time.textContent = time;
  parts.memory.textContent = memory;
  const colon = place?.lastIndexOf(":");
  fill(parts.place, place && [html("span", { class: "cut" }, place.slice(0, colon)), place.slice(colon)]);
  parts.bar.hidden = share === null;
  parts.bar.style.setProperty("--part", String(share ?? 0));
  box.classList.toggle("notable", isNotable(run, members));
}
