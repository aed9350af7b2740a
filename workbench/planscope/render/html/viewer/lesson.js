// A lesson's text for the phase on show. See guide.py for what a lesson brings.

import { html } from "./dom.js";
import { tabsOf } from "./drawer.js";
import { listing, plural } from "./format.js";
import { firstStep } from "./overview/step.js";
import { canPredict, startPredicting } from "./predict.js";

export function lessonText(run, store) {
  const { phase } = store.state;
  const { introduction, steps, closing, changes, mistakes, warnings } = run.view.guide;
  const here = steps.filter(({ entries }) => entries.includes(phase));
  const prose = (markup) => proseOf(markup, run, store);
  const told = (step) => [step.heading && html("h2", {}, step.heading), prose(step.html), checked(step)];
  const isLast = phase >= run.phases.length - 1;

  // The text speaks of the lesson's own run. Beside another, it is put away and labelled.
  const content =
    changes.length > 0
      ? [
          changedRun(run.view.guide),
          folded("The text for the lesson's own run", [introduction, ...steps].map(told)),
          prose(closing),
        ]
      : [
          mistakes.length > 0 && html("pre", { class: "mistakes", role: "alert" }, mistakes.join("\n")),
          warnings.length > 0 && html("pre", { class: "mistakes warnings", role: "note" }, warnings.join("\n")),
          phase <= firstStep(run.view) ? told(introduction) : folded("Introduction", told(introduction)),
          here.map(told),
          isLast ? prose(closing) : onwards(run, store),
        ];
  const kind = run.host.rerun ? "lesson beside-editor" : "lesson";
  return html("article", { class: kind, "data-lesson": "" }, content);
}

const folded = (summary, content) => html("details", {}, html("summary", {}, summary), content);

/** A word in code type that names just one node selects it, and a tab's name in bold opens it. */
function proseOf(markup, run, store) {
  const element = html("div", { class: "prose" });
  element.innerHTML = markup; // Escaped by lessons/prose.py.
  for (const code of element.querySelectorAll(":not(pre, a) > code")) {
    const word = code.textContent;
    const named = [...run.nodes.values()].filter(({ kind, subject }) => [kind, subject].includes(word));
    if (named.length !== 1 || run.view.guide.changes.length > 0) continue;
    const onclick = () => store.set({ selected: named[0].id });
    code.replaceWith(html("button", { class: "mention", title: "Select it in the plan", onclick }, word));
  }
  for (const name of element.querySelectorAll("strong")) {
    const tab = name.textContent;
    if (!/^\stab\b/.test(name.nextSibling?.textContent ?? "") || !tabsOf(run).some((each) => each.name === tab)) continue;
    const onclick = () => store.set({ tab, open: true });
    name.replaceWith(html("button", { class: "mention tab", title: "Open this tab", onclick }, tab));
  }
  if (!run.host.rerun) element.querySelectorAll(".experiments").forEach(putAway);
  for (const link of element.querySelectorAll("[data-lesson-link]"))
    link.addEventListener("click", (event) => {
      link.search = store.state.presenting ? "present=1" : "";
      if (!run.host.openLesson) return;
      event.preventDefault();
      run.host.openLesson(link.dataset.lessonLink);
    });
  return element;
}

/** A saved page runs nothing, so it does not ask for a changed run. It says where one can be made. */
function putAway(experiments) {
  const [, ...tasks] = experiments.children;
  const summary = html("summary", {}, "Experiments for planscope itself");
  const note = html("p", { class: "quiet" }, "This page is a recording, and cannot run a changed query. Open the lesson in planscope to try these.");
  experiments.replaceWith(html("details", { class: "experiments" }, summary, note, tasks));
}

function checked({ verdicts }) {
  if (verdicts.length === 0 || !verdicts.every(({ holds }) => holds)) return null;
  return html(
    "details",
    { class: "claims quiet" },
    html("summary", {}, `${plural(verdicts.length, "claim")} checked against this run`),
    html("pre", {}, verdicts.map(({ claim }) => claim).join("\n")),
  );
}

function changedRun({ introduction, steps, changes }) {
  const differences = [introduction, ...steps].flatMap(({ heading, verdicts }) =>
    verdicts.filter(({ holds }) => !holds).map((verdict) => ({ heading, ...verdict })),
  );
  const groups = Map.groupBy(differences, ({ heading }) => heading.split(":")[0] || "The whole run");
  const item = ({ claim, found }) => html("li", {}, html("code", {}, claim), html("b", {}, `Now: ${found}`));
  return html(
    "section",
    { class: "changed-run", "data-changed": "" },
    html("h2", {}, "Your own run"),
    html(
      "p",
      {},
      `You changed ${listing(changes)}, so the lesson's text may not fit. `,
      "The sentence above the plan does describe this run. ",
      differences.length > 0 && "These of the lesson's claims no longer hold:",
    ),
    [...groups].map(([heading, group]) => [html("h3", {}, heading), html("ul", {}, group.map(item))]),
  );
}

function onwards(run, store) {
  const next = store.state.phase + 1;
  const onclick = () => store.set({ phase: next, update: null, playing: false });
  return html(
    "p",
    { class: "actions" },
    next > 0 &&
      canPredict(run, store.state) &&
      html("button", { class: "primary", onclick: () => startPredicting(store) }, "Predict what comes next"),
    html("button", { onclick }, run.isEnd(next) ? "Go to the end" : `Go to phase ${next + 1}`),
  );
}
