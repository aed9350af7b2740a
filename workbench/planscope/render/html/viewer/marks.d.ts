// The types of marks.js, for the modules in subfolders.

import type { Store } from "./store.js";

export function caption(node: object): string;
export function nodeLink(node: object, store: Store, words?: string): HTMLElement;
export function swatch(style: string): HTMLElement;
export function portLabel(state: string): HTMLElement;
