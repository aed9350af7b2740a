"""Recording every query of a script that runs, unchanged, in a process of its own."""
