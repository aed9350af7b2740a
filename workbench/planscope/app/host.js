// The viewer as a Streamlit component. Python puts `createViewer`, `pageAroundView` and editor-link.js first.

const mounted = new WeakMap();

function mount(parentElement) {
  const host = { viewer: createViewer(parentElement), files: {} };
  followEditor(() => host.files, host.viewer.selectLine);
  mounted.set(parentElement, host);
  return host;
}

// Streamlit calls this again whenever the data or the theme changes, so the viewer is made only once.
export default function render({ parentElement, data, setTriggerValue }) {
  const host = mounted.get(parentElement) ?? mount(parentElement);
  if (data.view === null) host.viewer.showNotice(data.notice, data.address);
  else if (data.view !== host.view) {
    const view = JSON.parse(data.view);
    host.files = view.files;
    host.viewer.show(view, {
      pageAroundView,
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
