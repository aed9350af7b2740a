// The types of controls.js, for the modules in subfolders.

export function iconButton(label: string, name: string, onclick: () => void): HTMLElement;
export function picker(
  label: string,
  entries: string[][],
  picked: string | null,
  pick: (value: string) => void,
): HTMLElement;
