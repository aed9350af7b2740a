"""The compute nodes, one to a file. `parts` holds what several of them are built from."""
