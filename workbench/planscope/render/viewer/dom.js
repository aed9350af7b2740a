// Making elements. A string child always becomes a text node, so users' text is never read as markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

/** An HTML element. `onclick` and its like take functions. Null attributes and children are left out. */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replace an element's children. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export const remark = (...text) => html("p", { class: "quiet remark" }, text);

/** A row of buttons that sets the store's `key`. `names` has a label for each value. */
export function choice(label, names, store, key) {
  const buttons = Object.entries(names).map(([value, name]) =>
    html("button", { value, onclick: () => store.set({ [key]: value }) }, name),
  );
  store.watch([key], (state) =>
    buttons.forEach((button) => (button.ariaPressed = button.value === state[key])),
  );
  return html("div", { class: "switch", role: "group", "aria-label": label }, buttons);
}

/** A button that shows only a 16-pixel outline. */
export function iconButton(label, outline, onclick) {
  const icon = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: outline }));
  return html("button", { class: "icon", title: label, "aria-label": label, onclick }, icon);
}
