// The question that the page is answering, as the store's `inquiry`, and what follows from its answer.

/** @import { Card, Inquiry, Question } from "./types.js" */

/** @param {Inquiry | null | undefined} inquiry */
export const isOfRows = (inquiry) => ["why", "tables", "why-not"].includes(inquiry?.question.kind ?? "");

/**
 * The card to open first: the step to blame, or else the first with rows.
 * @param {Card[]} cards
 */
export function firstCard(cards) {
  const blamed = cards.findIndex((card) => card.is_to_blame);
  return blamed >= 0
    ? blamed
    : Math.max(
        0,
        cards.findIndex((card) => card.rows !== null),
      );
}

/**
 * The card that a node of the plan shows, by its id. A scan shows its table's, and any other its last step's.
 * A node that only passes the rows on, such as a multiplexer or a sink, gets null.
 * @param {{cards: Card[], unlit: string[]}} answer
 * @param {{id: string, steps: string[], op?: {table?: string | null}}[]} nodes
 * @param {{sender: string, receiver: string}[]} pipes
 */
export function cardsByNode({ cards, unlit }, nodes, pipes) {
  const fed = new Set(pipes.map(({ receiver }) => receiver));
  /** @type {Map<string, Card | null>} */
  const found = new Map();
  for (const { id, steps, op } of nodes) {
    const own = cards.filter(({ step }) => step !== null && steps.includes(step));
    const later = own.filter(({ table }) => table === null);
    const all = own.filter(({ table }) => table !== null);
    // One SQL clause may name several tables.
    const tables =
      all.length > 1 ? all.filter(({ table }) => op?.table && `${table}.`.startsWith(`${op.table}.`)) : all;
    const card = fed.has(id)
      ? later.at(-1)
      : (later.find((each) => each.is_to_blame && tables.length > 0) ?? tables[0]);
    if (card) found.set(id, card);
  }
  const passing = new Set(
    nodes
      .filter(({ id, steps }) => !found.has(id) && !steps.some((step) => unlit.includes(step)))
      .map(({ id }) => id),
  );
  for (const [id, card] of found) {
    const next =
      card?.count === 0 ? [] : pipes.filter(({ sender, receiver }) => sender === id && passing.has(receiver));
    for (const { receiver } of next) found.set(receiver, null);
  }
  return found;
}

/**
 * Takes the host's news of the inquiry, which come as the same text until something changes.
 * @param {import("../store.js").Store} store
 */
export function inquiryTaker(store) {
  /** @type {string | null} */
  let last = null;
  return (/** @type {string | null} */ text) => {
    if (text === last) return;
    last = text;
    /** @type {Inquiry | null} */
    const inquiry = text === null ? null : JSON.parse(text);
    store.set({ inquiry, card: firstCard(inquiry?.answer?.cards ?? []) });
  };
}

/**
 * Ask the host, and show at once that the answer is on its way. Null drops the question.
 * @param {import("../run.js").Run} run
 * @param {import("../store.js").Store} store
 * @param {Question | null} question
 */
export function ask(run, store, question) {
  const inquiry = question && { number: 0, question, answer: null };
  store.set({ inquiry, ...(isOfRows(inquiry) && { tab: "Trace", open: true }) });
  run.host.ask(question);
}
