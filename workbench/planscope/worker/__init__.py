"""The process that runs the page's queries, so that a crash in one leaves the page alive."""
