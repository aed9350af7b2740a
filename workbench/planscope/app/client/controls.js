// The controls above the editor. They read and change the workspace, and so need no connection.

import { fill, html } from "../../render/html/viewer/dom.js";
import { picker } from "./picker.js";
import { lessonSettings, tabSettings } from "./settings.js";

/** @import { Defaults } from "./types.js" */
/** @import { Workspace } from "./workspace.js" */

const NOT_STORED = "This browser is not storing your latest changes, so a reload would lose them.";
const UNANSWERED = "Waiting for planscope to answer. What you type is kept, and you can go on typing.";

/**
 * @param {Workspace} workspace
 * @param {Defaults} defaults
 * @param {() => void} forget
 */
export function controls(workspace, defaults, forget) {
  const discard = html("button", { onclick: () => workspace.discardEdits() }, "Discard edits");
  const both = html(
    "button",
    { title: "Run this text on morselflow and on Polars.", onclick: () => workspace.run("both") },
    "Both engines",
  );
  const [python, sql] = /** @type {const} */ (["python", "sql"]).map((language) => {
    const onchange = () => workspace.switchTo(language);
    return /** @type {HTMLInputElement} */ (html("input", { type: "radio", name: "language", onchange }));
  });
  const languages = html(
    "div",
    { class: "segments", role: "radiogroup", "aria-label": "Language" },
    html("label", {}, python, "Python"),
    html("label", {}, sql, "SQL"),
  );
  const settings = tabSettings(workspace, defaults, forget);
  const settingsMenu = menu("Settings", () => settings.element);
  const lessonSlot = html("div", { class: "lesson" });
  /** @type {{label: string, draw: () => void} | null} */
  let lesson = null;
  const notices = html("div", { class: "notices", role: "status" });
  let noticesShown = "";

  workspace.watch(() => {
    const { entry, shown } = workspace;
    if (!entry) return;
    const { query } = entry;
    document.body.classList.toggle("no-editor", !query);
    discard.hidden = !workspace.hasChanges;
    both.hidden = !query || query.sql || entry.lesson !== null;
    settingsMenu[0].hidden = entry.lesson !== null;
    [python.checked, sql.checked] = [query?.sql === false, query?.sql === true];
    settings.draw();
    if (lesson?.label !== shown) {
      const fields = entry.lesson && lessonSettings(workspace, entry.lesson);
      fill(lessonSlot, fields?.element);
      lesson = fields && { label: shown, draw: fields.draw };
    }
    lesson?.draw();
    const latest = noticesOf(workspace);
    // A click is lost if its button is replaced between the press and the release.
    if (JSON.stringify(latest) === noticesShown) return;
    noticesShown = JSON.stringify(latest);
    fill(
      notices,
      latest.map(({ text, button, onclick }) =>
        html("p", { class: "row" }, html("span", {}, text), button && html("button", { onclick }, button)),
      ),
    );
  });

  return html(
    "div",
    // While typing here, keys are not Streamlit's hotkeys.
    { class: "controls", onkeydown: (event) => event.stopPropagation() },
    html("div", { class: "row" }, picker(workspace), discard),
    html("div", { class: "row" }, languages, settingsMenu, lessonMenu(workspace), both),
    lessonSlot,
    notices,
  );
}

/**
 * @param {Workspace} workspace
 * @returns {{text: string, button?: string, onclick?: () => void}[]}
 */
function noticesOf(workspace) {
  const { edits, notice, saved, entry, shown } = workspace;
  const { disabled_rules = [], build_sides = {} } = workspace.draftOf(shown) ?? {};
  const off = disabled_rules.filter((rule) => !entry?.lesson?.disabled_rules.includes(rule));
  const choices = [
    off.length > 0 && `Switched off: ${off.join(", ")}.`,
    Object.keys(build_sides).length > 0 && "A build side is forced.",
  ].filter(Boolean);
  return [
    !saved.isSafe && { text: NOT_STORED },
    workspace.isUnanswered && { text: UNANSWERED },
    edits.undo && { text: edits.undo.reason, button: "Undo", onclick: () => workspace.undo() },
    choices.length > 0 && { text: choices.join(" "), button: "Reset", onclick: () => workspace.resetChoices() },
    notice !== "" && { text: notice },
  ].filter((each) => typeof each === "object");
}

/** @param {Workspace} workspace */
function lessonMenu(workspace) {
  const parts = menu("Lessons", () =>
    html(
      "div",
      { class: "lessons", onclick: () => parts[1].hidePopover() },
      [...workspace.entries.values()].map(
        ({ label, lesson }) => lesson && html("button", { onclick: () => workspace.pick(label) }, lesson.title),
      ),
    ),
  );
  return parts;
}

/**
 * A button, and the panel that it opens.
 * @param {string} name
 * @param {() => HTMLElement} content
 * @returns {HTMLElement[]}
 */
function menu(name, content) {
  const panel = html("div", { id: name, popover: "" });
  const button = html("button", { popovertarget: name }, name);
  panel.addEventListener("beforetoggle", (event) => {
    if (/** @type {ToggleEvent} */ (event).newState !== "open") return;
    const { left, bottom } = button.getBoundingClientRect();
    panel.style.setProperty("--left", `${left}px`);
    panel.style.setProperty("--top", `${bottom + 4}px`);
    fill(panel, content());
  });
  return [button, panel];
}
