"""Keeping the secrets in URLs out of every recording."""

import re
from typing import Annotated

from pydantic import AfterValidator

_HIDDEN = "***"
_AFTER_SCHEME = re.compile(r'(?<=://)[^\s"]+')
_QUERY = re.compile(r"[?#]|;(?=\w+=)")
_PORT = re.compile(r"\d+/")


def without_secrets(text: str) -> str:
    """The text with *** for each URL's password and query string. Where in doubt, more is hidden."""
    return _AFTER_SCHEME.sub(_hide, text) if "://" in text else text


def _hide(found: re.Match[str]) -> str:
    url = found[0].rstrip("'),.;]")
    closing = found[0][len(url) :]
    mark = _QUERY.search(url)
    address, query = (url[: mark.start()], url[mark.start() :]) if mark else (url, "")
    first, *nested = address.split("://")
    user, colon, rest = first.partition(":")
    if colon and "/" not in user and "@" not in rest:
        # The @ may be past a ? in the password, or lost where a long text was cut short.
        is_cut = "…" in url and not _PORT.match(rest) and not nested
        if "@" in query or is_cut:
            return f"{user}:{_HIDDEN}{closing}"
    hidden = "://".join(map(_without_password, (first, *nested)))
    return hidden + (query and query[0] + _HIDDEN) + closing


def _without_password(address: str) -> str:
    credentials, at, host = address.rpartition("@")
    user, colon, _ = credentials.partition(":")
    if not at or "/" in user:
        return address
    return f"{user}:{_HIDDEN}@{host}" if colon else f"{_HIDDEN}@{host}"  # A lone name is often a token.


UserText = Annotated[str, AfterValidator(without_secrets)]
"""A string that may quote the user's query, paths or data."""
