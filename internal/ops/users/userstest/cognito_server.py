"""Serves MiniStack's Cognito, and none of its other services.

Prints its port, and exits when its standard input closes.
"""

import asyncio
import logging
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from ministack.services import cognito


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = (self.command, url.path, headers, body, parse_qs(url.query))
        if url.path == "/login":
            status, reply_headers, reply = cognito.handle_login_submit(*request)
        else:
            status, reply_headers, reply = asyncio.run(cognito.handle_request(*request))
        self.send_response_only(status)
        for name, value in reply_headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    def do_GET(self) -> None:
        self.do_POST()


if __name__ == "__main__":
    logging.disable(logging.INFO)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
