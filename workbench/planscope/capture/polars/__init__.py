"""From what real Polars lets out (a DOT file, a verbose log, its observer's payloads) to a Recording.

None of that is a stable interface. So each part is checked as it is read, and what does not fit is left
out, with a note that says so. Polars' words are put into the Recording's own here, and nowhere later.
"""
