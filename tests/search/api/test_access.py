import socket

import httpx
import pytest
from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from tabsearch.errors import UsageError
from tabsearch.search.api import limits
from tabsearch.search.api.access import Access

KEY = SecretStr("key")


def status_for(access, **headers):
    try:
        access.check("/v1/status", Headers({"authorization": "Bearer key"} | headers))
    except HTTPException as error:
        return error.status_code
    return 200


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.example"])
def test_any_address_but_loopback_needs_a_key(address):
    with pytest.raises(UsageError, match="TABSEARCH_API_KEY"):
        Access(address)
    assert status_for(Access(address, KEY), host="tables.example") == 200


@pytest.mark.parametrize(
    ("key", "names"), [(" ", []), ("clé", []), ("key", ["https://tables.example"])]
)
def test_settings_that_no_client_could_meet_are_refused(key, names):
    with pytest.raises(UsageError):
        Access("127.0.0.1", SecretStr(key), names)


def test_serve_says_why_it_cannot_start(cli, server):
    port = server.base_url.port
    assert f"port {port}" in cli("serve", "--port", port, "--index", server.folder, code=1).stderr
    refused = cli("serve", "--port", port, "--allow-host", "tables.example", code=2)
    assert "TABSEARCH_API_KEY" in refused.stderr


def test_allowed_names_admit_a_proxy_and_no_one_else():
    for address in ("127.0.0.1", "0.0.0.0"):
        access = Access(address, KEY, ["Tables.example"])
        assert status_for(access, host="tables.example:443") == 200
        assert status_for(access, host="127.0.0.1:8000", origin="https://tables.example") == 200
        assert status_for(access, host="other.example") == 403


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_names_are_hosts(host, server):
    assert server.get("/healthz", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.example", "localhost@other.example"])
def test_other_hosts_are_refused(host, server, refusal):
    refusal(server.get("/v1/status", headers={"Host": host}), 403)


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1", ""])
def test_other_origins_are_refused_and_granted_nothing(origin, server, refusal):
    for method in ("POST", "OPTIONS"):
        reply = server.request(method, "/v1/search", json={"text": "a"}, headers={"Origin": origin})
        refusal(reply, 403)
        assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("given", [b"", b"Bearer", b"Bearer wrong", b"Basic KEY", b"Bearer \xff"])
def test_every_route_of_the_api_needs_the_key(given, keyed, refusal):
    headers = {"Authorization": given.replace(b"KEY", keyed.key.encode())}
    paths = keyed.get("/openapi.json").json()["paths"]
    assert paths.pop("/healthz")
    for path, methods in paths.items():
        for method in methods:
            refusal(keyed.request(method, path, headers=headers), 401)


def test_the_page_and_the_description_need_no_key(keyed):
    for path in ("/", "/static/main.js", "/healthz", "/openapi.json"):
        reply = httpx.get(keyed.url + path, trust_env=False)
        assert reply.status_code == 200
        assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert reply.json()["security"] == [{"key": []}]


def test_there_is_no_page_that_needs_another_site(server, refusal):
    for path in ("/docs", "/redoc", "/static/..%2Fapp.py"):
        refusal(server.get(path), 404)


def test_a_body_past_the_limit_is_refused_with_or_without_its_length(server, refusal):
    body = b" " * (limits.MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        assert "16 MB" in refusal(server.post("/v1/search", content=content), 413)


def test_a_request_cannot_make_the_server_read_a_path(server, examples, refusal):
    path = str(examples / "example.html")
    refusal(server.post("/v1/search", json={"table": path}), 404)
    refusal(server.get(f"/v1/tables/{path}"), 404)
    assert "no table" in refusal(server.post("/v1/search", json={"html": path}), 422)
    assert "empty" in refusal(server.post("/v1/search/file", params={"name": path}), 422)


def test_an_example_cannot_make_the_server_read_a_file_or_fetch_a_url(server, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden words")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a"
        xml = f"""<!DOCTYPE article SYSTEM "{url}" [<!ENTITY a SYSTEM "{secret.as_uri()}">
            <!ENTITY b SYSTEM "{url}">]><article><body><table-wrap><table>
            <tr><th>Name</th><th>Size</th></tr><tr><td>x &a;</td><td>1 &b;</td></tr>
            </table></table-wrap></body></article>"""
        reply = server.post("/v1/search/file?name=a.xml&render=true", content=xml)
        assert reply.status_code in (200, 422)
        assert "hidden words" not in reply.text
        assert server.post("/v1/search", json={"table": url}).status_code == 404
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
