// The logical plan before and after each rule. A host that can run the query lets the user change its choices.

import { totals } from "./compare.js";
import { picker } from "./controls.js";
import { fill, html, remark } from "./dom.js";
import { nodeLink } from "./marks.js";

const SIGNS = { same: " ", removed: "−", added: "+" };
const SIDES = { "": "engine's choice", left: "build left", right: "build right" };

export function optimizerView(run, store) {
  const { optimizer } = run.recording;
  if (optimizer === null) return remark("This recording does not hold the optimizer's steps.");
  const { rerun } = run.host;
  const changes = run.view.rule_changes;
  const plan = html("pre", { class: "logical", tabindex: 0, "aria-label": "The logical plan" });
  const show = (index) => {
    buttons.forEach((button, at) => (button.ariaPressed = at - 1 === index));
    fill(plan, planLines(optimizer, changes, index));
    // On opening, the plan is not yet in the page and has no size.
    queueMicrotask(() => plan.scrollTo(0, (plan.querySelector(".added, .removed")?.offsetTop ?? 0) - 40));
  };
  const choose = (index) => {
    store.set({ rule: index });
    show(index);
  };
  const button = (index, name, note) =>
    html(
      "button",
      { onclick: () => choose(index) },
      html("span", { class: "cut" }, name),
      html("span", { class: "quiet" }, note),
    );
  const buttons = [
    button(-1, "As written"),
    ...optimizer.steps.map(({ rule, enabled }, index) =>
      button(index, rule, enabled ? tally(changes[index]) : "off"),
    ),
  ];
  const toggle = ({ rule, enabled }, index) =>
    html("input", {
      type: "checkbox",
      checked: enabled ? "" : null,
      "aria-label": `Use ${rule}`,
      title: `Switch it ${enabled ? "off" : "on"} and run again`,
      onchange: ({ target }) => {
        choose(index);
        rerun({ rule, enabled: target.checked });
      },
    });
  const rules = buttons.map((each, at) =>
    html("li", {}, rerun && (at > 0 ? toggle(optimizer.steps[at - 1], at - 1) : html("span")), each),
  );
  const opening = openingRule(optimizer.steps, changes, store.state.rule);
  show(opening);
  queueMicrotask(() => list.scrollTo(0, buttons[opening + 1].offsetTop - list.clientHeight / 2));

  const joins = Object.keys(optimizer.build_sides).flatMap((id) => {
    const control = buildSide(run, id);
    return control ? [html("li", {}, nodeLink(run.nodes.get(id), store), control)] : [];
  });
  const list = html(
    "div",
    { class: "rules" },
    html("ol", {}, rules),
    joins.length > 0 && [html("h3", {}, "Build sides"), html("ul", {}, joins)],
  );
  const { comparison } = run.view;
  const difference =
    comparison &&
    html("div", { class: "compared", title: `From ${run.host.baseline} to this run` }, totals(comparison));
  return html("div", { class: "optimizer" }, list, html("div", { class: "plot" }, difference, plan));
}

/** The step that was last chosen, in this run or the one before. Failing that, one that is off or did something. */
function openingRule(steps, changes, chosen) {
  if (chosen !== null && chosen < steps.length) return chosen;
  const off = steps.findIndex(({ enabled }) => !enabled);
  return off >= 0 ? off : changes.findIndex(Boolean);
}

function tally(lines) {
  const number = (mark) => lines.filter((line) => line.mark === mark).length;
  return lines && `−${number("removed")} +${number("added")}`;
}

function planLines({ written, steps }, changes, index) {
  const note = (text) => html("div", { class: "quiet" }, text);
  if (written === null) return note("The plans are not in this recording.");
  const latest = steps.slice(0, index + 1).findLast(({ plan }) => plan)?.plan ?? written;
  const lines = changes[index] ?? latest.map((text) => ({ mark: "same", text }));
  return [
    index >= 0 &&
      !changes[index] &&
      note(steps[index].enabled ? "This rule changed nothing." : "This rule was switched off."),
    lines.map(({ mark, text }) => html("div", { class: mark }, `${SIGNS[mark]} ${text}`)),
  ];
}

/** A list that forces a join's build side or, with no way to run it again, the side that was forced. */
export function buildSide(run, id) {
  const { optimizer } = run.recording;
  if (optimizer === null || !Object.hasOwn(optimizer.build_sides, id)) return null;
  const side = optimizer.build_sides[id];
  if (!run.host.rerun) return side && `forced ${side}`;
  return picker(`Build side of ${run.name(id)}`, Object.entries(SIDES), side, (picked) =>
    run.host.rerun({ join: id, side: picked }),
  );
}
