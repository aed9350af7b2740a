// Reading a column of text a screenful at a time, so that each paragraph is on one screen if it can be.

/** @typedef {{top: number, bottom: number, isHeading: boolean}} Block Measured from the top of the text. */
/** @typedef {{top: number, height: number}} Screen */

const SLACK = 2;
/** A block that is taller than the screen is cut, and this part of the screen is then shown again. */
const OVERLAP = 0.15;

/**
 * Where the next screenful starts, or null if all that follows is in view.
 * @param {Block[]} blocks In the order of the text.
 * @param {Screen} screen
 */
export function nextTop(blocks, { top, height }) {
  let index = blocks.findIndex(({ bottom }) => bottom > top + height + SLACK);
  if (index < 0) return null;
  const cut = blocks[index];
  if (cut.top <= top + height * OVERLAP && cut.bottom - cut.top > height) return top + height * (1 - OVERLAP);
  // A heading goes with its text, if there is room for both.
  const above = blocks[index - 1];
  if (above?.isHeading && above.top > top + SLACK && cut.bottom - above.top <= height) index -= 1;
  return blocks[index].top;
}

/**
 * Where the screenful before starts, or null if all that comes before is in view.
 * @param {Block[]} blocks
 * @param {Screen} screen
 */
export function previousTop(blocks, { top, height }) {
  /** @param {Block} block */
  const mirrored = (block) => ({ top: -block.bottom, bottom: -block.top, isHeading: false });
  const bottom = nextTop(blocks.map(mirrored).reverse(), { top: -top - height, height });
  return bottom === null ? null : Math.max(0, -bottom - height);
}
