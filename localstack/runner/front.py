"""Serves LocalStack's gateway on the parent's loopback socket, with a thread for each connection.

Left alone, LocalStack listens on every interface, and hands each request from one thread to another three times.
"""

import io
import socket
import sys
from typing import Any
from urllib.parse import unquote

from localstack.runtime.server.twisted import TwistedRuntimeServer
from rolo.gateway.wsgi import WsgiGateway
from werkzeug.test import run_wsgi_app

import loopback


def environ_of(request: loopback.Request, server: tuple[str, int], client: tuple[str, int]) -> dict[str, Any]:
    path, _, query = request.path.partition("?")
    return {"HTTP_" + name.upper().replace("-", "_"): value for name, value in request.headers.items()} | {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "RAW_URI": request.path,
        "REQUEST_URI": request.path,
        "CONTENT_TYPE": request.headers.get("content-type", ""),
        "CONTENT_LENGTH": request.headers.get("content-length", ""),
        "SERVER_NAME": server[0],
        "SERVER_PORT": str(server[1]),
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": client[0],
        "REMOTE_PORT": str(client[1]),
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(request.body),
        "wsgi.input_terminated": True,
        "wsgi.errors": sys.stderr,
        "rolo.headers": [(name.encode("latin-1"), value.encode("latin-1")) for name, value in request.fields],
    }


def install(listener: socket.socket) -> None:
    def register(_: TwistedRuntimeServer, gateway: Any, *__: Any) -> None:
        application, address = WsgiGateway(gateway), listener.getsockname()

        class Handler(loopback.Handler):
            def answer(self, request: loopback.Request) -> loopback.Reply:
                body, status, headers = run_wsgi_app(
                    application, environ_of(request, address, self.client_address), buffered=True
                )
                headers.remove("Transfer-Encoding")
                return int(status[:3]), headers, b"".join(body)

        listener.setblocking(True)
        loopback.serve(Handler, listener)

    TwistedRuntimeServer.register = register
