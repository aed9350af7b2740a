// The viewer as a Streamlit component. Python puts `createViewer`, `client` and `pageAroundView` first.

const { workspace, editor } = client;
const mounted = new WeakMap();

function mount(parentElement) {
  const host = { viewer: createViewer(parentElement), files: {} };
  // A line of the editor stands for the run's nodes only while the editor holds the text that ran.
  editor.onCursor = (line) => {
    const file = fileInEditor(host.files);
    host.viewer.selectLine(file ? { file, line } : null);
  };
  window.addEventListener("planscope-news", () => draw(host));
  window.addEventListener("planscope-folder", () => draw(host));
  workspace.watch(() => parentElement.isConnected && draw(host));
  mounted.set(parentElement, host);
  return host;
}

const fileInEditor = (files) => Object.keys(files).find((name) => files[name] === workspace.text);

function markInEditor(files, sources) {
  const file = fileInEditor(files);
  editor.markLines(sources.filter((source) => source.file === file).map(({ line }) => line));
}

/** Show the news from feed.js in place of the last run. */
function showNews(host) {
  const feed = globalThis.planscopeNews;
  const { label } = host.data;
  host.viewer.setStale(false, true);
  if (feed.news === host.view) return;
  const { view, live } = JSON.parse(feed.news);
  Object.assign(host, { view: feed.news, files: view.files, live, label });
  host.viewer.showLive(view, {
    live,
    run: feed.run,
    order: (action, condition) => {
      workspace.noteOrder(label, action, condition, host.live.breakpoints);
      globalThis.planscopeNews.order(action, condition);
    },
    markLines: (sources) => markInEditor(view.files, sources),
  });
}

/** Show the news from folder-feed.js: the job's summary, or a query that is still running. */
function showFolder(host, { label, job, view }) {
  host.viewer.setStale(false);
  if ((job ?? view) === host.view) return;
  [host.view, host.label, host.files] = [job ?? view, label, {}];
  if (view) return host.viewer.showDraft(JSON.parse(view), { run: label, toJob: toJob(host.data), baselines: [] });
  host.viewer.showJob(JSON.parse(job), {
    open: (file) => workspace.send({ type: "open-recording", file }),
    choose: (choice) => workspace.send({ type: "choose-runs", ...choice }),
  });
}

const toJob = ({ job }) => job && (() => workspace.pick(job));

/** Apply and Undo on a finding: see `Fixing` in the viewer's fixes/fix.js. */
function fixing(host, view) {
  const { label, run, fixed } = host.data;
  const [ran] = Object.values(view.files);
  host.fixControls = new Map();
  return {
    facts(finding) {
      const proof = host.data.proof?.finding === finding ? host.data.proof : null;
      return { editor: workspace.text, ran, fixed: fixed[finding] ?? null, proof };
    },
    apply(finding) {
      workspace.offerText(fixed[finding], "The fix was applied.");
      workspace.send({ type: "prove", label, run, finding });
    },
    undo() {
      if (workspace.edits.undo) workspace.undo();
      else workspace.offerText(ran, "The fix was undone.");
      workspace.send({ type: "prove", label, run, finding: null });
    },
    watch: (finding, draw) => host.fixControls.set(finding, draw),
  };
}

function showRun(host) {
  const { data } = host;
  const { label } = data;
  const view = JSON.parse(data.view);
  host.files = view.files;
  host.viewer.show(view, {
    pageAroundView,
    run: data.run ?? label,
    toJob: toJob(data),
    failure: data.failure,
    rerun: data.can_run && ((choice) => workspace.rerun(label, choice)),
    audit: data.can_run && (() => workspace.runAgain(label, "audit")),
    ask: data.can_run && ((question, beside = false) => workspace.send({ type: "ask", label, question, beside })),
    fixing: data.can_run && fixing(host, view),
    baselines: data.baselines,
    baseline: data.baseline,
    compareWith: (baseline) => workspace.send({ type: "compare", label, baseline }),
    address: data.address,
    openLesson: (name) => workspace.openLesson(name),
    markLines: (sources) => markInEditor(view.files, sources),
  });
}

function draw(host) {
  const { data, viewer } = host;
  host.fixControls?.forEach((drawControls) => drawControls());
  // What the server drew before it had taken the user's last action is out of date already.
  if (workspace.isWaiting || data.label !== workspace.shown) return viewer.setStale(true);
  if (data.stale && globalThis.planscopeNews?.run === data.run) return showNews(host);
  const folder = globalThis.planscopeFolder;
  if (data.is_followed && folder?.label === data.label && (folder.job ?? folder.view)) return showFolder(host, folder);
  const shown = data.view ?? `${data.label}\n${data.notice}`;
  // While a document runs again, its last run stays as the user left it, with any box that they unticked.
  const isAwaited = data.stale && data.label === host.label;
  if ((shown !== host.view || data.label !== host.label) && !isAwaited) {
    if (data.view === null) viewer.showNotice(data.notice, data.address);
    else showRun(host);
    [host.view, host.label] = [shown, data.label];
  }
  viewer.showInquiry(data.inquiry?.text ?? null, data.inquiry?.is_beside);
  viewer.setStale(data.stale);
}

// Streamlit calls this again whenever the data or the theme changes, so the viewer is made only once.
export default function render({ parentElement, data }) {
  const host = mounted.get(parentElement) ?? mount(parentElement);
  host.data = data;
  draw(host);
}
