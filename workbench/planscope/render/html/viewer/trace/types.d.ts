// A question about a query's rows, and its answer. queries/questions.py describes the fields.

export type Preview = {
  height: number;
  width: number;
  columns: { name: string; type: string; numeric: boolean; cells: (string | null)[] }[];
};

export type Card = {
  title: string;
  count: number | null;
  step: string | null;
  place: string | null;
  table: string | null;
  notes: string[];
  is_to_blame: boolean;
  has_repeats: boolean;
  rows: Preview | null;
  row_numbers: number[] | null;
};

export type Question = Record<string, any> & { kind: "why" | "tables" | "why-not" | "same-rows" | "engines" };
export type Answer = { sentences: string[]; cards: Card[]; unlit: string[]; error: string | null };

/** It has no answer while the question is being worked on. */
export type Inquiry = { number: number; question: Question; answer: Answer | null };
