// The types of chart.js, for the modules in subfolders.

import type { Child } from "./dom.js";

type Scale = (value: number) => number;

export const GUTTER: number;
export function ticks(from: number, to: number, most: number): number[];
export function canvasOf(label: string, draw: (width: number, height: number) => Child): HTMLElement;
export function sizeAxis(top: number, height: number, x: Scale, y: Scale): Child;
