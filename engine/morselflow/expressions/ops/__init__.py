"""The operations that expressions are made of, by family."""
