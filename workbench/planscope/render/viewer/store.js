// What the user has chosen, shared by all parts of one viewer.

export class Store {
  #watchers = [];

  constructor(state) {
    this.state = state;
  }

  /** Call `draw` now, and again whenever one of `keys` changes. It is told which did. */
  watch(keys, draw) {
    this.#watchers.push({ keys, draw });
    draw(this.state, []);
  }

  set(changes) {
    const changed = Object.keys(changes).filter((key) => changes[key] !== this.state[key]);
    Object.assign(this.state, changes);
    for (const { keys, draw } of this.#watchers) {
      if (keys.some((key) => changed.includes(key))) draw(this.state, changed);
    }
  }
}
