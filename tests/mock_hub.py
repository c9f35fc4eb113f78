"""As much of the Hub's HTTP interface as a push and a load need, on loopback."""

import hashlib
import json
from base64 import b64decode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

TOKEN = "hf_notARealToken"


@dataclass
class Repository:
    private: bool
    files: dict = field(default_factory=dict)
    commits: int = 0

    @property
    def sha(self):
        return f"{self.commits:040x}"


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.requests, self.refuses_commits = {}, [], False


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        hub, path = self.server, urlsplit(self.path).path.strip("/").split("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(self.path)
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.send(401, {"error": "Invalid credentials"})
        match path:
            case ["api", "validate-yaml"]:
                self.send(200, {})
            case ["api", "repos", "create"]:
                asked = json.loads(body)
                name = f"{asked['organization'] or 'me'}/{asked['name']}"
                status = 409 if name in hub.repositories else 200
                hub.repositories.setdefault(name, Repository(asked.get("visibility") == "private"))
                self.send(status, {"url": f"{hub.url}/{name}"})
            case ["api", "models", owner, name, *action] | [owner, name, *action] if (
                f"{owner}/{name}" in hub.repositories
            ):
                self.respond_for(f"{owner}/{name}", action, body)
            case _:
                self.send(404, {}, {"X-Error-Code": "RepoNotFound"})

    do_GET = do_HEAD = do_POST = respond

    def respond_for(self, name, action, body):
        repository = self.server.repositories[name]
        match action:
            case [] | ["revision", _]:
                siblings = [{"rfilename": file} for file in repository.files]
                self.send(200, {"id": name, "private": repository.private, "sha": repository.sha, "siblings": siblings})
            case ["branch", _]:
                self.send(200, {})
            case ["preupload", _]:
                files = json.loads(body)["files"]
                self.send(200, {"files": [file | {"uploadMode": "regular", "shouldIgnore": False} for file in files]})
            case ["commit", _] if self.server.refuses_commits:
                self.send(403, {"error": "Storage is full"})
            case ["commit", _]:
                files = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
                repository.files |= {file["path"]: b64decode(file["content"]) for file in files}
                repository.commits += 1
                url = f"{self.server.url}/{name}/commit/{repository.sha}"
                self.send(200, {"commitUrl": url, "commitOid": repository.sha})
            case ["tree", _]:
                self.send(200, [{"type": "file", "path": file, "size": 1, "oid": "0"} for file in repository.files])
            case ["resolve", _, file] if file in repository.files:
                content = repository.files[file]
                self.send(200, content, {"ETag": hashlib.sha1(content).hexdigest(), "X-Repo-Commit": repository.sha})
            case _:
                self.send(404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repository.sha})

    def send(self, status, content, headers=None):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_): ...
