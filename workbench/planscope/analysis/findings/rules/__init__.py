"""One rule a file. Each looks at a plan and yields its faults."""
