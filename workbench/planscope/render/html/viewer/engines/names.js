// Whose figures a run has. A query that was written for one library may have run on another engine.

import { listing, plural } from "../format.js";

/** @typedef {{delegated: string[]}} Node */
/** @typedef {{name: string, version: string | null, adapted_from: string | null}} Engine */

/**
 * Such as "Polars 2.2.0". morselflow comes with planscope, so its version says nothing.
 * @param {Engine} engine
 */
export function engineName({ name, version }) {
  if (name === "morselflow") return name;
  return [name === "polars" ? "Polars" : name, version].filter(Boolean).join(" ");
}

/**
 * For the header: the engine, and what it left to the library that the query was written for.
 * @param {{engine: Engine, nodes: Node[]}} recording
 */
export function whoseFigures({ engine, nodes }) {
  if (engine.adapted_from === null) return [engineName(engine)];
  const delegating = nodes.filter(({ delegated }) => delegated.length > 0).length;
  return [
    `${engineName(engine)}'s figures, for a ${libraryName(engine)} query`,
    ...(delegating > 0 ? [`${plural(delegating, "node")} with calls of ${libraryName(engine)}`] : []),
  ];
}

/**
 * The library that the query was written for, without its version.
 * @param {Engine} engine
 */
export const libraryName = ({ adapted_from }) => adapted_from?.split(" ")[0] ?? "another library";

/**
 * What the engine left to that library in one node, or null if it left nothing.
 * @param {Engine} engine
 * @param {Node} node
 */
export function delegation(engine, { delegated }) {
  if (delegated.length === 0) return null;
  return `${libraryName(engine)} evaluates ${listing(delegated)} inside it, and that counts in its time.`;
}
