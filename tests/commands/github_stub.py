"""GitHub's issues interface on loopback, with the quirks that matter: paging, pull requests, limits and labels."""

import json
from urllib.parse import parse_qs, urlsplit

from tests.loopback import LoopbackServer, QuietHandler

REPO = "noor/memory"
_PAGE = 3


class GitHubStub(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.private = self.can_push = True
        self.issues, self.labels, self.writes = [], [], []
        # Each (status, headers, message) answers one write in place of carrying it out.
        self.refusals = []
        self.next_page_host = self.url

    def add_issue(self, **fields):
        number = len(self.issues) + 1
        usual = {"state": "open", "labels": [], "author_association": "OWNER", "user": {"login": "noor"}}
        self.issues.append({"number": number, "html_url": f"{self.url}/{number}"} | usual | fields)
        return self.issues[-1]

    def about(self, rule):
        (issue,) = (each for each in self.issues if each["title"].startswith(f"UDM {rule} "))
        return issue


class _Handler(QuietHandler):
    def reply(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        stub, url = self.server, urlsplit(self.path)
        query = {name: value for name, (value,) in parse_qs(url.query).items()}
        if self.headers["Authorization"] != "Bearer test-token":
            return self.reply(401, {"message": "Bad credentials"})
        single = {f"/repos/{REPO}": {"private": stub.private}, "/user": {"login": "noor"}}
        issues = [each for each in reversed(stub.issues) if query.get("state", "open") in ("all", each["state"])]
        lists = {f"/repos/{REPO}/issues": issues, f"/repos/{REPO}/labels": stub.labels}
        if url.path not in lists:
            return (
                self.reply(200, single[url.path]) if url.path in single else self.reply(404, {"message": "Not Found"})
            )
        page = int(query.get("page", 1))
        link = f'<{stub.next_page_host}{url.path}?state={query.get("state", "open")}&page={page + 1}>; rel="next"'
        items = lists[url.path][(page - 1) * _PAGE :]
        return self.reply(200, items[:_PAGE], {"Link": link} if len(items) > _PAGE else None)

    def do_POST(self):
        stub, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if stub.refusals:
            status, headers, message = stub.refusals.pop(0)
            return self.reply(status, {"message": message}, headers)
        stub.writes.append((self.command, self.path))
        if self.path.endswith("/labels"):
            if not stub.can_push or len(body["name"]) > 50:
                return self.reply(422 if stub.can_push else 403, {"message": "Refused"})
            stub.labels.append(body)
            return self.reply(201, body)
        if len(body.get("title", "")) > 256 or len(body.get("body", "")) > 65_536:
            return self.reply(422, {"message": "Validation Failed"})
        if "labels" in body:
            body["labels"] = [{"name": name} for name in body["labels"] if stub.can_push]
        if self.command == "POST":
            return self.reply(201, stub.add_issue(**body))
        issue = stub.issues[int(self.path.rpartition("/")[2]) - 1]
        issue.update(body)
        return self.reply(200, issue)

    def do_PATCH(self):
        return self.do_POST()
