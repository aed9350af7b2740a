// Ties the workspace to the browser and to Streamlit. The page's components share one copy of this module.

import { controls } from "./controls.js";
import { Editor } from "./editor.js";
import { Outbox } from "./outbox.js";
import { Saved } from "./saved.js";
import { Workspace } from "./workspace.js";

/** @import { Entry, Listing, Receipt } from "./types.js" */

const RESEND_MILLISECONDS = 1500;
const LOOK_FOR_EDITOR_MILLISECONDS = 50;
// After a reload, the page before may take this long to let go of the tab's name.
const HANDOVER_MILLISECONDS = 1000;

function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return null; // The user has blocked it.
  }
}

/**
 * The name by which the server knows this tab. "Duplicate tab" copies the storage, so the name is held as a
 * lock, and a tab that cannot get it takes another.
 * @param {string} name
 * @returns {Promise<string>}
 */
function claim(name) {
  return new Promise((resolve) => {
    const holdForEver = () => new Promise(() => resolve(name));
    navigator.locks
      .request(name, { signal: AbortSignal.timeout(HANDOVER_MILLISECONDS) }, holdForEver)
      .catch((error) => resolve(error.name === "TimeoutError" ? claim(crypto.randomUUID()) : name));
  });
}

const saved = new Saved(tabStorage());
const outbox = new Outbox();
export const workspace = new Workspace(saved, outbox);
export const editor = new Editor(workspace);

const tab = await claim(saved.get("tab", crypto.randomUUID()));
saved.set("tab", tab);
const visit = crypto.randomUUID();
const address = Object.fromEntries(
  [...new URLSearchParams(location.search)].filter(([key]) => key === "query" || key === "lesson").slice(-1),
);
let isKnown = false;

// The URL never holds a query's text, nor the name of a file of the user's: the history's state has the label.
workspace.onPick = (/** @type {Entry} */ entry) => {
  const search = String(new URLSearchParams(entry.address ?? {})).replaceAll("%2F", "/");
  history.pushState({ label: entry.label }, "", search ? `/?${search}` : "/");
};
window.addEventListener("popstate", ({ state }) => workspace.show(state?.label));

setInterval(() => editor.attach(), LOOK_FOR_EDITOR_MILLISECONDS);
setInterval(() => (isKnown ? workspace.resend() : outbox.flush()), RESEND_MILLISECONDS);

/**
 * Draws link.py's component.
 * @param {{data: Receipt, setTriggerValue: (name: string, value: unknown) => void}} component
 */
export function renderLink({ data, setTriggerValue }) {
  outbox.deliver = (actions) => setTriggerValue("delivery", { tab, visit, address, actions });
  isKnown = data.visit === visit;
  if (isKnown) workspace.takeReceipt(data);
  else outbox.flush();
}

/** @type {HTMLElement | undefined} */
let drawn;

/**
 * Draws sidebar.py's component.
 * @param {{data: Listing, parentElement: ShadowRoot}} component
 */
export function renderControls({ data, parentElement }) {
  const isFirst = drawn === undefined;
  drawn ??= controls(workspace, data.defaults, forget);
  if (drawn.parentNode !== parentElement) parentElement.append(drawn);
  workspace.takeListing(data, history.state?.label);
  if (isFirst) history.replaceState({ label: workspace.shown }, "");
}

function forget() {
  editor.forget();
  workspace.forget();
  saved.set("tab", tab);
}
