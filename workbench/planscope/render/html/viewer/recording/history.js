// A table whose values change from phase to phase. It keeps only the changes: with thousands of nodes and as
// many phases, a whole copy for each phase would fill the browser's memory.

export class History {
  /** @type {Map<string, {from: number, value: unknown}[]>} */
  #changes = new Map();

  /**
   * From this index on, the key has the value. Undefined takes it out. A key's indices must not fall.
   * @param {number} from
   * @param {string} key
   * @param {unknown} value
   */
  set(from, key, value) {
    const changes = this.#changes.get(key) ?? [];
    changes.push({ from, value });
    this.#changes.set(key, changes);
  }

  /**
   * The table at an index. It reads as a plain object does.
   * @param {number} index
   * @returns {Record<string, any>}
   */
  at(index) {
    /** @param {string | symbol} key */
    const valueOf = (key) => (typeof key === "string" ? this.#valueAt(index, key) : undefined);
    return new Proxy(
      {},
      {
        get: (_, key) => valueOf(key),
        has: (_, key) => valueOf(key) !== undefined,
        ownKeys: () => [...this.#changes.keys()].filter((key) => valueOf(key) !== undefined),
        getOwnPropertyDescriptor(_, key) {
          const value = valueOf(key);
          return value === undefined ? undefined : { value, enumerable: true, configurable: true };
        },
      },
    );
  }

  /**
   * @param {number} index
   * @param {string} key
   */
  #valueAt(index, key) {
    const changes = this.#changes.get(key) ?? [];
    let [low, high] = [0, changes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (changes[middle].from <= index) low = middle + 1;
      else high = middle;
    }
    return changes[low - 1]?.value;
  }
}
