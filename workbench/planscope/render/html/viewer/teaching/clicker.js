// A presenter's remote control. It has two keys, which must reach every word before they leave a phase.

import { html } from "../dom.js";
import { nextTop, previousTop } from "./paging.js";

/** @type {Record<string, number>} Remote controls send one of these pairs. */
const DIRECTIONS = { PageDown: 1, PageUp: -1, ArrowRight: 1, ArrowLeft: -1, ArrowDown: 1, ArrowUp: -1 };
const BLOCKS = "h2, h3, h4, h5, h6, p, li, tr, pre, summary";
const FOLDED_WORDS = "details:is(.answer, .experiments):not([open])";

/**
 * While presenting, the keys turn the pages of the guide's column, and call `step` when it has no more.
 * @param {HTMLElement} keyboard The element that holds the run.
 * @param {import("../store.js").Store} store
 * @param {(direction: number) => void} step
 */
export function keepClicking(keyboard, store, step) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!keyboard.isConnected) return window.removeEventListener("keydown", onKey, { capture: true });
    const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!store.state.presenting || isModified || !Object.hasOwn(DIRECTIONS, event.key)) return;
    const [target] = /** @type {Element[]} */ (event.composedPath());
    const takesArrows = target.closest?.("input, select, textarea, .panel");
    if (target.closest?.("dialog") || (takesArrows && event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    event.stopPropagation();

    const direction = DIRECTIONS[event.key];
    const column = /** @type {HTMLElement} */ (keyboard.querySelector(".guide"));
    const { phase, update } = store.state;
    if (update === null && turnPage(column, direction)) return;
    step(direction);
    if (direction > 0 || store.state.phase === phase) return;
    const { scroller } = areaOf(column);
    scroller.scrollTo(0, scroller.scrollHeight);
  };
  // On the window, so that the keys work wherever the focus is.
  window.addEventListener("keydown", onKey, { capture: true });
}

/**
 * Show more of the column, if it has more in that direction. A folded answer opens once it is reached.
 * @param {HTMLElement} column
 * @param {number} direction
 */
function turnPage(column, direction) {
  if (column.hidden) return false;
  const folded = direction > 0 && [...column.querySelectorAll(FOLDED_WORDS)].find((each) => each.checkVisibility());
  const area = areaOf(column);
  if (folded && folded.getBoundingClientRect().bottom <= area.top + area.height + 2) {
    folded.toggleAttribute("open", true);
    const hidden = folded.getBoundingClientRect().bottom - area.top - area.height;
    const room = folded.getBoundingClientRect().top - area.top;
    area.scroller.scrollBy(0, Math.max(0, Math.min(hidden, room)));
    return true;
  }
  const { scroller, top, height } = area;
  const before = scroller.scrollTop;
  const blocks = blocksOf(column, top - before);
  const next = (direction > 0 ? nextTop : previousTop)(blocks, { top: before, height });
  if (next !== null) scroller.scrollTo(0, next);
  return Math.abs(scroller.scrollTop - before) >= 1;
}

/**
 * What scrolls the text, and the part of the window in which it can be read.
 * On a narrow screen the whole run scrolls, under its controls.
 * @param {HTMLElement} column
 */
function areaOf(column) {
  const run = /** @type {HTMLElement} */ (column.closest(".run"));
  const scroller = column.offsetWidth < run.clientWidth ? column : run;
  const box = scroller.getBoundingClientRect();
  const top = Math.max(box.top, run.querySelector(".stepper")?.getBoundingClientRect().bottom ?? 0);
  const cue = column.querySelector(".more-below")?.getBoundingClientRect().height ?? 0;
  return { scroller, top, height: Math.min(box.bottom, window.innerHeight) - top - cue };
}

/**
 * The innermost blocks of text that are not folded away.
 * @param {HTMLElement} column
 * @param {number} origin
 */
function blocksOf(column, origin) {
  return [...column.querySelectorAll(BLOCKS)]
    .filter((block) => block.checkVisibility() && !block.querySelector(BLOCKS))
    .map((block) => {
      const { top, bottom } = block.getBoundingClientRect();
      return { top: top - origin, bottom: bottom - origin, isHeading: /^H\d$/.test(block.tagName) };
    });
}

/**
 * A line at the foot of the column, which shows while more text lies below it.
 * @param {HTMLElement} column
 */
export function moreBelow(column) {
  const [end, cue] = [html("div"), html("div", { class: "more-below", "aria-hidden": true }, "▾ more")];
  const observer = new IntersectionObserver(
    (entries) => cue.classList.toggle("at-end", entries.at(-1)?.isIntersecting),
    { root: column },
  );
  observer.observe(end);
  return [end, cue];
}
