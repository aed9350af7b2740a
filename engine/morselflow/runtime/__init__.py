"""The runtime: it drives a graph of compute nodes to its end, one phase at a time.

Read `node`, `graph` and `phases` for how the engine decides what runs, then `morsel`, `channel`, `pipe` and
`executor` for how data moves within a phase.
"""
