"""Whether two results are the same, and if they are not, which rows and values differ."""
