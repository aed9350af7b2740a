// What the server tells the browser (sidebar.py, link.py), and what the browser keeps.

export type Settings = Record<string, string | number | null>;
export type Condition = { kind: string; text: string; only: string | null };
export type Action = { type: string; [field: string]: unknown };

export type Lesson = {
  name: string;
  title: string;
  morsel_rows: number | null;
  lanes: number | null;
  memory_limit: string | null;
  disabled_rules: string[];
};

/** One line of the list. A saved recording has no query. */
export type Entry = {
  label: string;
  address: Record<string, string> | null;
  query: { file: string; text: string; sql: boolean } | null;
  lesson: Lesson | null;
};

export type Defaults = {
  scales: number[];
  scale: number;
  threads: number;
  morsel_rows: number;
  memory_limit: string;
  most_kept_rows: number;
};

export type Listing = {
  /** Changes if the server has had to start this tab afresh. */
  session: string;
  entries: Entry[];
  picked: { number: number; label: string; run: boolean };
  uploads: string[];
  blank: { python: string; sql: string };
  defaults: Defaults;
};

/** What the run on show was a run of. */
export type Ran = { label: string; text: string; disabled_rules: string[]; error_line: number | null };

export type Receipt = { visit: string | null; taken?: number; ran?: Ran | null };

/** What the user has changed of one query. A field that is missing is as the entry has it. */
export type Edits = {
  file?: string;
  text?: string;
  settings?: Settings;
  rules?: string[];
  /** A side belongs to a node's id, which means another node once the text or the rules have changed. */
  sides?: { text: string; rules: string[]; byJoin: Record<string, string> };
  breakpoints?: Condition[];
  /** What "Undo" brings back, and the sentence that stands beside it. */
  undo?: { edits: Edits; reason: string };
};
