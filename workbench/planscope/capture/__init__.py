"""From what an engine reports to a Recording."""
