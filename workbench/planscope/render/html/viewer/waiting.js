// Why the selected node or pipe is held up. The chains themselves are worked out in blocked.py.

import { html } from "./dom.js";
import { capital } from "./format.js";
import { nodeLink } from "./marks.js";
import { OVERVIEW } from "./overview/step.js";
import { own } from "./values.js";

/** The `pipes` and `nodes` from the selection to its `cause`, or null if the selection does not wait. */
export function chainOf(run, { phase, update, selected, pipe }) {
  const waits = run.waits[phase];
  if (!waits || update !== null || run.isBeingChosen(phase)) return null;
  const start = pipe ?? (selected === null ? null : own(waits.first, selected));
  if (start === null || !Object.hasOwn(waits.next, start)) return null;
  const pipes = [];
  for (let id = start; id !== null; id = waits.next[id]) pipes.push(run.pipe(id));
  const starved = (each) => run.ports(phase, each).send === "blocked";
  const nodes = pipes.map((each) => (starved(each) ? each.sender : each.receiver));
  const waiter = selected ?? (starved(pipes[0]) ? pipes[0].receiver : pipes[0].sender);
  return { pipes, nodes, waiter, starved: starved(pipes[0]), cause: nodes.at(-1) };
}

/** The inspector's answer to "why is this blocked?". */
export function whyBlocked(run, store) {
  const { phase, update, selected, pipe } = store.state;
  if (phase === OVERVIEW || update !== null || run.isBeingChosen(phase)) return null;
  const { causes, choice } = run.waits[phase];
  const chain = chainOf(run, store.state);
  const box = (...content) => html("section", { class: "why", "data-why": chain?.cause ?? "" }, content);
  const picking = choice && html("p", { class: "quiet" }, choice);
  if (chain === null) {
    const { runnable, running } = run.phases[phase];
    const passedOver = runnable?.includes(selected) && !running.includes(selected);
    if (passedOver) return box(html("p", {}, "It could run, but waits for its turn."), picking);
    if (run.isBlocker(phase, selected)) return runnable?.length > 1 && picking;
    const pipes = pipe === null ? run.pipesAt(selected) : [run.pipe(pipe)];
    const stuck =
      !run.isRunning(phase, selected) &&
      pipes.some((each) => Object.values(run.ports(phase, each)).includes("blocked"));
    return stuck && box(html("p", {}, "The recorded states do not show what it waits for."));
  }
  const who = selected === null ? capital(run.name(chain.waiter)) : "It";
  const situation = chain.starved ? "gets no rows" : "has rows ready";
  const here = selected === null ? (chain.starved ? " from this pipe" : " for this pipe") : "";
  const between = chain.nodes.slice(0, -1);
  return box(
    html("p", {}, `${who} ${situation}${here}, and waits for ${causes[chain.cause]}.`),
    between.length > 0 && html("h3", {}, "The wait passes along"),
    html(
      "ol",
      {},
      chain.nodes.map((id) => html("li", {}, nodeLink(run.nodes.get(id), store))),
    ),
    !run.isRunning(phase, chain.cause) && picking,
  );
}
