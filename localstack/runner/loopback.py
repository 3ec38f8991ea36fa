"""A small HTTP/1.1 server for the stack's own processes. The standard one parses headers as mail, which is slow."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from socketserver import StreamRequestHandler, ThreadingTCPServer

Reply = tuple[int, dict[str, str], bytes]


@dataclass
class Request:
    method: str
    path: str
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
                head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                self.wfile.write(f"HTTP/1.1 {status} \r\n{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)

    def read_request(self) -> Request:
        method, path, _ = self.read_line().split()
        headers = self.read_headers()
        if headers.get("transfer-encoding") != "chunked":
            return Request(method, path, headers, self.read(int(headers.get("content-length", 0))))
        chunks = []
        while size := int(self.read_line(), 16):
            chunks.append(self.read(size))
            self.read_line()
        return Request(method, path, headers | self.read_headers(), b"".join(chunks))

    def read_headers(self) -> dict[str, str]:
        headers = {}
        while line := self.read_line():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        return headers

    def read_line(self) -> str:
        line = self.rfile.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        return line.decode("latin-1").rstrip()

    def read(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise EOFError
        return data


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024


def serve(handler: type[Handler]) -> int:
    """Serves in the background on a free port, which it returns."""
    server = Server(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_address[1]
