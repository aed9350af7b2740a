// Ties the viewer's selection to the query's editor, an Ace editor in a frame of the same origin.

const linked = new WeakSet();
let marks = [];

/** The editor, and the name of the file that it holds, if that is still the text that ran. */
function editorOf(files) {
  const frame = document.querySelector(".st-key-editor iframe");
  const editor = frame?.contentDocument?.querySelector(".ace_editor")?.env?.editor;
  return { editor, file: Object.keys(files).find((name) => files[name] === editor?.getValue()) };
}

function markInEditor(files, sources) {
  const { editor, file } = editorOf(files);
  for (const id of marks) editor?.session.removeMarker(id);
  const rows = sources.filter((source) => source.file === file).map(({ line }) => line - 1);
  marks = rows.map((row) => editor.session.highlightLines(row, row, "chosen").id);
  if (rows.length > 0 && !editor.isRowFullyVisible(rows[0])) editor.scrollToLine(rows[0], true);
}

/** The frame is made anew for each query, so it is looked for whenever the focus leaves the page around it. */
function followEditor(currentFiles, selectLine) {
  window.addEventListener("blur", () => {
    const { editor } = editorOf({});
    if (!editor || linked.has(editor)) return;
    linked.add(editor);
    const follow = () => {
      const { file } = editorOf(currentFiles());
      selectLine(file ? { file, line: editor.getCursorPosition().row + 1 } : null);
    };
    for (const event of ["click", "keyup"]) editor.container.addEventListener(event, follow);
  });
}
