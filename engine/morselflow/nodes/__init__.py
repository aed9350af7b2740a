"""The compute nodes, one to a file.

`parts` holds what several of them are built from, and `spilling` what they do when their data does not fit.
Most take their port states from a base: `ParallelNode`, `SerialNode`, `BlockingNode`, `LockstepNode` or
`TwoStepJoin`. Good ones to read first are `filter`, `slice`, `reduce` and `equi_join`.
"""
