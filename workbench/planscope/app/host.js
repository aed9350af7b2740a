// The viewer as a Streamlit component. Python puts the viewer's own URL in this import.
import { createViewer } from "planscope:viewer";

const mounted = new WeakMap();

// Streamlit calls this again whenever the data or the theme changes, so the viewer is made only once.
export default function render({ parentElement, data }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, { viewer: createViewer(parentElement) });
  const host = mounted.get(parentElement);

  if (data.view === null) host.viewer.showNotice(data.notice);
  else if (data.view !== host.view) host.viewer.show(JSON.parse(data.view));
  host.view = data.view;
  host.viewer.setStale(data.stale);
}
