// The types of format.js, for the modules in subfolders.

export function count(value: number | null): string;
export function shortCount(value: number | null): string;
export function duration(nanoseconds: number | null): string;
export function size(bytes: number | null): string;
export function unbroken(text: string): string;
export function capital(text: string): string;
export function plural(value: number | null, noun: string): string;
export function listing(items: string[]): string;
