"""An OpenAI-compatible server on loopback, whose replies a test scripts."""

import json
import threading
from dataclasses import dataclass, field

from tests.loopback import LoopbackServer, QuietHandler

MODEL = "stub-1"
HANG = object()
DROP = object()


@dataclass
class Raw:
    """A reply that is not a chat completion."""

    status: int
    body: str = ""
    headers: dict = field(default_factory=dict)


class Stub(LoopbackServer):
    """`script` is used up a reply a request, and then `usual` repeats.

    A reply is the model's text or JSON, a `Raw`, HANG, DROP, or a function of the request that returns one of these.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.script = []
        self.usual = {"factoids": []}
        self.requests = []
        self.closing = threading.Event()

    def __exit__(self, *_):
        self.closing.set()
        super().__exit__()

    @property
    def prompts(self):
        return ["\n".join(message["content"] for message in request["messages"]) for request in self.requests]


class _Handler(QuietHandler):
    def respond(self):
        stub = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stub.requests.append(request | {"path": self.path, "authorization": self.headers["Authorization"]})
        reply = stub.script.pop(0) if stub.script else stub.usual
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            stub.closing.wait(30)
        if reply is HANG or reply is DROP:
            return
        if not isinstance(reply, Raw):
            content = reply if isinstance(reply, str) else json.dumps(reply)
            reply = Raw(200, json.dumps({"model": MODEL, "choices": [{"message": {"content": content}}]}))
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())
