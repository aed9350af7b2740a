// The tables of nodes and of pipes. Their figures cover the whole run, or only the phase shown.

import { html } from "./dom.js";
import { count, size } from "./format.js";
import { nodeLink, portLabel } from "./marks.js";
import { OVERVIEW } from "./overview/step.js";
import { sortableTable } from "./table.js";
import { LINKS, METRICS, reported } from "./vocabulary.js";

const MAIN_FIGURES = 3;
const BYTES = { bytes_read: "Bytes read", bytes_written: "Bytes written" };

const rowClass = (lit, chosen) => `${lit ? "lit" : ""} ${chosen ? "chosen" : ""}`;
const shownIn = (phase, columns) => columns.filter(({ ofPhase }) => !ofPhase || phase !== OVERVIEW);

export function nodeTable(run, store, order) {
  const { phase, selected, scope } = store.state;
  const figures = reported(run, METRICS).map(({ key, name, format, meaning }) => {
    const value = (node) => (scope === "run" ? node.metrics[key] : run.added(phase, node.id, key));
    const shown = scope === "run" ? run.total(format) : format;
    return { name, meaning, value, cell: (node) => shown(value(node)), numeric: true };
  });
  const columns = [
    { name: "Id", value: (node) => node.id },
    { name: "Node", value: (node) => node.kind, cell: (node) => nodeLink(node, store) },
    ...figures.slice(0, MAIN_FIGURES),
    ...(scope === "run" ? bytesColumns(run) : []),
    ...figures.slice(MAIN_FIGURES),
    { name: "State", meaning: "In the phase shown.", value: (node) => run.state(phase, node.id), ofPhase: true },
  ];
  return sortableTable(shownIn(phase, columns), [...run.nodes.values()], order, (node) => ({
    class: rowClass(run.isRunning(phase, node.id), node.id === selected),
  }));
}

/** What the scans read and the sinks wrote, if any of them says. */
function bytesColumns(run) {
  const columns = Object.entries(BYTES).map(([key, name]) => {
    const value = (node) => node.quantities[key] ?? null;
    return { name, value, cell: (node) => value(node) !== null && run.total(size)(value(node)), numeric: true };
  });
  return columns.filter(({ value }) => [...run.nodes.values()].some((node) => value(node) !== null));
}

export function pipeTable(run, store, order) {
  const { phase, selected, scope } = store.state;
  const end = (name, role) => ({
    name,
    value: (pipe) => run.nodes.get(pipe[role]).kind,
    cell: (pipe) => nodeLink(run.nodes.get(pipe[role]), store),
  });
  const port = (name, key) => {
    const value = (pipe) => run.ports(phase, pipe)?.[key] ?? null;
    const cell = (pipe) => (value(pipe) ? portLabel(value(pipe)) : "unknown");
    return { name, meaning: "In the phase shown.", value, cell, ofPhase: true };
  };
  const figure = (name, key) => {
    const value = (pipe) => (scope === "run" ? pipe : run.flow(phase, pipe))[key];
    const shown = scope === "run" ? run.total(count) : count;
    return { name, value, cell: (pipe) => shown(value(pipe)), numeric: true };
  };
  const link = (pipe) => run.flow(phase, pipe).link;
  const columns = [
    {
      name: "Id",
      value: (pipe) => pipe.id,
      cell: ({ id }) =>
        html("button", { class: "node-link", onclick: () => store.set({ pipe: id }) }, html("b", {}, id)),
    },
    end("Sender", "sender"),
    end("Receiver", "receiver"),
    port("Send", "send"),
    port("Receive", "recv"),
    figure("Rows", "rows"),
    figure("Morsels", "morsels"),
    {
      name: "Link",
      meaning: "How the two ends were joined in the phase shown.",
      value: link,
      ofPhase: true,
      cell: (pipe) => link(pipe) && html("span", { title: LINKS[link(pipe)] }, link(pipe)),
    },
  ];
  return sortableTable(shownIn(phase, columns), run.pipes, order, (pipe) => ({
    class: rowClass(
      run.isFlowing(phase, pipe),
      [pipe.sender, pipe.receiver].includes(selected) || pipe.id === store.state.pipe,
    ),
  }));
}
