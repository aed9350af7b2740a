// The URL keeps the phase, the selected node and the presenter view, so that a link leads back to them.

import { openingPhase, OVERVIEW } from "./overview/step.js";

const NAMES = ["lesson", "query"];
const PLACE = ["phase", "node", "present"];

// Only the run that the page opens on goes where the URL says. Later ones start at their beginning.
let opening = true;

/**
 * `host.address` is what the URL calls the run, such as `{lesson: "01-morsels"}`, or `{}` if the page holds
 * nothing else. With null, no URL can lead back to the run. A host that gives none has its URL left alone.
 */
export function keepAddress(run, store) {
  const { address } = run.host;
  if (!isOurs(address)) return;
  if (opening && isInUrl(address)) store.set(placeIn(run));
  opening = false;
  const overview = openingPhase(run) === OVERVIEW ? null : "overview";
  const named = (phase) => (phase === OVERVIEW ? overview : phase + 1);
  store.watch(["phase", "selected", "presenting"], ({ phase, selected, presenting }) =>
    write(address && { ...address, phase: named(phase), node: selected, present: presenting ? 1 : null }),
  );
}

/** For a host with no run to show yet. If the URL already names that run, it keeps its place for later. */
export function awaitAddress(address) {
  if (isOurs(address) && !isInUrl(address)) write(address);
}

const isOurs = (address) => address !== undefined && window.top === window;

function isInUrl(address) {
  const given = new URLSearchParams(location.search);
  return address !== null && Object.entries(address).every(([key, name]) => given.get(key) === name);
}

function placeIn(run) {
  const given = new URLSearchParams(location.search);
  const phase = Number(given.get("phase")) - 1;
  return {
    ...(phase in run.phases && { phase }),
    ...(given.get("phase") === "overview" && !run.live && { phase: OVERVIEW }),
    ...(run.nodes.has(given.get("node")) && { selected: given.get("node") }),
    presenting: given.get("present") === "1",
  };
}

function write(values) {
  const url = new URL(location);
  for (const key of [...NAMES, ...PLACE]) url.searchParams.delete(key);
  for (const [key, value] of Object.entries(values ?? {}))
    if (value !== null) url.searchParams.set(key, value);
  url.search = url.search.replaceAll("%2F", "/");
  try {
    history.replaceState(history.state, "", url);
  } catch {
    // Safari refuses when a key is held down, and so does a page with no URL of its own.
  }
}
