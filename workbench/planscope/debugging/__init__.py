"""Stopping a morselflow query as it runs, and looking inside it."""
