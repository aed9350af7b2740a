// What the colours and marks mean.

import { html, svg } from "./dom.js";
import { portMark, swatch } from "./marks.js";
import { PORT_STATES, STYLES } from "./vocabulary.js";

export function legend() {
  const entry = (sign, name, title) => html("li", { title }, sign, name);
  const flowing = svg(
    "svg",
    { class: "mark pipe flowing", viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { class: "line", d: "M8 16V0" }),
  );
  const nodes = [
    Object.entries(STYLES).map(([style, { name, meaning }]) => entry(swatch(style), name, meaning)),
    entry(swatch("running"), "Runs in this phase", "The other nodes are dimmed."),
  ];
  const pipes = [
    Object.entries(PORT_STATES).map(([state, { send, recv }]) =>
      entry(portMark(state), `Port ${state}`, `A sender ${send}. A receiver ${recv}.`),
    ),
    entry(flowing, "Rows flow up", "Rows cross a pipe only when both of its ends are ready."),
  ];
  return html(
    "section",
    { class: "legend", "aria-label": "Legend" },
    html("ul", {}, nodes),
    html("ul", {}, pipes),
    html("p", { class: "quiet" }, "On a pipe: the rows carried so far."),
  );
}
