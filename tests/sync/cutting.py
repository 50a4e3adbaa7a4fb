"""A TCP proxy on loopback that drops the connection at a chosen point."""

import select
import socket
import threading
from contextlib import suppress


class CuttingProxy:
    """`cut(data)` sees all that the client sends, and returns None, "before" or "after".

    "before" drops the connection without passing the data on. "after" passes it on, waits until the server
    answers, and drops the connection instead of the answer.
    """

    def __init__(self, server_port, cut):
        self._server_port, self._cut = server_port, cut
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._stopping = False
        self._thread = threading.Thread(target=self._serve)
        self.port = self._listener.getsockname()[1]
        self.has_cut = False

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        socket.create_connection(("127.0.0.1", self.port)).close()
        self._thread.join()
        self._listener.close()

    def _serve(self):
        while True:
            with self._listener.accept()[0] as client:
                if self._stopping:
                    return
                with socket.create_connection(("127.0.0.1", self._server_port)) as server, suppress(OSError):
                    for end in (client, server):
                        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._relay(client, server)

    def _relay(self, client, server):
        while True:
            for source in select.select([client, server], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                when = self._cut(data) if source is client else None
                if when != "before":
                    (server if source is client else client).sendall(data)
                if when == "after":
                    select.select([server], [], [], 0.5)
                if when:
                    self.has_cut = True
                    return
