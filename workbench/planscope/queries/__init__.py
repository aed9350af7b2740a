"""From the text of a user's query to a Recording. The command line and the page's worker share this."""
