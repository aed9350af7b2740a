"""Whole jobs: which query of one run is which of another, and what changed between the runs."""
