"""Following rows through a query: back from its result with `why`, and on from a source with `why_not`."""
