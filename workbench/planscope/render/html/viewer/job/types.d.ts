// What render/html/job_view.py sends, as far as the summary uses it.

export type Finding = { rule: string; title: string; source: { file: string; line: number } | null };
export type Change = { before: number | null; after: number | null; relative: string | null };

export type Query = {
  place: string;
  flow: string;
  files: string[];
  main_file: string;
  status: string;
  wall_ns: number | null;
  peak_rss: number | null;
  result_rows: number | null;
  hotspot: { name: string; says: string; place: string | null } | null;
  findings: Finding[];
};

export type QueryChange = {
  before: Query | null;
  after: Query | null;
  remark: string | null;
  wall_ns: Change;
  peak_rss: Change;
  result_rows: Change;
  same_result: boolean | null;
  findings_gone: Finding[];
  findings_new: Finding[];
};

export type RunChoice = {
  number: number;
  script: string | null;
  started: string | null;
  status: string;
  is_running: boolean;
};

export type Progress = { phase: number | null; rows_read: number | null; rss: number | null };

export type Stretch = {
  file: string;
  start_ns: number;
  end_ns: number;
  status: string;
  memory: [number, number][];
  peak_rss_before: number | null;
  progress: Progress | null;
};

export type OtherCall = {
  function: string | null;
  place: string | null;
  start_ns: number;
  wall_ns: number;
  peak_rss: number | null;
};

export type Timeline = {
  choice: RunChoice;
  summary: { engine: string; message: string | null; queries: number; wall_ns: number | null; peak_rss: number | null; includes_audits: boolean };
  has_clock: boolean;
  end_ns: number;
  memory_allowed: number | null;
  stretches: Stretch[];
  other_calls: OtherCall[];
};

export type Job = {
  folder: string;
  runs: RunChoice[];
  problems: string[];
  shown: Timeline | null;
  baseline: Timeline | null;
  comparison: { remark: string | null; wall_ns: Change; peak_rss: Change; queries: QueryChange[] } | null;
  queries: Query[];
};

/** A line of the table: a query in either run or in both, or a call that has no recording. */
export type Row = {
  before: Query | null;
  after: Query | null;
  change: QueryChange | null;
  call: (OtherCall & { rounds: number }) | null;
  /** The classes that give it its colour. */
  series: string;
};

export type Host = {
  open: (file: string) => void;
  choose: (choice: { run: number | null; baseline: number | null }) => void;
};
