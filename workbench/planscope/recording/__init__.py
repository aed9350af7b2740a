"""The Recording: what one run did, in a form that knows no engine."""
