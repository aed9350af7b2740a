"""The middleware that checks the token, tested on a real server."""

from http.client import HTTPConnection

import psutil
import pytest

from tests.workbench.serving import serving

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "cGxhbnNjb3BlIHRlc3RzIQ==",
}

ROUTES = [
    ("GET", "/", {}),
    ("GET", "/_stcore/health", {}),
    ("GET", "/_stcore/host-config", {}),
    ("GET", "/_stcore/stream", WEBSOCKET),
    ("PUT", "/_stcore/upload_file/session/file", {}),
    ("OPTIONS", "/_stcore/upload_file/session/file", {}),
    ("GET", "/media/anything", {}),
    ("GET", "/component/code_editor.code_editor/index.html", {}),
    ("GET", "/planscope/viewer.js", {}),
    ("GET", "/favicon.png", {}),
]


def ask(server, path="/", method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse()
    finally:
        connection.close()


def cookie(server, token=None):
    return f"planscope-{server.port}={token or server.token}"


@pytest.mark.parametrize(("method", "path", "headers"), ROUTES)
def test_every_route_is_forbidden_without_the_token(server, method, path, headers):
    assert ask(server, path, method, **headers).status == 403
    assert ask(server, f"{path}?token=wrong%C3%A9", method, **headers).status == 403
    assert ask(server, path, method, Cookie=cookie(server, "wrong"), **headers).status == 403


def test_the_token_is_swapped_for_a_cookie_that_scripts_cannot_read(server):
    response = ask(server, f"/?token={server.token}")
    assert (response.status, response.headers["Location"]) == (303, "/")
    value, *attributes = response.headers["Set-Cookie"].split("; ")
    assert value == cookie(server)
    assert {"HttpOnly", "SameSite=strict"} <= set(attributes)


@pytest.mark.parametrize(
    ("path", "headers", "admitted"), [("/", {}, 200), ("/_stcore/stream", WEBSOCKET, 101)]
)
def test_the_cookie_admits_only_the_pages_own_host_and_origin(server, path, headers, admitted):
    def status(**more):
        return ask(server, path, Cookie=cookie(server), **headers, **more).status

    assert status(Origin=f"http://127.0.0.1:{server.port}") == admitted
    assert status(Host=f"localhost:{server.port}", Origin=f"http://localhost:{server.port}") == admitted
    for host in (
        "example.invalid",
        f"localhost.example.invalid:{server.port}",
        "localhost:1@example.invalid",
    ):
        assert status(Host=host) == 403
    for origin in ("http://example.invalid", "null", f"http://127.0.0.1:{server.port + 1}"):
        assert status(Origin=origin) == 403


def test_the_page_may_load_from_itself_alone(server):
    policy = ask(server, Cookie=cookie(server)).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self'")
    assert "frame-ancestors 'self'" in policy


def test_the_server_listens_on_loopback_alone(server):
    connections = psutil.Process(server.pid).net_connections()
    assert [tuple(c.laddr) for c in connections if c.status == "LISTEN"] == [("127.0.0.1", server.port)]


def test_each_launch_has_its_own_token(server):
    with serving("ui") as other:
        assert ask(other, f"/?token={server.token}").status == 403
        assert ask(other, f"/?token={other.token}").status == 303
