"""Serving the page on this machine alone."""

import gc
import secrets
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from morselflow.query import not_collecting
from planscope.app.auth import AuthMiddleware
from planscope.app.catalog import MAX_UPLOAD_MEGABYTES
from planscope.app.entries import Opening
from planscope.app.tabs import Tabs
from planscope.app.viewer_route import VIEWER_ROUTE
from planscope.worker.client import Worker
from planscope_gallery import DataError, tpch_tables

_ADDRESS = "127.0.0.1"

_STREAMLIT_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "logger.level": "warning",
    # Let a rerun finish before the next starts, so that two never change one tab's state at once.
    "runner.fastReruns": False,
    # A full collection after every run would hold up the next, and a live run has four a second.
    "runner.postScriptGC": False,
    "server.address": _ADDRESS,
    "server.baseUrlPath": "",
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": MAX_UPLOAD_MEGABYTES,
    "theme.baseFontSize": 14,
    "theme.light.primaryColor": "#1d63d8",
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#eef1f5",
    "theme.light.sidebar.backgroundColor": "#eef1f5",
    "theme.light.sidebar.secondaryBackgroundColor": "#ffffff",
    "theme.dark.primaryColor": "#6ea8ff",
    "theme.dark.backgroundColor": "#0e1117",
    "theme.dark.secondaryBackgroundColor": "#1e242f",
    "theme.dark.sidebar.backgroundColor": "#1a1f29",
    "theme.dark.sidebar.secondaryBackgroundColor": "#0e1117",
}


def listen(port: int) -> socket.socket:
    """Take a loopback port. 0 means any that is free."""
    return socket.create_server((_ADDRESS, port))


def serve(
    listener: socket.socket, opening: Opening, tables: Mapping[str, Path], *, open_browser: bool
) -> None:
    """Print the page's URL, and serve it until the process is told to stop."""
    # The first tab's worker loads the engine, and the browser starts, while Streamlit is imported.
    first_worker = Worker()
    first_worker.warm_up()
    if opening is None:
        threading.Thread(target=_make_example_data, daemon=True).start()
    tabs = Tabs(opening, tables, first_worker)
    token = secrets.token_urlsafe(32)
    url = f"http://{_ADDRESS}:{listener.getsockname()[1]}/?token={token}"
    print(f"planscope is at {url}\nPress Ctrl-C to stop it.", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    def script() -> None:
        # Streamlit takes in components only from a running script.
        from planscope.app.page import draw_page

        draw_page(tabs)

    with suppress(KeyboardInterrupt):
        _run_streamlit(script, tabs, listener, token)


def _make_example_data() -> None:
    with suppress(DataError):  # The example meets the same error, and shows it.
        tpch_tables()


def _run_streamlit(script: Callable[[], None], tabs: Tabs, listener: socket.socket, token: str) -> None:
    with not_collecting():
        import streamlit as st
        import uvicorn
        from streamlit import runtime
        from streamlit.web.bootstrap import load_config_options

        gc.freeze()

    port = listener.getsockname()[1]
    load_config_options({**_STREAMLIT_OPTIONS, "server.port": port})

    def is_connected(session_id: str) -> bool:
        return runtime.get_instance().is_active_session(session_id)

    @asynccontextmanager
    async def keeping_tabs(_: object) -> AsyncIterator[None]:
        threading.Thread(target=tabs.keep_sweeping, args=(is_connected,), daemon=True).start()
        yield
        tabs.close()

    app = AuthMiddleware(st.App(script, lifespan=keeping_tabs, routes=[VIEWER_ROUTE]), token, port)
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # It would print the token.
        proxy_headers=False,
        timeout_graceful_shutdown=2,
        ws_per_message_deflate=False,  # On one machine, compressing takes longer than sending.
    )
    uvicorn.Server(config).run(sockets=[listener])
