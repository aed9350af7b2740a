// What the controls under a fix offer and say, from what the host knows.

/**
 * @typedef {{result: string, helps: boolean, sentences: string[]}} Verdict
 * @typedef {object} FixFacts
 * @property {string | undefined} editor The text in the editor.
 * @property {string | undefined} ran The text that the findings are of.
 * @property {string | null} fixed That text with this fix, if it can be applied.
 * @property {{is_running: boolean, verdict: Verdict | null} | null} proof
 */

/**
 * `edited` means that the editor holds neither version, so that Apply would overwrite the user's work.
 * @param {FixFacts} facts
 * @returns {"none" | "ready" | "applied" | "edited"}
 */
export function stateOf({ editor, ran, fixed }) {
  if (fixed === null) return "none";
  if (editor === fixed) return "applied";
  return editor === ran ? "ready" : "edited";
}

/**
 * How a verdict is coloured.
 * @param {Verdict} verdict
 * @returns {"good" | "neutral" | "bad"}
 */
export function toneOf({ result, helps }) {
  if (result === "different" || result === "failed") return "bad";
  return helps && result !== "unstable" ? "good" : "neutral";
}
