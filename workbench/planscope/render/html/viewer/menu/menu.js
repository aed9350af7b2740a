// A button that drops a short list of other buttons.

import { html } from "../dom.js";

/**
 * It closes on a choice, on Escape, and when the focus leaves it.
 * @param {string} label
 * @param {HTMLElement[]} buttons
 */
export function menu(label, buttons) {
  /** @param {boolean} isOpen */
  const show = (isOpen) => {
    if (!isOpen && list.matches(":focus-within")) opener.focus();
    list.hidden = !isOpen;
    opener.ariaExpanded = String(isOpen);
  };
  const toggle = () => {
    opener.focus(); // Safari gives a button no focus on a click.
    show(Boolean(list.hidden));
  };
  const opener = html("button", { class: "opener", "aria-expanded": "false", onclick: toggle }, label);
  const list = html(
    "div",
    { class: "choices", hidden: "", onclick: () => show(false), onmousedown: (event) => event.preventDefault() },
    buttons,
  );
  const element = html("div", { class: "menu" }, opener, list);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || list.hidden) return;
    event.stopPropagation();
    show(false);
  });
  element.addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && element.contains(relatedTarget))) show(false);
  });
  return element;
}
