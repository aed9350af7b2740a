// A component with nothing to show. It passes the news of a folder to host.js, which may be loaded later.

export default function render({ data }) {
  globalThis.planscopeFolder = data;
  window.dispatchEvent(new Event("planscope-folder"));
}
