// The actions on their way to the server. Each is numbered, and sent until the server says that it was taken.
// They are not stored, so a reload never repeats one.

/** @import { Action } from "./types.js" */

export class Outbox {
  /** @type {Map<number, Action>} */
  #actions = new Map();
  #count = 0;
  /** How often they were sent again since the server last took one. */
  resent = 0;
  /** @type {(actions: Record<number, Action>) => void} */
  deliver = () => {};

  get isEmpty() {
    return this.#actions.size === 0;
  }

  /** @param {Action} action */
  add(action) {
    this.#actions.set(++this.#count, action);
    this.flush();
  }

  flush() {
    this.deliver(Object.fromEntries(this.#actions));
  }

  resend() {
    this.resent++;
    this.flush();
  }

  /** @param {number} taken The number of the last action that the server has taken. */
  confirm(taken) {
    for (const number of this.#actions.keys()) {
      if (number > taken) return;
      this.#actions.delete(number);
      this.resent = 0;
    }
  }
}
