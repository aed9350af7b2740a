"""Carrying out a scan: which rows of which files to read, for either executor."""
