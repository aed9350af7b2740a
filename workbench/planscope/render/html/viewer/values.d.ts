// The types of values.js, for the modules in subfolders.

export function own<T>(object: Record<string, T> | null | undefined, key: string): T | null;
