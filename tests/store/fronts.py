"""Servers that stand in front of the real OpenSearch."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from .loopback import LoopbackServer


class Front(LoopbackServer):
    """Passes requests on, and remembers them. A test's `meddle` may answer in its place."""

    def __init__(self, behind, tls=None):
        self._behind = urlsplit(behind).netloc
        self.requests = []
        self.meddle = lambda path, headers, body: None
        super().__init__(tls)

    def answer(self, method, path, headers, body):
        self.requests.append((path, headers, body))
        return self.meddle(path, headers, body) or self.forward(method, path, headers, body)

    def forward(self, method, path, headers, body):
        kind = re.sub(r"vnd\.elasticsearch\+|;.*", "", headers["content-type"])
        with closing(HTTPConnection(self._behind)) as connection:
            connection.request(method, path, body or None, {"content-type": kind})
            reply = connection.getresponse()
            return reply.status, reply.read()


class ElasticsearchDisguise(Front):
    """Says that it is Elasticsearch, so that the official client's side of our code runs."""

    reply_headers = (("x-elastic-product", "Elasticsearch"),)

    def answer(self, method, path, headers, body):
        if path == "/":
            return 200, json.dumps({"version": {"number": "9.0.0"}}).encode()
        if not headers["user-agent"].startswith("elasticsearch-py"):
            return 400, {"error": "this is not the official client"}
        return super().answer(method, path, headers, body)
