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
  // The tabs give way to the plan and the text. One that a link opens stays until the next step.
  let wasOpen = null;
  store.watch(["presenting"], ({ presenting, open }, changed) => {
    showPresenting(root, presenting);
    const tabs = presenting ? false : (wasOpen ?? open);
    wasOpen = presenting ? open : null;
    store.set({ open: tabs });
    // The editor, which is in a frame of its own, would keep the keys.
    if (presenting && (changed.length > 0 || window.top === window))
      root.querySelector("[data-viewer]").focus({ preventScroll: true });
  });
  store.watch(["phase"], ({ presenting }) => presenting && store.set({ open: false }));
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
