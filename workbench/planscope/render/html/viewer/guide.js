// The column for a lesson's text and for predictions, and the buttons that lead to them.

import { fill, html, refill } from "./dom.js";
import { lessonText } from "./lesson.js";
import { menu } from "./menu/menu.js";
import { keepPredicting, predictButton } from "./predict.js";
import { prediction } from "./prediction-panel.js";
import { presentButton } from "./presenter.js";
import { moreBelow } from "./teaching/clicker.js";
import { queryButton, queryText } from "./teaching/query-text.js";

export function guide(run, store) {
  const [quiz, text] = [html("div"), html("div")];
  const query = queryText(run, store);
  const column = html("section", { class: "guide", "aria-label": "Guide", tabindex: -1 }, quiz, query, text);
  column.append(...moreBelow(column));
  store.watch(["quiz", "presenting", "showsQuery"], (state, changed) => {
    column.hidden = !state.quiz && !run.view.guide && query.hidden;
    if (changed.includes("showsQuery")) column.scrollTo(0, 0);
  });
  // A lesson's data is so small that the process's own memory would dwarf it.
  if (run.view.guide) store.set({ memoryScale: "nodes" });
  let wasOpen = false;
  store.watch(["quiz"], (state) => {
    refill(quiz, state.quiz && prediction(run, store), column);
    text.hidden = state.quiz?.answered === false;
    if (state.quiz && !wasOpen) backToTop(column, { always: true });
    wasOpen = state.quiz !== null;
  });
  store.watch(["phase"], () => {
    if (!run.view.guide) return;
    const hadFocus = text.matches(":focus-within");
    fill(text, lessonText(run, store));
    backToTop(column, { always: false });
    if (hadFocus) column.focus({ preventScroll: true });
  });
  return column;
}

/** On a narrow screen the column is under the plan, and all scrolls together. The plan then comes back too. */
function backToTop(column, { always }) {
  const page = column.closest(".run");
  if (page === null || column.hidden) return;
  column.scrollTo(0, 0);
  const [bar, plan] = [".stepper", ".body"].map((part) => page.querySelector(part).getBoundingClientRect());
  if (always || plan.top < bar.bottom) page.scrollBy(0, plan.top - bar.bottom);
}

/** `canvas` holds the plan, on which a prediction is marked. Outside lessons, the buttons are in a menu. */
export function teachingTools(run, store, canvas) {
  keepPredicting(run, store, canvas);
  const buttons = [predictButton(run, store), presentButton(store)];
  const tools = [queryButton(run, store), run.view.guide ? buttons : menu("More", buttons)];
  return html("div", { class: "teaching-tools" }, tools);
}
