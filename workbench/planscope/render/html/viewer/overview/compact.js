// In a phase, boxes give up the line of their totals, so that more of the plan shows at once.

import { OVERVIEW } from "./step.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{height: number, boxes: Map<string, Box>, paths: Map<string, [number, number][]>}} Drawing */

const LINE_HEIGHT = 12;

/**
 * A run that stopped early opens on a phase, and so keeps its totals there.
 * @param {Pick<import("../run.js").Run, "live" | "recording">} run
 * @param {number} phase
 */
export const isCompact = (run, phase) => phase !== OVERVIEW && (run.live !== null || run.recording.outcome.status === "ok");

/**
 * The drawing with each row of boxes a line shorter, and the same gaps between the rows.
 * @template {Drawing} D
 * @param {D} drawing
 * @returns {D}
 */
export function compacted(drawing) {
  const bottoms = [...new Set([...drawing.boxes.values()].map(({ y, height }) => y + height))];
  /** @param {number} y */
  const raised = (y) => y - LINE_HEIGHT * bottoms.filter((bottom) => bottom <= y).length;
  /** @param {Box} box */
  const shortened = (box) => ({ ...box, y: raised(box.y), height: box.height - LINE_HEIGHT });
  return {
    ...drawing,
    height: raised(drawing.height),
    boxes: new Map([...drawing.boxes].map(([id, box]) => [id, shortened(box)])),
    paths: new Map([...drawing.paths].map(([id, path]) => [id, path.map(([x, y]) => [x, raised(y)])])),
  };
}
