"""JSON in columns of text: reading it into typed columns, picking values by a path, and writing it."""
