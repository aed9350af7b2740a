"""The fixes for Python. Each checks its conditions at a site, and edits it if they hold."""
