// Alike branches that are drawn as one. Which branches are alike is worked out in alike.py.
// A "place" is the id under which the layout has a box or a path: that of the first branch's node or pipe.

/** @typedef {"nodes" | "pipes"} Part */
/** @typedef {Record<Part, string[]>} Branch */
/** @typedef {Record<Part, Map<string, string[]>>} Members For each place in a fold, the ids that it shows. */

/** @type {Part[]} */
const PARTS = ["nodes", "pipes"];

export class Alike {
  #folds;
  #all;
  /** @type {Record<Part, Map<string, string>>} */
  #places = { nodes: new Map(), pipes: new Map() };

  /** @param {Branch[][]} folds The outer ones first. */
  constructor(folds) {
    this.#folds = folds;
    this.#all = gather(folds, "nodes", null);
    for (const part of PARTS)
      for (const [place, ids] of this.#all[part]) for (const id of ids) this.#places[part].set(id, place);
  }

  /** @param {string} node */
  placeOf(node) {
    return this.#places.nodes.get(node) ?? node;
  }

  /** @param {string} pipe */
  placeOfPipe(pipe) {
    return this.#places.pipes.get(pipe) ?? pipe;
  }

  /**
   * All the nodes that are folded with this one, itself included.
   * @param {string} node
   */
  nodesAt(node) {
    return this.#all.nodes.get(this.placeOf(node)) ?? [node];
  }

  /**
   * What each place shows. A fold that holds the selected node or pipe shows that branch alone.
   * While nothing in a fold is selected, this is always the same object.
   * @param {{selected: string | null, pipe: string | null}} selection
   */
  shown({ selected, pipe }) {
    if (pipe !== null && this.#places.pipes.has(pipe)) return gather(this.#folds, "pipes", pipe);
    if (selected !== null && this.#places.nodes.has(selected)) return gather(this.#folds, "nodes", selected);
    return this.#all;
  }
}

/**
 * @param {Branch[][]} folds
 * @param {Part} chosenPart
 * @param {string | null} chosen
 * @returns {Members}
 */
function gather(folds, chosenPart, chosen) {
  /** @type {Members} */
  const members = { nodes: new Map(), pipes: new Map() };
  for (const fold of folds) {
    const id = chosen;
    const only = id === null ? undefined : fold.find((branch) => branch[chosenPart].includes(id));
    // A fold within this one knows only the first branch, so the choice goes on by its place there.
    if (id !== null && only) chosen = fold[0][chosenPart][only[chosenPart].indexOf(id)];
    for (const part of PARTS)
      fold[0][part].forEach((place, index) => {
        const ids = (only ? [only] : fold).map((branch) => branch[part][index]);
        const together = ids.flatMap((each) => members[part].get(each) ?? [each]);
        for (const branch of fold) members[part].delete(branch[part][index]);
        members[part].set(place, together);
      });
  }
  return members;
}
