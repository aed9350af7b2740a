// What can truthfully be said of several alike nodes or pipes at once.

const numbers = new Intl.NumberFormat("en");

export const MIXED = "mixed";

/**
 * How often each value comes, the most frequent first.
 * @template T
 * @param {T[]} values
 * @returns {[T, number][]}
 */
export function tally(values) {
  /** @type {Map<T, number>} */
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/**
 * The state that all have, or "mixed".
 * @param {(string | null)[]} states
 */
export const commonState = (states) => (states.every((state) => state === states[0]) ? states[0] : MIXED);

/**
 * Such as "517 done, 3 ready". One state that all have needs no count.
 * @param {string[]} states
 */
export function tallyText(states) {
  const counts = tally(states);
  if (counts.length === 1) return counts[0][0];
  return counts.map(([state, count]) => `${numbers.format(count)} ${state}`).join(", ");
}

/**
 * The sum, which is unknown if any part of it is.
 * @param {(number | null)[]} values
 */
export const knownSum = (values) =>
  values.reduce((sum, value) => (sum === null || value === null ? null : sum + value), 0);

/**
 * The caption that all have, or else the first and how many others there are.
 * @param {string[]} captions
 */
export function commonCaption(captions) {
  const others = new Set(captions).size - 1;
  if (others === 0) return captions[0];
  return `${captions[0]} and ${numbers.format(others)} ${others === 1 ? "other" : "others"}`;
}

/**
 * The words on a fold's box, such as "× 520 · 1 active". What holds for all or for none needs no count.
 * @param {{shown: number, all: number, running: number, marked: number}} counts
 */
export function badgeText({ shown, all, running, marked }) {
  /** @type {(count: number, word: string) => string | false} */
  const some = (count, word) => count > 0 && count < shown && `${numbers.format(count)} ${word}`;
  const size = `${shown === all ? "×" : `${numbers.format(shown)} of`} ${numbers.format(all)}`;
  return [size, some(running, "active"), some(marked, "marked")].filter(Boolean).join(" · ");
}
