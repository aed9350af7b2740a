"""Types, casts and operators by DuckDB's rules, on bound expressions. Nothing here knows the syntax."""
