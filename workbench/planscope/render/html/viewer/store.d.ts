// The types of store.js, for the modules in subfolders. `show` in viewer.js lists the state's keys.

export type State = Record<string, any>;

export class Store {
  constructor(state: State);
  state: State;
  watch(keys: string[], draw: (state: State, changed: string[]) => unknown): void;
  set(changes: State): void;
}
