// The phases side by side, each as wide as its time. It works as a slider: click or drag to pick one.

import { html } from "../dom.js";
import { duration } from "../format.js";
import { barParts, phaseTimes } from "./phase-times.js";
import { OVERVIEW } from "./step.js";

/** With more phases, the lines between them would fill the bar. */
const MOST_RULED = 60;

/**
 * @param {import("../run.js").Run} run
 * @param {import("../store.js").Store} store
 * @param {(phase: number) => void} goTo
 */
export function phaseBar(run, store, goTo) {
  const times = phaseTimes(run.phases, run.endTime);
  const parts = barParts(times);
  const segments = run.phases.map(({ inferred, end_ns }, index) => {
    const time = times[index] !== null && (end_ns === null ? run.total(duration) : duration)(times[index]);
    const name = run.phaseName(index) + (inferred ? " (inferred)" : "");
    const hasStopped = index === run.phases.length - 1 && run.recording.outcome.status !== "ok";
    const title = run.isEnd(index) ? `${name}: ${time} in the last state updates` : `${name}: ${time}`;
    return html(
      "span",
      {
        class: hasStopped ? "segment stopped" : "segment",
        "data-phase-ns": times[index],
        style: `flex-grow: ${parts[index] * 1000}`,
        title: time ? title : name,
      },
      html("b", { class: run.isEnd(index) ? "end" : null }, run.isEnd(index) ? "End" : String(index + 1)),
      time && html("span", {}, time),
    );
  });

  /** @param {Event} event */
  const pick = (event) => {
    if (!(event instanceof PointerEvent) || event.buttons !== 1) return;
    bar.setPointerCapture(event.pointerId);
    const index = segments.findIndex((segment) => event.clientX <= segment.getBoundingClientRect().right);
    goTo(index < 0 ? segments.length - 1 : index);
  };
  const bar = html(
    "div",
    {
      class: "phase-bar",
      role: "slider",
      tabindex: 0,
      "aria-label": "Phase",
      "aria-valuemin": 0,
      "aria-valuemax": segments.length,
      style: `--segments: ${segments.length}`,
      onpointerdown: pick,
      onpointermove: (event) => event instanceof PointerEvent && bar.hasPointerCapture(event.pointerId) && pick(event),
    },
    segments,
  );
  bar.classList.toggle("untimed", times.includes(null));
  bar.classList.toggle("crowded", segments.length > MOST_RULED);
  store.watch(["phase"], ({ phase }) => {
    bar.querySelector(".shown")?.classList.remove("shown");
    segments[phase]?.classList.add("shown");
    bar.ariaValueNow = String(phase + 1);
    bar.ariaValueText = phase === OVERVIEW ? "Overview" : run.phaseName(phase);
  });
  return bar;
}
