// The types of result.js, for the modules in subfolders.

import type { Child } from "./dom.js";
import type { Preview } from "./trace/types.js";

export function resultTable(
  rows: Preview,
  index?: number,
  total?: number,
  pick?: (row: number, column: string | null) => void,
): Child[];
