// One run along its time: the process's memory, and below it a bar for each query.

import { canvasOf, GUTTER, sizeAxis, ticks } from "../chart.js";
import { svg } from "../dom.js";
import { duration, size } from "../format.js";
import { isCutShort } from "../times/bounds.js";
import { gapsIn } from "./rows.js";

/** @import { Host, Row, Stretch, Timeline } from "./types.js" */

const [TOP, BAR, AXIS, RIGHT] = [10, 20, 18, 14];
const LETTER_WIDTH = 7;

/**
 * @param {Timeline} timeline
 * @param {{time: number, memory: number}} scale The ends of the axes, which two runs share.
 * @param {Map<string, Row>} rowOf By file.
 * @param {Host} host
 */
export function timelineChart(timeline, scale, rowOf, host) {
  return canvasOf(`The queries and the memory of run ${timeline.choice.number}`, (width, height) => {
    const floor = height - AXIS - BAR - 3;
    /** @param {number} time */
    const x = (time) => GUTTER + ((width - GUTTER - RIGHT) * Math.min(time, scale.time)) / scale.time;
    /** @param {number} bytes */
    const y = (bytes) => floor - ((floor - TOP) * bytes) / scale.memory;
    /** @type {(start: number, end: number, top: number, bottom: number) => Record<string, number>} */
    const box = (start, end, top, bottom) => ({
      x: x(start),
      width: Math.max(2, x(end) - x(start)),
      y: top,
      height: bottom - top,
    });

    /** @param {Stretch} stretch */
    function query({ file, start_ns, end_ns, memory, status, progress }) {
      const row = rowOf.get(file);
      const place = (row?.after?.files.includes(file) ? row.after : row?.before)?.place ?? "";
      const bar = box(start_ns, end_ns, floor + 3, floor + 3 + BAR);
      const heights = memory.map(([time, rss]) => [x(time), y(rss)]);
      const [left, right] = [bar.x, bar.x + bar.width];
      const outline = heights.length > 0 && [[left, floor], [left, heights[0][1]], ...heights, [right, heights[heights.length - 1][1]], [right, floor]];
      const hasStopped = isCutShort(status) && !progress;
      return svg(
        "g",
        { class: `stretch series ${row?.series}`, "data-file": file, onclick: () => host.open(file) },
        svg("title", {}, `${place}: ${duration(end_ns - start_ns)}${hasStopped ? `, ${status}` : ""}`),
        outline && svg("polygon", { points: outline.join(" ") }),
        svg("rect", { ...bar, rx: 2 }),
        bar.width > LETTER_WIDTH * place.length + 8 && svg("text", { x: left + 6, y: bar.y + 14 }, place),
        hasStopped && svg("path", { class: "stop", d: `M${right} ${TOP}V${bar.y + BAR}` }),
      );
    }

    const gaps = gapsIn(timeline).map(
      ({ start, end, peak }) =>
        peak !== null &&
        svg(
          "rect",
          { class: "gap", ...box(start, end, y(peak), floor) },
          svg("title", {}, `Between queries: ${duration(end - start)}, and at most ${size(peak)}`),
        ),
    );
    const calls = timeline.other_calls.map(({ function: name, place, start_ns, wall_ns }) =>
      svg(
        "rect",
        { class: "call", ...box(start_ns, start_ns + wall_ns, floor + 3, floor + 3 + BAR), rx: 2 },
        svg("title", {}, `${name ?? "A call"} at ${place ?? "an unknown line"}: ${duration(wall_ns)}`),
      ),
    );
    const limit = timeline.memory_allowed;
    const ceiling = limit !== null &&
      limit <= scale.memory && [
        svg("path", { class: "limit", d: `M${GUTTER} ${y(limit)}H${x(timeline.end_ns)}` }),
        svg("text", { class: "limit", x: GUTTER + 6, y: y(limit) + 14 }, `Limit ${size(limit)}`),
      ];
    const times = ticks(0, scale.time, (width - GUTTER) / 90).map((time) =>
      svg("text", { x: x(time), y: height - 3, "text-anchor": x(time) > width - 40 ? "end" : "middle" }, duration(time)),
    );
    return [sizeAxis(scale.memory, floor * 1.5, x, y), gaps, calls, timeline.stretches.map(query), ceiling, times];
  });
}
