// The types of table.js, for the modules in subfolders.

import type { Child } from "./dom.js";

export function table(kind: string, headings: Child[], rows: Child[]): HTMLElement;
