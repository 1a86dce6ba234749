import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.prompt = body["messages"][-1]["content"]
        self.server.requests.append({"path": self.path, "headers": self.headers, **body})
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        self.reply(step) if isinstance(step, str) else step(self)

    def send(self, status, body, missing_bytes=0, **headers):
        data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        headers |= {"content_type": "application/json", "content_length": len(data) + missing_bytes}
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data)

    def reply(self, text, finish_reason="stop"):
        choice = {"message": {"content": text}, "finish_reason": finish_reason}
        self.send(200, {"choices": [choice], "usage": {"total_tokens": 100}})

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    """A loopback LLM that the settings name.

    Each step of its `script` is a reply's text or a function of the handler. The last one repeats.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests, server.closing = ["[]"], [], threading.Event()
        monkeypatch.setenv("TABSEARCH_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("TABSEARCH_LLM_MODEL", "test-model")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()
