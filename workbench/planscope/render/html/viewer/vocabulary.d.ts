// The types of vocabulary.js, for the modules in subfolders.

import type { Format } from "./times/bounds.js";

export type Metric = { key: string; name: string; format: Format; meaning?: string; summedOver?: string };

export const METRICS: Metric[];
export const MEMORY_BASES: Record<string, { name: string; meaning: string }>;
export const UNATTRIBUTED: string;
