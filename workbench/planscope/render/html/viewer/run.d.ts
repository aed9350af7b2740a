// The types of run.js, for the modules in subfolders. The view's own fields are described in view.py.

import type { Format } from "./times/bounds.js";
import type { Source, Step } from "./steps/steps.js";

export type Ports = { send: string; recv: string };
export type Pipe = {
  id: string;
  sender: string;
  send_port: number;
  receiver: string;
  recv_port: number;
  rows: number | null;
  morsels: number | null;
};
export type Phase = Record<string, any> & {
  update_start_ns: number | null;
  start_ns: number | null;
  end_ns: number | null;
  inferred: boolean;
};
export type Finding = Record<string, any> & {
  rule: string;
  node: string | null;
  source: Source | null;
  title: string;
};

export function lineKey(source: { file: string; line: number }): string;

export class Run {
  host: Record<string, any>;
  live: Record<string, any> | null;
  view: Record<string, any> & {
    figures: Record<string, import("./overview/figures.js").Figures>;
    findings: Finding[];
  };
  recording: Record<string, any> & {
    outcome: Record<string, any> & { status: string };
    memory: { t_ns: number; rss: number | null }[];
  };
  alike: import("./alike/folds.js").Alike;
  nodes: Map<string, any>;
  pipes: Pipe[];
  phases: Phase[];
  get endTime(): number;
  total(format: Format): Format;
  name(node: string): string;
  pipesAt(node: string): Pipe[];
  sourcesOf(node: string): Source[];
  stepsOf(node: string): Step[];
  isEnd(index: number): boolean;
  phaseName(index: number): string;
  added(index: number, node: string, key: string): number | null;
  moment(phase: number, update: number | null): { ports(pipe: Pipe): Ports | null };
}
