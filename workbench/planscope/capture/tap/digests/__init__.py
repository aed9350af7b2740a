"""A digest of each result: a few sums that tell whether two runs gave the same rows."""
