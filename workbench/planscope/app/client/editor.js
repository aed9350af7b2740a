// The query's editor. The code_editor component's frame brings the Ace library. The component's own editor is
// taken out: it keeps a delayed copy of the text, which it writes back over newer typing.

import { html } from "../../render/html/viewer/dom.js";

/** @import { Workspace } from "./workspace.js" */

/** The buttons under the editor, by the mode of run that each asks for. */
const BUTTONS = { run: "Run", debug: "Debug" };

const OPTIONS = {
  showFoldWidgets: false,
  showPrintMargin: false,
  displayIndentGuides: false,
  highlightActiveLine: false,
  fontSize: "11.5px",
  keyboardHandler: "ace/keyboard/vscode",
};

export class Editor {
  /** Called with the cursor's line when the user moves it. @type {(line: number) => void} */
  onCursor = () => {};
  /** The Ace library, and its editor. It ships no types here. @type {any} */
  #library = null;
  /** @type {any} */
  #ace = null;
  /** Ace's session for each query, which holds its cursor and its undo history. @type {Map<string, any>} */
  #sessions = new Map();
  /** For each class of mark, its session and its id. @type {Record<string, [any, number][]>} */
  #marks = {};
  /** @type {number | null} */
  #errorLine = null;
  #isWriting = false;
  #workspace;

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.#workspace = workspace;
    workspace.watch(() => this.#draw());
  }

  /** Make the editor, if the frame has loaded and has none. Streamlit may make the frame anew at any time. */
  attach() {
    const frame = /** @type {HTMLIFrameElement | null} */ (document.querySelector(".st-key-editor iframe"));
    const root = frame?.contentDocument?.querySelector("#root:has(.ace_editor)");
    if (!frame || !root || !this.#workspace.entry) return;
    const box = html("div");
    const buttons = Object.entries(BUTTONS).map(([mode, name]) =>
      html("button", { onclick: () => this.#workspace.run(mode) }, name),
    );
    root.replaceWith(html("div", { id: "query" }, box, html("div", { class: "buttons" }, buttons)));
    this.#library = /** @type {any} */ (frame.contentWindow).ace;
    const ace = (this.#ace = this.#library.edit(box, OPTIONS));
    ace.textInput.getElement().ariaLabel = "The query's text. Press Escape and then Tab to leave it.";
    ace.commands.addCommand({
      name: "run",
      bindKey: { win: "Ctrl-Enter", mac: "Command-Enter" },
      exec: () => this.#workspace.run(),
    });
    for (const type of ["click", "keyup"])
      box.addEventListener(type, () => this.onCursor(ace.getCursorPosition().row + 1));
    letTabLeave(box);
    new ResizeObserver(() => ace.resize()).observe(box);
    this.#sessions.clear();
    this.#draw();
  }

  /** Drop every undo history. */
  forget() {
    this.#sessions.clear();
  }

  /** Mark the lines that made the selected node. @param {number[]} lines */
  markLines(lines) {
    if (!this.#ace) return;
    this.#mark("chosen", lines);
    const row = lines[0] - 1;
    if (lines.length > 0 && !this.#ace.isRowFullyVisible(row)) this.#ace.scrollToLine(row, true);
  }

  /**
   * @param {string} kind
   * @param {number[]} lines
   */
  #mark(kind, lines) {
    const { session } = this.#ace;
    for (const [marked, id] of this.#marks[kind] ?? []) marked.removeMarker(id);
    this.#marks[kind] = lines.map((line) => [session, session.highlightLines(line - 1, line - 1, kind).id]);
  }

  #draw() {
    const { shown, text, entry, errorLine } = this.#workspace;
    if (!this.#ace || text === undefined) return;
    const session = this.#sessions.get(shown) ?? this.#newSession(shown, text, Boolean(entry?.query?.sql));
    const isAnother = this.#ace.session !== session;
    if (isAnother) this.#ace.setSession(session);
    if (session.getValue() !== text.replace(/\r\n?/g, "\n")) {
      // Unlike the session's, the document's `setValue` is a step that Ctrl-Z undoes.
      this.#isWriting = true;
      session.markUndoGroup();
      session.doc.setValue(text);
      session.markUndoGroup();
      this.#isWriting = false;
    }
    if (isAnother || errorLine !== this.#errorLine) this.#mark("failed", errorLine ? [errorLine] : []);
    this.#errorLine = errorLine;
  }

  /**
   * @param {string} label
   * @param {string} text
   * @param {boolean} isSql
   */
  #newSession(label, text, isSql) {
    const session = this.#library.createEditSession(text, `ace/mode/${isSql ? "sql" : "python"}`);
    session.setOptions({ wrap: true, useWorker: false, newLineMode: "unix" });
    session.on("change", () => this.#isWriting || this.#workspace.type(label, session.getValue()));
    this.#sessions.set(label, session);
    return session;
  }
}

/**
 * Tab indents while the user is editing. On the way through the page, and after Escape, it moves on.
 * @param {HTMLElement} box
 */
function letTabLeave(box) {
  let isEditing = false;
  box.addEventListener("pointerup", () => (isEditing = true));
  box.addEventListener("focusout", () => (isEditing = false));
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Tab" && !isEditing) event.stopPropagation();
    else if (event.key !== "Shift") isEditing = event.key !== "Escape";
  };
  box.addEventListener("keydown", onKey, { capture: true });
}
