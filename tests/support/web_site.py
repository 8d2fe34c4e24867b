"""A web server on loopback that answers from a table and keeps what it was asked."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Received:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


class WebSite:
    def __init__(self, tls=None):
        self.requests = []
        self.closing = threading.Event()
        self._replies = {}
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(OSError):
                    site._answer(self)

            do_POST = do_PUT = do_DELETE = do_HEAD = do_GET  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def serve(self, path, body=b"", kind="text/html; charset=utf-8", status=200, **headers):
        """Adds a reply and gives its address; a path's last reply repeats. A body may be JSON data or a generator."""
        if isinstance(body, dict | list):
            body, kind = json.dumps(body), "application/json"
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Content-Type": kind} if kind else {}
        self._replies.setdefault(path, []).append((status, headers, body.encode() if isinstance(body, str) else body))
        return self.url + path

    def redirect(self, path, to, status=302, **headers):
        return self.serve(path, status=status, location=to, **headers)

    def never_ending(self):
        while not self.closing.wait(0.01):
            yield b"."

    def _answer(self, handler):
        sent = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        self.requests.append(Received(handler.command, handler.path, handler.headers, sent))
        replies = self._replies.get(urlsplit(handler.path).path, [(404, {}, b"")])
        status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
        handler.send_response(status)
        if isinstance(body, bytes):
            handler.send_header("Content-Length", len(body))
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        if handler.command != "HEAD":
            for piece in [body] if isinstance(body, bytes) else body:
                handler.wfile.write(piece)
