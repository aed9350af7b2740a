"""The gallery's queries, on morselflow or on Polars."""

import planscope_gallery

TPCH = [name for name in planscope_gallery.names() if name.startswith("tpch/")]


def gallery_query(name, module):
    """The query as a LazyFrame of `module`, from the same text but for the import."""
    text = planscope_gallery.source(name).replace(
        "import morselflow as pl", f"import {module.__name__} as pl"
    )
    scope = {}
    exec(compile(text, name, "exec"), scope)
    return scope["query"]
