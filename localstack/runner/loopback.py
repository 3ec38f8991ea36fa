"""A small HTTP/1.1 server for the stack's own processes. The standard one parses headers as mail, which is slow."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from socketserver import StreamRequestHandler, ThreadingTCPServer

Reply = tuple[int, dict[str, str], bytes]


@dataclass
class Request:
    method: str
    path: str
    fields: list[tuple[str, str]]  # the headers as they came
    headers: dict[str, str]  # with names in lower case
    body: bytes


class Handler(StreamRequestHandler):
    """Keeps its connection open, and sends each reply in one write."""

    disable_nagle_algorithm = True

    def answer(self, request: Request) -> Reply | None:
        """Returns None to close the connection."""
        raise NotImplementedError

    def handle(self) -> None:
        with suppress(ConnectionError, EOFError):  # the client has gone, or was killed
            while reply := self.answer(self.read_request()):
                status, headers, body = reply
                if "Content-Length" not in headers:
                    headers["Content-Length"] = str(len(body))
                head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                self.wfile.write(
                    f"HTTP/1.1 {status} {responses.get(status, '')}\r\n{head}\r\n".encode("latin-1") + body
                )

    def read_request(self) -> Request:
        method, path, _ = self.read_line().split(" ")
        fields = self.read_fields()
        headers = {name.lower(): value for name, value in fields}
        if headers.get("expect") == "100-continue":
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        if headers.get("transfer-encoding") != "chunked":
            return Request(method, path, fields, headers, self.read(int(headers.get("content-length", 0))))
        chunks = []
        while size := int(self.read_line(), 16):
            chunks.append(self.read(size))
            self.read_line()
        self.read_fields()  # trailers
        return Request(method, path, fields, headers, b"".join(chunks))

    def read_fields(self) -> list[tuple[str, str]]:
        fields = []
        while line := self.read_line():
            name, _, value = line.partition(":")
            fields.append((name, value.strip(" \t")))
        return fields

    def read_line(self) -> str:
        line = self.rfile.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        return line.decode("latin-1").rstrip("\r\n")

    def read(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise EOFError
        return data


def serve(handler: type[Handler], listener: socket.socket | None = None) -> int:
    """Serves in the background, by default on a free port. It returns the port."""
    server = ThreadingTCPServer(("127.0.0.1", 0), handler, bind_and_activate=False)
    server.socket.close()
    server.socket, server.daemon_threads = listener or socket.create_server(("127.0.0.1", 0), backlog=1024), True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return int(server.socket.getsockname()[1])
