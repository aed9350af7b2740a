// The viewer as a Streamlit component. Python puts `createViewer`, `pageAroundView` and editor-link.js first.

const mounted = new WeakMap();

function mount(parentElement) {
  const host = { viewer: createViewer(parentElement), files: {} };
  followEditor(() => host.files, host.viewer.selectLine);
  window.addEventListener("planscope-news", ({ detail }) => {
    host.feed = detail;
    showNews(host);
  });
  mounted.set(parentElement, host);
  return host;
}

/** If the run that is awaited has news from feed.js, show that in place of the last run. */
function showNews(host) {
  const { feed, awaited } = host;
  if (feed?.run !== awaited || feed.news === host.view) return;
  const { view, live } = JSON.parse(feed.news);
  [host.view, host.files] = [feed.news, view.files];
  host.viewer.showLive(view, {
    live,
    run: feed.run,
    order: (...order) => host.feed.order(...order),
    markLines: (sources) => markInEditor(view.files, sources),
  });
}

// Streamlit calls this again whenever the data or the theme changes, so the viewer is made only once.
export default function render({ parentElement, data, setTriggerValue }) {
  const host = mounted.get(parentElement) ?? mount(parentElement);
  host.awaited = data.stale ? data.run : null;
  if (data.stale && host.feed?.run === data.run) return showNews(host);
  if (data.view === null) host.viewer.showNotice(data.notice, data.address);
  else if (data.view !== host.view) {
    const view = JSON.parse(data.view);
    host.files = view.files;
    host.viewer.show(view, {
      pageAroundView,
      run: data.run,
      failure: data.failure,
      rerun: data.can_run && ((choices) => setTriggerValue("rerun", choices)),
      baselines: data.baselines,
      baseline: data.baseline,
      compareWith: (label) => setTriggerValue("compare", label),
      address: data.address,
      openLesson: (name) => setTriggerValue("lesson", name),
      markLines: (sources) => markInEditor(view.files, sources),
    });
  }
  host.view = data.view;
  host.viewer.setStale(data.stale);
}
