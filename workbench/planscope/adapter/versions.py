"""Which Polars the adapter understands."""

from importlib import import_module

SUPPORTED = "2.2"
"""The names and meanings of a plan's options change between minor versions, so no other is guessed at."""


def require_polars() -> str:
    """The installed Polars' name and version. Raises ImportError if its frames cannot be translated."""
    try:
        version: str = import_module("polars").__version__
    except ModuleNotFoundError:
        found = "Polars is not installed"
    else:
        if version.startswith(f"{SUPPORTED}."):
            return f"Polars {version}"
        found = f"this is Polars {version}"
    raise ImportError(
        f"morselflow runs the frames of Polars {SUPPORTED}, and {found}. "
        f'Install it with: pip install "polars=={SUPPORTED}.*"'
    )
