"""Base classes and buffers that several compute nodes are built from."""
