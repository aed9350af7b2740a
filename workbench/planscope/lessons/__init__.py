"""Lessons: reading their files, holding their claims against a run, and writing them as a site."""
