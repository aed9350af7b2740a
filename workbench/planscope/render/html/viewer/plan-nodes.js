// The plan's nodes: boxes that are made once, and then placed, coloured, and lit or dimmed.

import { badgeText, commonCaption, commonState } from "./alike/summaries.js";
import { html, placeAt } from "./dom.js";
import { delegation, libraryName } from "./engines/names.js";
import { toggleFold } from "./folding.js";
import { count, plural } from "./format.js";
import { COLOURINGS, figureOf, hottest } from "./heat.js";
import { caption, shortKind } from "./marks.js";
import { figuresOf } from "./overview/figures.js";
import { figureParts, showFigures } from "./overview/node-figures.js";
import { OVERVIEW } from "./overview/step.js";
import { chainOf } from "./waiting.js";

const MOST_TITLES = 5;

export function planNodes(run, store) {
  const boxes = [...run.nodes.values()].map((node) => nodeBox(run, store, node));

  store.watch(["drawing"], (state) => boxes.forEach((box) => place(box, run, state)));
  store.watch(["drawing", "phase", "update"], (state) => light(boxes, run, state));
  store.watch(["drawing", "news"], () =>
    boxes.forEach(({ element, figures, members }) => showFigures(element, figures, run, members)),
  );
  store.watch(["pointed"], ({ pointed, drawing }) => {
    const shown = new Set(pointed.map((id) => drawing.standIns.get(id)));
    for (const { node, element } of boxes) element.classList.toggle("pointed", shown.has(node.id));
  });
  store.watch(["drawing", "colour"], (state) => colour(boxes, run, state));
  store.watch(["drawing", "phase", "update", "selected", "alike", "pipe", "found", "line"], (state) => {
    const chain = chainOf(run, state);
    const marked = new Set([...state.found, ...(state.line ? run.nodesOfLine(state.line) : [])]);
    const { active } = run.moment(state.phase, state.update);
    for (const { node, element, members, more } of boxes) {
      const all = run.alike.nodesAt(node.id).length;
      const among = (ids) => members.filter((id) => ids.has(id)).length;
      if (all > 1 && !element.hidden)
        more.textContent = badgeText({ shown: members.length, all, running: among(active), marked: among(marked) });
      element.ariaPressed = node.id === state.selected || members.includes(state.alike);
      element.classList.toggle(
        "marked",
        members.some((id) => marked.has(id)),
      );
      element.classList.toggle("in-chain", chain !== null && members.some((id) => chain.nodes.includes(id)));
      element.classList.toggle("cause", members.includes(chain?.cause));
    }
  });
  return boxes.map(({ element }) => element);
}

function nodeBox(run, store, node) {
  const parts = {
    kind: html("span", { class: "kind cut" }),
    state: html("span", { class: "state" }),
    words: html("span", { class: "caption cut" }),
    figure: html("b", { class: "figure" }),
    more: html("span", { class: "more" }),
    flag: html("span", { class: "flag" }, "!"),
    figures: figureParts(),
  };
  const delegated = delegation(run.recording.engine, node);
  const element = html(
    "button",
    {
      class: `node ${node.style}`,
      "data-node": node.id,
      onclick: () => {
        const { drawing, folded } = store.state;
        if (isAlike(drawing, run, node.id)) return store.set({ alike: node.id });
        store.set({
          selected: node.id,
          ...(drawing.chainOf.has(node.id) && !folded.has(node.id) && { chains: false }),
        });
      },
      ondblclick: () => toggleFold(run, store, node.id),
    },
    html("span", { class: "node-line" }, parts.kind, parts.state, parts.figures.share),
    html("span", { class: "node-line" }, parts.words, parts.figure, parts.figures.memory),
    html("span", { class: "node-line last-line" }, parts.figures.time, parts.figures.place),
    parts.figures.bar,
    parts.more,
    delegated && html("span", { class: "library", title: delegated }, libraryName(run.recording.engine)),
  );
  return { node, element, ...parts, members: [node.id] };
}

/** Whether the node's box now stands for several alike nodes. */
const isAlike = (drawing, run, id) => drawing.alike.nodes.get(run.alike.placeOf(id))?.length > 1;

function place(box, run, { drawing, folded }) {
  const { node, element } = box;
  const at = drawing.boxes.get(node.id);
  element.hidden = !at;
  if (!at) return;
  placeAt(element, at);
  box.members = drawing.members.get(node.id);
  const chain = !folded.has(node.id) && drawing.chainOf.get(node.id);
  const alike = isAlike(drawing, run, node.id) ? box.members : [node.id];
  element.classList.toggle("alike", alike.length > 1);
  element.classList.toggle("one-of-alike", alike.length < run.alike.nodesAt(node.id).length);
  element.classList.toggle("folded", box.members.length > alike.length);
  const titles = new Set(alike.flatMap((id) => run.findingsOf(id)).map(({ title }) => title));
  box.flag.title = [...titles].slice(0, MOST_TITLES).join("\n");
  if (titles.size > 0) element.append(box.flag);
  else box.flag.remove();
  box.kind.textContent = chain ? plural(chain.length, "node") : shortKind(node);
  box.words.textContent = chain
    ? [...new Set(chain.map((id) => run.nodes.get(id).kind))].join(", ")
    : commonCaption(alike.map((id) => caption(run.nodes.get(id))));
  element.title = `${alike.length > 1 ? `${count(alike.length)} ×` : node.id} ${node.kind}\n${box.words.textContent}`;
  box.more.textContent = box.members.length > 1 && !chain ? `+${box.members.length - 1} folded` : "";
}

function light(boxes, run, { phase, update, drawing }) {
  const moment = run.moment(phase, update);
  const atFailure = run.failed && [OVERVIEW, run.phases.length - 1].includes(phase) && update === null;
  for (const { node, element, state, members } of boxes) {
    const running = members.some((id) => moment.active.has(id));
    const failed = atFailure && run.isCulprit(node.id);
    element.classList.toggle("running", running);
    element.classList.toggle("resting", moment.active.size > 0 && !running && !failed);
    element.classList.toggle("failed", failed);
    const alike = isAlike(drawing, run, node.id) && !element.hidden ? members : [node.id];
    const stateOf = (id) => (update === null && run.isWaitingToSend(phase, id) ? "waiting" : moment.state(id));
    const text = failed ? run.culpritLabel : (commonState(alike.map(stateOf)) ?? "");
    if (state.textContent !== text) state.textContent = text;
  }
}

function colour(boxes, run, state) {
  const { key, format } = COLOURINGS[state.colour];
  const most = key && hottest(run, key);
  for (const { element, figure, members } of boxes) {
    const value = key ? figureOf(run, members, key) : null;
    element.classList.toggle("heated", Boolean(key));
    element.style.setProperty("--heat", most && value ? Math.min(1, value / most) : 0);
    const memory = state.colour === "memory" && value !== null ? figuresOf(run, members).memory : null;
    figure.textContent = memory ?? (key ? run.total(format)(value) : "");
  }
}
