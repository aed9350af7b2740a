"""A decoder for the pages of Parquet's flat columns, which decodes only the rows that are wanted.

It takes four steps, one to a file: read the `headers`, `decompress` the pages that have a wanted row, find
the `places` of those rows' values, and copy the `values`. Kernels do not check bounds, so every length and
index that comes from the file is checked before it is used.
"""
