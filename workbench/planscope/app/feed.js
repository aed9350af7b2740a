// A component with nothing to show. It passes a live run's news to the viewer, and the viewer's orders back.
// Streamlit reruns only its fragment, so the editor and the viewer are left alone.

let run = null;
let orders = [];

export default function render({ data, setStateValue }) {
  if (data.run !== run) [run, orders] = [data.run, []];
  // Streamlit keeps only a state's latest value, so every order is repeated until it has been passed on.
  const order = (action, condition = null) => {
    const number = Math.max(data.ordered, orders.at(-1)?.number ?? 0) + 1;
    orders = [...orders.filter((each) => each.number > data.ordered), { number, action, condition }];
    setStateValue("orders", { run, orders });
  };
  // After a reload the viewer may be made later than this, and a paused run has no further news.
  globalThis.planscopeNews = { ...data, order };
  window.dispatchEvent(new Event("planscope-news"));
}
