"""From text to sqlglot's syntax tree, and what can be told from that tree alone."""
