// Where nodes and pipes are drawn, given what is folded. What is hidden has no place.

import { compacted } from "./overview/compact.js";

const LEVEL_GAP = 32;
const NODE_GAP = 18;

/**
 * `chains` says whether the cheap chains are folded, and `folded` is the set of nodes whose subtrees are.
 * Returns the size, the `boxes` and `paths` by id, the `members` that each box stands for, and the
 * `pipeMembers` of each path. While a fold shows one branch, the others have `standIns`, but are no members.
 */
export function arrange(run, { chains, folded, selected, pipe, compact }) {
  const { folding } = run.view;
  const layout = (chains && folding.layout) || run.view.layout;
  const chainOf = new Map(chains ? folding.chains.flatMap((chain) => chain.map((id) => [id, chain])) : []);
  const alike = run.alike.shown({ selected, pipe });
  const alikeAt = (id) => alike.nodes.get(run.alike.placeOf(id)) ?? [id];
  const boxes = new Map();
  const standIns = new Map();
  for (const id of run.nodes.keys()) {
    const outermost = run.foldsOver(id).findLast((above) => folded.has(above)) ?? id;
    const shown = chainOf.get(outermost)?.[0] ?? alikeAt(outermost)[0];
    standIns.set(id, shown);
    if (shown === id) boxes.set(id, layout.nodes[run.alike.placeOf(id)]);
  }
  const members = Map.groupBy(run.nodes.keys(), (id) => standIns.get(id));
  for (const ids of alike.nodes.values()) if (boxes.has(ids[0])) members.set(ids[0], ids);
  const paths = new Map();
  const pipeMembers = new Map();
  for (const { id, sender, receiver } of run.pipes.filter(({ sender }) => boxes.has(sender))) {
    const place = run.alike.placeOfPipe(id);
    const together = alike.pipes.get(place) ?? [id];
    if (together[0] !== id) continue;
    pipeMembers.set(
      id,
      together.map((each) => run.pipe(each)),
    );
    const points = layout.pipes[place];
    const box = boxes.get(standIns.get(receiver));
    // A node that others share stays in sight, and its pipe then ends at the fold.
    const intoFold = points.at(-1)[1] !== box.y + box.height;
    paths.set(id, intoFold ? [points[0], [box.x + box.width / 2, box.y + box.height]] : points);
  }
  const { width, height } = layout;
  const drawing = { width, height, boxes, paths, standIns, members, pipeMembers, chainOf, alike };
  const closed = folded.size > 0 ? closeGaps(drawing) : drawing;
  return compact ? compacted(closed) : closed;
}

/** Take out the rows and columns that folding has emptied. Nothing changes its order, so nothing collides. */
function closeGaps(drawing) {
  const boxes = [...drawing.boxes.values()];
  const points = [...drawing.paths.values()].flat();
  const toX = squeeze(
    [...boxes.map(({ x, width }) => [x, x + width]), ...points.map(([x]) => [x, x])],
    NODE_GAP,
  );
  const toY = squeeze(
    boxes.map(({ y, height }) => [y, y + height]),
    LEVEL_GAP,
  );
  return {
    ...drawing,
    width: toX(Infinity),
    height: toY(Infinity),
    boxes: new Map([...drawing.boxes].map(([id, box]) => [id, { ...box, x: toX(box.x), y: toY(box.y) }])),
    paths: new Map([...drawing.paths].map(([id, path]) => [id, path.map(([x, y]) => [toX(x), toY(y)])])),
  };
}

/** A function that moves positions, so that no gap between the `taken` stretches is wider than `gap`. */
function squeeze(taken, gap) {
  const cuts = [];
  let end = 0;
  for (const [from, to] of taken.toSorted((a, b) => a[0] - b[0])) {
    if (from > end + gap) cuts.push([end + gap / 2, from - gap / 2]);
    end = Math.max(end, to);
  }
  cuts.push([end + gap, Infinity]);
  return (position) => {
    const at = Math.min(position, end + gap);
    return cuts.reduce((moved, [from, to]) => moved - Math.max(0, Math.min(at, to) - from), at);
  };
}
