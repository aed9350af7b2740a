// Why a node runs in a phase or does not, and why a port is as it is. All of it is read from the recording.

import { capital, listing } from "./format.js";
import { PORT_STATES } from "./vocabulary.js";
import { chainOf } from "./waiting.js";

export function whyNode(run, phase, node) {
  const { choice, causes } = run.waits[phase];
  const { runnable, blockers } = run.phases[phase];
  const pipes = run.pipesAt(node);
  const flowing = pipes.filter((pipe) => run.isFlowing(phase, pipe));
  const names = (role) =>
    [...new Set(flowing.map((pipe) => pipe[role]).filter((id) => id !== node))].map((id) => run.name(id));

  if (run.isRunning(phase, node)) {
    const [senders, receivers] = [names("sender"), names("receiver")];
    if (receivers.length > 0)
      return `Its output is ready at both ends, and leads to a node that runs: ${listing(receivers)}.`;
    if (senders.length === 0) return "The recorded states do not show why.";
    const output = pipes.some(({ sender }) => sender === node) ? "has nothing to send yet" : "has no output";
    const picking = runnable?.length > blockers?.length ? ` ${choice}` : "";
    return `It can take rows from ${listing(senders)} and ${output}, so it is a pipeline blocker that can run.${picking}`;
  }
  const ownEnds = pipes.map((pipe) => run.ports(phase, pipe)[pipe.sender === node ? "send" : "recv"]);
  if (ownEnds.every((state) => state === "done")) return "All its ports are done, and done is for good.";
  if (runnable?.includes(node)) return `It could run, but waits for its turn. ${choice ?? ""}`;
  const chain = chainOf(run, { phase, update: null, selected: node, pipe: null });
  if (chain === null) return "No pipe that is ready at both ends leads from it to a running node.";
  return `It ${chain.starved ? "gets no rows" : "has rows ready"}, and waits for ${causes[chain.cause]}.`;
}

/** `end` is "send" or "recv". */
export function whyPort(run, phase, pipe, end) {
  const node = end === "send" ? pipe.sender : pipe.receiver;
  const [was, now] = [phase - 1, phase].map((index) => run.ports(index, pipe)[end]);
  const who = capital(run.name(node));
  const stage = stageChange(run, phase, node);
  const meaning = `${who} ${PORT_STATES[now][end]}.`;
  if (was === "done") return `${meaning} It was done already, and done is for good.`;
  if (was === now) return `${meaning} That has not changed.${stage}`;
  return `${meaning}${stage}${prompt(run, phase, pipe, node)}`;
}

/** Some nodes, such as a zip, have no state until they are done. */
function stageChange(run, phase, node) {
  const stageIn = (index) => (run.isWaitingToSend(index, node) ? "waiting" : run.state(index, node));
  const [earlier, later] = [phase - 1, phase].map(stageIn);
  if (later === null) return "";
  if (earlier === null) return ` It is now ${later}.`;
  return earlier === later ? ` It is still ${later}.` : ` It has gone from ${earlier} to ${later}.`;
}

/** What the node had been told when it last changed its end of the pipe. */
function prompt(run, phase, pipe, node) {
  const updates = run.phases[phase].updates ?? [];
  const index = updates.findLastIndex(
    (update) => update.node === node && Object.hasOwn(update.changes, pipe.id),
  );
  if (index < 0) return "";
  const seen = run.moment(phase, index - 1);
  const news = run.pipesAt(node).flatMap((each) => {
    const [far, where] =
      each.sender === node
        ? ["recv", `${run.name(each.receiver)} above it`]
        : ["send", `${run.name(each.sender)} below it`];
    const state = seen.ports(each)[far];
    return state === run.ports(phase - 1, each)[far] ? [] : [`${where} had turned ${state}`];
  });
  const cause =
    news.length > 0
      ? `after ${listing(news.slice(0, 3))}`
      : "of its own accord: no neighbour's port had changed";
  return ` It changed this port in state update ${index + 1}, ${cause}.`;
}
