// The presenter view: the plan and the words about it fill the window, in large type.

import { html } from "./dom.js";

export function presentButton(store) {
  const onclick = () => store.set({ presenting: !store.state.presenting });
  const title = "Fill the window, in large type";
  const button = html("button", { class: "toggle", title, onclick }, "Present");
  store.watch(["presenting"], ({ presenting }) => (button.ariaPressed = presenting));
  return button;
}

export function keepPresenting(root, store) {
  store.watch(["presenting"], ({ presenting }) => showPresenting(root, presenting));
  // Escape first lets go of the selection, and so this must look before that happens.
  const leave = ({ key }) => {
    const { selected, alike, pipe, line } = store.state;
    if (key === "Escape" && (selected ?? alike ?? pipe ?? line) === null) store.set({ presenting: false });
  };
  root.querySelector(".run").addEventListener("keydown", leave, { capture: true });
}

export function showPresenting(root, presenting) {
  root.classList.toggle("presenting", presenting);
  // As a popover, it lies over whatever its host has around it.
  root.popover = presenting ? "manual" : null;
  if (presenting) root.togglePopover(true);
}
