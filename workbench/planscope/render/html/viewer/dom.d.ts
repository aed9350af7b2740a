// The types of dom.js, for the modules in subfolders. With this file, tsc does not read dom.js itself.

export type Child = Node | string | null | undefined | false | Child[];
export type Attributes = Record<string, string | number | boolean | null | undefined | EventListener>;

export function html(tag: string, attributes?: Attributes, ...children: Child[]): HTMLElement;
export function fill(element: Element, ...children: Child[]): void;
export function svg(tag: string, attributes?: Attributes, ...children: Child[]): SVGElement;
export function refill(element: Element, children: Child, fallback?: HTMLElement | null): void;
export function remark(...text: Child[]): HTMLElement;
