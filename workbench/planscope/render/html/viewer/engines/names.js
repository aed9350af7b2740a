// What to call the engine that a run's figures come from.

/** @typedef {{name: string, version: string | null}} Engine */

/**
 * Such as "Polars 2.2.0". morselflow comes with planscope, so its version says nothing.
 * @param {Engine} engine
 */
export function engineName({ name, version }) {
  if (name === "morselflow") return name;
  return [name === "polars" ? "Polars" : name, version].filter(Boolean).join(" ");
}
