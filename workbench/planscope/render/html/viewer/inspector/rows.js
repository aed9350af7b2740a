// The rows that came in through each of a node's inputs, and went out through each of its outputs.

/** @typedef {import("../run.js").Pipe} Pipe */
/** @typedef {{id: string, op: {type: string}, quantities: {build_side?: string, inferred?: string[]}}} Receiver */

const SIDES = ["left", "right"];

/**
 * The pipes of which the node is the `role`, in the order of its ports.
 * @param {Pipe[]} pipes
 * @param {string} id
 * @param {"sender" | "receiver"} role
 */
export function inPortOrder(pipes, id, role) {
  const port = role === "sender" ? "send_port" : "recv_port";
  return pipes.filter((pipe) => pipe[role] === id).sort((a, b) => a[port] - b[port]);
}

/**
 * What an input is to a join, such as "right, the build side". Other nodes' inputs have no names.
 * @param {Receiver} node
 * @param {Pipe} pipe
 */
export function inputName({ op, quantities }, pipe) {
  const side = op.type === "join" ? (SIDES[pipe.recv_port] ?? null) : null;
  if (side === null || side !== quantities.build_side) return side;
  return `${side}, ${quantities.inferred?.includes("build_side") ? "probably " : ""}the build side`;
}
