"""Work on columns: numba kernels over Arrow buffers, and the functions that feed them.

Nothing here keeps state between calls or knows of plans, morsels or threads.
"""
