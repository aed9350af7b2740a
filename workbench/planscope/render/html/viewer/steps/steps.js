// The steps that a node came from: the calls or SQL clauses that the user wrote, and their code.

/**
 * A place in the user's code. Only some engines say where it ends.
 * @typedef {{file: string, line: number, end_line?: number, inferred?: boolean, caller?: Source}} Source
 */
/** @typedef {{id: string, method: string, source: Source | null}} Step */

export const MOST_CODE_LINES = 10;

/**
 * The steps that have these ids, in the order of the ids.
 * @param {Map<string, Step>} steps
 * @param {string[]} ids
 */
export function stepsWithIds(steps, ids) {
  return ids.flatMap((id) => steps.get(id) ?? []);
}

/**
 * The first source on each line.
 * @param {(Source | null)[]} sources
 */
export function onePerLine(sources) {
  /** @type {Map<string, Source>} */
  const byLine = new Map();
  for (const source of sources) {
    if (source === null) continue;
    const key = `${source.line}:${source.file}`;
    if (!byLine.has(key)) byLine.set(key, source);
  }
  return [...byLine.values()];
}

/**
 * Where a step was written. Its file is left out if it is the one that the reader is looking at.
 * @param {Source} source
 * @param {string | undefined} shownFile
 */
export function placeText({ file, line }, shownFile) {
  return file === shownFile ? `line ${line}` : `${file}, line ${line}`;
}

/**
 * A place where there is little room, such as "etl.py:7" or "probably etl.py:7".
 * @param {Source} source
 */
export function shortPlace({ file, line, inferred }) {
  return `${inferred ? "probably " : ""}${file.split(/[\\/]/).at(-1)}:${line}`;
}

/**
 * A node's place in full. It says if the place is only the likeliest, and which call of a helper it is.
 * @param {Source} source
 */
export function matchText({ file, line, inferred, caller }) {
  const calledFrom = caller ? `, called from ${placeText(caller, file)}` : "";
  return `${inferred ? "probably " : ""}${file}, line ${line}${calledFrom}`;
}

/**
 * The lines that a source spans, without the first one's indent, or null if that line is unknown.
 * An ellipsis stands for the rest, once a line is unknown or there are too many.
 * @param {Source} source
 * @param {Map<number, string | null>} known The text of its file's lines, by number.
 */
export function codeAt({ line, end_line: endLine = line }, known) {
  const first = known.get(line);
  if (!first?.trim()) return null;
  const indent = new RegExp(`^\\s{0,${first.search(/\S/)}}`);
  const lines = [];
  for (let number = line; number <= endLine; number++) {
    const text = known.get(number) ?? null;
    if (text === null || lines.length === MOST_CODE_LINES) return [...lines, "…"].join("\n");
    lines.push(text.replace(indent, ""));
  }
  return lines.join("\n");
}
