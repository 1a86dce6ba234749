"""Elasticsearch's and OpenSearch's own clients, behind one function. Neither takes the other."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import opensearchpy
from urllib3.util import make_headers

from tabsearch.settings import Settings
from tabsearch.store.servers.failures import failure

Json = dict[str, Any]

_CONNECTIONS = 32

# They log every failed attempt with a traceback. We raise one error instead.
for _name in ("opensearch", "elastic_transport"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


@dataclass(frozen=True, slots=True)
class Client:
    # From a method, a path, parameters and a body to the reply's status and its body. A body of
    # bytes is JSON Lines. It raises UnavailableError if there is no reply.
    send: Callable[[str, str, dict[str, str], Json | bytes | None], tuple[int, Any]]
    close: Callable[[], None]


def server_name(settings: Settings) -> str:
    return f"the catalog at {settings.elasticsearch_url}"


def connect(settings: Settings) -> Client:
    """Asks the server what it is, with the client that does not mind."""
    client = _opensearch(settings)
    status, about = client.send("GET", "/", {}, None)
    if status != 200:
        raise failure(server_name(settings), status, about)
    if not (isinstance(about, dict) and isinstance(about.get("version"), dict)):
        raise failure(server_name(settings), 400, "it is neither Elasticsearch nor OpenSearch")
    if about["version"].get("distribution") == "opensearch":
        return client
    client.close()
    return _elasticsearch(settings)


def _opensearch(settings: Settings) -> Client:
    client = opensearchpy.OpenSearch(
        _address(settings),
        timeout=settings.timeout_seconds,
        pool_maxsize=_CONNECTIONS,
        max_retries=0,
        **_security(settings),
    )

    def send(method: str, path: str, params: dict[str, str], body: Any) -> tuple[int, Any]:
        try:
            return 200, client.transport.perform_request(
                method, path, dict(params), body, headers=_media_types(body)
            )
        except opensearchpy.ConnectionError as error:
            raise failure(server_name(settings), None, error.error) from error
        except opensearchpy.TransportError as error:
            return int(error.status_code), error.info or error.error
        except opensearchpy.SerializationError:
            return 400, "its reply is not JSON"

    return Client(send, client.close)


def _elasticsearch(settings: Settings) -> Client:
    import elasticsearch

    client = elasticsearch.Elasticsearch(
        _address(settings),
        request_timeout=settings.timeout_seconds,
        connections_per_node=_CONNECTIONS,
        max_retries=0,
        **_security(settings),
    )

    def send(method: str, path: str, params: dict[str, str], body: Any) -> tuple[int, Any]:
        try:
            reply = client.perform_request(
                method, path, params=params, body=body, headers=_media_types(body)
            )
        except elasticsearch.TransportError as error:
            raise failure(server_name(settings), None, error.message) from error
        except elasticsearch.ApiError as error:
            return max(error.status_code, 400), error.body
        return 200, reply.body

    return Client(send, client.close)


def _address(settings: Settings) -> str:
    """With the scheme's own port if it names none, since the clients differ on that."""
    url = urlsplit(settings.elasticsearch_url or "")
    port = "" if url.port else ":443" if url.scheme == "https" else ":80"
    return url._replace(netloc=url.netloc + port).geturl()


def _security(settings: Settings) -> Json:
    options: Json = {}
    if key := settings.elasticsearch_api_key:
        options["headers"] = {"authorization": f"ApiKey {key.get_secret_value().strip()}"}
    elif password := settings.elasticsearch_password:
        pair = f"{settings.elasticsearch_user}:{password.get_secret_value()}"
        options["headers"] = make_headers(basic_auth=pair.encode().decode("latin-1"))
    if settings.ca_file and _address(settings).startswith("https"):
        options["ca_certs"] = str(settings.ca_file)
    return options


def _media_types(body: object) -> dict[str, str]:
    kind = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
    return {"accept": "application/json", "content-type": kind}
