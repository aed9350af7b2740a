"""SQL in DuckDB's dialect, to the same logical plan that the lazy API makes.

`syntax` parses the text. `binding` walks the tree and resolves its names, with the types and operations of
`values` and `functions`, and `planning` turns what was bound into joins, groups and windows.

This file imports nothing, so that sqlglot is loaded only when a query needs it.
"""
