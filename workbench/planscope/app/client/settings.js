// The fields for the tab's settings, and for those of a lesson.

import { html } from "../../render/html/viewer/dom.js";

/** @import { Attributes } from "../../render/html/viewer/dom.js" */
/** @import { Defaults, Lesson } from "./types.js" */
/** @import { Workspace } from "./workspace.js" */

const COUNT = { type: "number", min: 1, max: 2 ** 31 - 1 };

/**
 * A field that is stored as it is typed. Left empty, or with its usual value, it sets nothing.
 * @param {Workspace} workspace
 * @param {string} name
 * @param {string} label
 * @param {string | number | null} usual
 * @param {Attributes} attributes
 */
function field(workspace, name, label, usual, attributes) {
  const input = /** @type {HTMLInputElement} */ (html("input", { type: "text", name, ...attributes }));
  input.addEventListener("input", () => {
    const typed = input.value.trim();
    const value = input.type === "number" ? Number(typed) : typed;
    workspace.set(name, typed === "" || value === usual ? undefined : value);
  });
  input.addEventListener("change", () => input.reportValidity());
  const draw = () => {
    if (!input.matches(":focus")) input.value = String(workspace.settings[name] ?? usual ?? "");
  };
  return { element: html("label", {}, label, input), draw };
}

/**
 * @param {Workspace} workspace
 * @param {Defaults} defaults
 * @param {() => void} forget
 */
export function tabSettings(workspace, defaults, forget) {
  const scales = defaults.scales.map((scale) => {
    const onchange = () => workspace.set("scale", scale === defaults.scale ? undefined : scale);
    return /** @type {HTMLInputElement} */ (html("input", { type: "radio", name: "scale", value: scale, onchange }));
  });
  const fields = [
    field(workspace, "threads", "Threads", defaults.threads, COUNT),
    field(workspace, "morsel_rows", "Morsel size, in rows", defaults.morsel_rows, COUNT),
    field(workspace, "memory_limit", "Memory limit", null, {
      placeholder: defaults.memory_limit,
      title: "The size at which a query starts to spill to disk, such as 256MB.",
    }),
    field(workspace, "keep_rows", "Rows to keep", null, {
      ...COUNT,
      min: 0,
      max: defaults.most_kept_rows,
      placeholder: "None",
      title: "Keep each pipe's first rows, and animate a small query. The recording then holds data.",
    }),
  ];
  const element = html(
    "div",
    { class: "settings" },
    html(
      "fieldset",
      { title: "At scale 1, lineitem has six million rows. The files are made on first use." },
      html("legend", {}, "Scale of the TPC-H data"),
      html("div", { class: "segments" }, scales.map((radio) => html("label", {}, radio, radio.value))),
    ),
    fields.map((each) => each.element),
    html("p", { class: "quiet" }, "These apply from the next run."),
    clearing(forget),
  );
  const draw = () => {
    for (const radio of scales) radio.checked = Number(radio.value) === (workspace.settings.scale ?? defaults.scale);
    for (const each of fields) each.draw();
  };
  return { element, draw };
}

/** @param {() => void} forget */
function clearing(forget) {
  const ask = (/** @type {boolean} */ isAsking) => {
    [start.hidden, question.hidden] = [isAsking, !isAsking];
    (isAsking ? keep : start).focus();
  };
  const start = html("button", { onclick: () => ask(true) }, "Clear this tab");
  const keep = html("button", { onclick: () => ask(false) }, "Keep");
  const clear = html("button", { onclick: () => (ask(false), forget()) }, "Delete it all");
  const question = html("div", { class: "row", hidden: "" }, "This cannot be undone.", clear, keep);
  const where =
    "Your text, settings and breakpoints are kept by this browser tab, until you close it. Uploads and runs " +
    "are kept by planscope, until it stops or the tab has been closed for an hour.";
  return html("div", { class: "kept" }, html("p", { class: "quiet" }, where), start, question);
}

/**
 * What a learner may change. A change runs the lesson again, but never starts its first run.
 * @param {Workspace} workspace
 * @param {Lesson} lesson
 */
export function lessonSettings(workspace, lesson) {
  const fields = [
    field(workspace, "morsel_rows", "Morsel size, in rows", lesson.morsel_rows, COUNT),
    field(workspace, "lanes", "Lanes", lesson.lanes, { ...COUNT, max: 1024 }),
  ];
  if (lesson.memory_limit !== null)
    fields.push(field(workspace, "memory_limit", "Memory limit", lesson.memory_limit, {}));
  const label = workspace.shown;
  const element = html(
    "div",
    { class: "row", onchange: () => element.querySelector(":invalid") || workspace.runAgain(label) },
    fields.map((each) => each.element),
  );
  return { element, draw: () => fields.forEach((each) => each.draw()) };
}
