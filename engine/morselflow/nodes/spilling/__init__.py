"""What nodes do with data that is too large to load: they work on one portion of it at a time."""
