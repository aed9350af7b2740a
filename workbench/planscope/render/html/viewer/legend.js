// What the colours and marks mean.

import { fill, html, svg } from "./dom.js";
import { COLOURINGS, hottest } from "./heat.js";
import { portMark, swatch } from "./marks.js";
import { OVERVIEW } from "./overview/step.js";
import { PORT_STATES, STYLES } from "./vocabulary.js";

const FLOWING =
  "Rows cross a pipe only when both of its ends are ready. Its figure is its rows so far, and a wider one carries more.";
const SHARE = "Its busy time, as a share of all nodes' busy time and of the time that is in no node.";

export function legend(run, store) {
  const entry = (sign, name, title) => html("li", { title }, sign, name);
  const flowing = svg(
    "svg",
    { class: "mark pipe flowing", viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { class: "line", d: "M8 16V0" }),
  );
  const styles = Object.entries(STYLES).map(([style, { name, meaning }]) => entry(swatch(style), name, meaning));
  const inPhase = [
    entry(swatch("running"), "Running", "It runs in this phase. The other nodes are dimmed."),
    ...Object.entries(PORT_STATES).map(([state, { send, recv }]) =>
      entry(portMark(state), `Port ${state}`, `A sender ${send}. A receiver ${recv}.`),
    ),
    entry(flowing, "Rows flow up", FLOWING),
  ];
  const pipe = svg("svg", { class: "mark", viewBox: "0 0 16 16" }, svg("path", { class: "line", d: "M8 16V1M4 6l4-5 4 5" }));
  const inOverview = entry(pipe, "Rows flow up", "A pipe's figure is its rows, and a wider one carries more.");
  const share = entry(html("span", { class: "bar" }), "Share of the time", SHARE);
  store.watch(["phase"], ({ phase }) => {
    share.hidden = phase !== OVERVIEW || hottest(run, "busy_ns") === null;
    inPhase.forEach((each) => (each.hidden = phase === OVERVIEW));
    inOverview.hidden = phase !== OVERVIEW;
  });
  const scale = html("li", { class: "heat-scale" });
  store.watch(["colour"], ({ colour }) => {
    const { key, format, meaning } = COLOURINGS[colour];
    scale.hidden = !key;
    if (key) fill(scale, `${meaning}: 0`, html("span"), format(hottest(run, key)));
  });
  return html("ul", { class: "legend", "aria-label": "Legend" }, scale, styles, share, inPhase, inOverview);
}
