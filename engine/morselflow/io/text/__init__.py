"""Reading text files: CSV and lines of JSON."""
