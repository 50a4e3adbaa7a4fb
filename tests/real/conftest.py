"""The assistants' real programs, each with a scratch home, no telemetry, and a model on loopback.

`make programs` installs mem0, the MCP memory server and Hermes, and `make test-openclaw` OpenClaw. Without one its
tests skip, unless UDM_TEST_REQUIRE names "programs" or "openclaw": then they fail.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.back.conftest import opened  # noqa: F401
from tests.loopback import LoopbackServer, QuietHandler
from tests.postgres import unavailable

PROGRAMS = Path(os.environ.get("UDM_PROGRAMS") or Path(sys.prefix, "programs"))


def installed(path):
    if not (PROGRAMS / path).exists():
        unavailable("programs", f"{PROGRAMS / path} is not there; run: make programs")
    return PROGRAMS / path


class _Model(QuietHandler):
    def respond(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.server.is_down:
            self.send_error(400)
        elif self.path.endswith("/embeddings"):
            vectors = [{"index": at, "embedding": [len(text), 1.0]} for at, text in enumerate(request["input"])]
            self._send("application/json", json.dumps({"data": vectors}))
        else:
            self._chat(self.server.tool_calls.pop(0) if self.server.tool_calls else None)

    def _chat(self, tool_call):
        delta = {"role": "assistant", "content": "Noted."}
        if tool_call:
            function = {"name": tool_call[0], "arguments": json.dumps(tool_call[1])}
            call = {"index": 0, "id": f"call{len(self.server.requests)}", "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
        choices = [{"delta": delta}, {"delta": {}, "finish_reason": "tool_calls" if tool_call else "stop"}]
        chunks = [json.dumps({"id": "mock", "choices": [{"index": 0} | choice]}) for choice in choices]
        self._send("text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in (*chunks, "[DONE]")))

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())


@pytest.fixture
def model():
    """It embeds, and in a chat makes each of its `tool_calls` in turn. `requests` is what it was sent."""
    with LoopbackServer(_Model) as server:
        server.requests, server.tool_calls, server.is_down = [], [], False
        yield server


class OpenClaw:
    def __init__(self, installation, home, model):
        self.state, self.workspace, self.model = home / ".openclaw", home / ".openclaw/workspace", model
        self._command = [installation / "node/bin/node", installation / "node_modules/openclaw/openclaw.mjs"]
        switches = ("OPENCLAW_OFFLINE", "OPENCLAW_NO_AUTO_UPDATE", "DO_NOT_TRACK")
        self.environment = dict.fromkeys(switches, "1") | {
            "HOME": str(home),
            "OPENCLAW_STATE_DIR": str(self.state),
            "PATH": f"{installation / 'node/bin'}:{os.defpath}",
        }
        mock = {"baseUrl": f"{model.url}/v1", "apiKey": "unused", "api": "openai-completions"}
        # Written to openclaw.json before each run.
        self.settings = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "models": {
                "mode": "replace",
                "catalogRefresh": {"enabled": False},
                "providers": {"mock": mock | {"models": [{"id": "mock", "name": "Mock", "contextWindow": 200_000}]}},
            },
            "agents": {"defaults": {"model": {"primary": "mock/mock"}, "workspace": str(self.workspace)}},
            "memory": {"search": {"provider": "none"}},
        }

    def run(self, *args):
        self.state.mkdir(exist_ok=True)
        (self.state / "openclaw.json").write_text(json.dumps(self.settings))
        done = subprocess.run(
            [*self._command, *args], env=self.environment, cwd=self.state, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def say(self, message, *tool_calls):
        """One turn, in which the model makes these calls, each a tool's name and its arguments.

        Returns the messages that the model saw last.
        """
        self.model.tool_calls += tool_calls
        self.run("agent", "--local", "--agent", "main", "--message", message)
        return self.model.requests[-1]["messages"]


@pytest.fixture
def openclaw(model):
    if not (installation := os.environ.get("UDM_OPENCLAW")):
        unavailable("openclaw", "OpenClaw's tests are slow, and have a target of their own: make test-openclaw")
    return OpenClaw(Path(installation).resolve(), Path.home(), model)
