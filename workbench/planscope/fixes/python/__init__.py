"""Reading and editing the user's Python. Nothing here runs it."""
