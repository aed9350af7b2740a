// What the user has typed in this tab. It is written to the tab's own storage at each change.

/** @import { Edits, Settings } from "./types.js" */

const PREFIX = "planscope/1/";
const EDITS = "edits/";

export class Saved {
  /** @type {Map<string, unknown>} */
  #values = new Map();
  /** The keys whose latest value the browser would not store. */
  #refused = new Set();
  #storage;

  /** @param {Storage | null} storage Null if the browser gives the page none. */
  constructor(storage) {
    this.#storage = storage;
    for (let index = 0; storage && index < storage.length; index++) {
      const key = storage.key(index) ?? "";
      if (key.startsWith(PREFIX))
        this.#values.set(key.slice(PREFIX.length), JSON.parse(storage.getItem(key) ?? "null"));
    }
  }

  /** Whether a reload would bring everything back. */
  get isSafe() {
    return this.#refused.size === 0;
  }

  /**
   * @template T
   * @param {string} key
   * @param {T} otherwise
   * @returns {T}
   */
  get(key, otherwise) {
    return /** @type {T} */ (this.#values.get(key) ?? otherwise);
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  set(key, value) {
    this.#values.set(key, value);
    this.#refused.add(key);
    try {
      this.#storage?.setItem(PREFIX + key, JSON.stringify(value));
      if (this.#storage) this.#refused.delete(key);
    } catch {
      // The storage is full. The value is still held here, and `isSafe` tells.
    }
  }

  /** @returns {Settings} */
  get settings() {
    return this.get("settings", {});
  }

  /**
   * @param {string} label
   * @returns {Edits}
   */
  editsOf(label) {
    return this.get(EDITS + label, {});
  }

  /**
   * @param {string} label
   * @param {Edits} edits
   */
  setEdits(label, edits) {
    this.set(EDITS + label, edits);
  }

  /** The labels of the queries that have edits. */
  get labels() {
    return [...this.#values.keys()].filter((key) => key.startsWith(EDITS)).map((key) => key.slice(EDITS.length));
  }

  clear() {
    for (const key of this.#values.keys()) this.#storage?.removeItem(PREFIX + key);
    this.#values.clear();
    this.#refused.clear();
  }
}
