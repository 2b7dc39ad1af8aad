"""Stand-ins for Linear and GitHub on loopback, which page, throttle and fail as the real ones document."""

import json
import os
import re
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

LINEAR_TOKEN = "fictional-linear-token"
GITHUB_TOKEN = "fictional-github-token"
REPOSITORY = "example/lantern"


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict
    body: object


class Answer(NamedTuple):
    """`body` is JSON, bytes, or a function that is given the connection to write to."""

    status: int = 200
    body: object = b""
    headers: dict = {}  # noqa: RUF012


class Server:
    """Answers from `script` first, where None means as usual, and then from `at`, by the end of the path."""

    page_size = 100

    def __init__(self):
        self.requests, self.script, self.at = [], [], {}
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Request(url.path, dict(parse_qsl(url.query)), headers, json.loads(sent or "null"))
                fake.requests.append(request)
                fixed = [answer for end, answer in fake.at.items() if url.path.endswith(end)]
                status, body, headers = (fake.script and fake.script.pop(0)) or (fixed or [fake.answer(request)])[0]
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    if callable(body):
                        body(self.wfile)
                    else:
                        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            do_POST = do_GET  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        return Answer(404, {"message": "Not Found"})


class Field(NamedTuple):
    name: str
    arguments: dict
    fields: list


def selection(query):
    """The fields that a GraphQL query selects. Arguments are kept as written."""
    stack = [[]]
    for name, arguments, brace in re.findall(r"(\w+)(?:\(([^)]*)\))?|([{}])", query[query.index("{") + 1 :]):
        if name:
            stack[-1].append(Field(name, dict(re.findall(r"(\w+): ([$\w]+)", arguments)), []))
        elif brace == "{":
            stack.append(stack[-1][-1].fields)
        elif len(stack) > 1:
            stack.pop()
    return stack[0]


def linear_error(code, message, status=400, **headers):
    return Answer(status, {"errors": [{"message": message, "extensions": {"code": code}}]}, headers)


class Linear(Server):
    """Runs each query against its issues, so an answer holds what was asked for and no more."""

    def __init__(self):
        super().__init__()
        self.issues = []

    def add(self, key, **fields):
        issue = {
            "id": f"uuid-{len(self.issues)}",
            "identifier": key,
            "title": f"Title of {key}",
            "url": f"https://linear.example/issue/{key}",
            "state": {"name": "Done"},
            "updatedAt": "2026-03-02T10:00:00.000Z",
            "completedAt": "2026-03-01T10:00:00.000Z",
            **{name: [] for name in ("labels", "children", "inverseRelations", "comments", "attachments")},
            **fields,
        }
        self.issues.append(issue)
        return issue

    def throttle(self, seconds, limit="Requests", remaining=0):
        headers = {"X-RateLimit-Requests-Remaining": 900, "X-RateLimit-Requests-Reset": int(time.time() + 3000) * 1000}
        headers[f"X-RateLimit-{limit}-Remaining"] = remaining
        headers[f"X-RateLimit-{limit}-Reset"] = int((time.time() + seconds) * 1000)
        self.script.append(linear_error("RATELIMITED", "Rate limit exceeded", **headers))

    def answer(self, request):
        if request.headers.get("authorization") != LINEAR_TOKEN:
            return linear_error("AUTHENTICATION_ERROR", "Authentication required, not authenticated", 401)
        variables = request.body["variables"]
        if "id" in variables:
            for issue in self.issues:
                if variables["id"] in (issue["id"], issue["identifier"], *issue.get("previousIdentifiers", [])):
                    root = {"issue": issue}
                    break
            else:
                return linear_error("INPUT_ERROR", "Entity not found: Issue", 200)
        else:
            since = variables["filter"]["completedAt"]["gte"][:19]
            team = variables["filter"].get("team", {}).get("key", {}).get("eq", "")
            done = [issue for issue in self.issues if (issue["completedAt"] or "") >= since]
            root = {"issues": [issue for issue in done if issue["identifier"].startswith(team)]}
        return Answer(200, {"data": self._select(root, selection(request.body["query"]), variables)})

    def _select(self, value, fields, variables):
        if isinstance(value, list):
            return [self._select(item, fields, variables) for item in value]
        if not fields or value is None:
            return value
        return {
            field.name: self._select(self._paged(value.get(field.name), field, variables), field.fields, variables)
            for field in fields
        }

    def _paged(self, rows, field, variables):
        if "pageInfo" not in (inner.name for inner in field.fields):
            return rows
        rows = [row for row in rows if field.arguments.get("includeArchived") == "true" or not row.get("archivedAt")]
        start = int(variables.get("after") or 0) if "after" in field.arguments else 0
        end = start + min(int(field.arguments.get("first", 50)), self.page_size)
        return {"nodes": rows[start:end], "pageInfo": {"hasNextPage": end < len(rows), "endCursor": str(end)}}


class GitHub(Server):
    def __init__(self):
        super().__init__()
        # What each path gives. A pair is a list that comes wrapped in an object, under that name.
        self.paths = {}
        self._pulls = []

    def add_issue(self, number, repository=REPOSITORY, **fields):
        parts = {part: fields.pop(part, []) for part in ("comments", "timeline", "sub_issues")}
        parts["dependencies/blocked_by"] = fields.pop("blocked_by", [])
        issue = {
            "id": 9000 + number,
            "number": number,
            "title": f"Issue {number}",
            "body": None,
            "html_url": f"https://github.com/{repository}/issues/{number}",
            "state": "closed",
            "state_reason": "completed",
            "milestone": None,
            "labels": [],
            "updated_at": "2026-03-09T10:00:00Z",
            "closed_at": "2026-03-01T10:00:00Z",
            "sub_issues_summary": {"total": len(parts["sub_issues"])},
            "issue_dependencies_summary": {"total_blocked_by": len(parts["dependencies/blocked_by"])},
            **fields,
        }
        path = f"/repos/{repository}/issues"
        self.paths |= {f"{path}/{number}": issue} | {f"{path}/{number}/{part}": rows for part, rows in parts.items()}
        self.paths.setdefault(path, []).append(issue)
        return issue

    def add_pull(self, number, repository=REPOSITORY, *, files=(), commits=(), checks=(), statuses=(), **fields):
        root, head = f"/repos/{repository}", f"{number:040x}"
        self.paths |= {
            f"{root}/pulls/{number}/files": [{"filename": name, "status": "modified"} for name in files],
            f"{root}/pulls/{number}/commits": [
                {"sha": sha, "commit": {"message": message, "author": None}} for sha, message in commits
            ],
            f"{root}/pulls/{number}/reviews": fields.pop("reviews", []),
            f"{root}/pulls/{number}/comments": fields.pop("on_the_diff", []),
            f"{root}/issues/{number}/comments": fields.pop("conversation", []),
            f"{root}/commits/{head}/check-runs": ("check_runs", list(checks)),
            f"{root}/commits/{head}/status": ("statuses", list(statuses)),
        }
        pull = self.paths[f"{root}/pulls/{number}"] = {
            "number": number,
            "title": f"Pull request {number}",
            "body": None,
            "html_url": f"https://github.com/{repository}/pull/{number}",
            "head": {"ref": f"branch-{number}", "sha": head},
            "merged_at": "2026-03-01T09:00:00Z",
            "merge_commit_sha": f"{number:a>40}",
            "changed_files": len(files),
            "commits": len(commits),
            **fields,
        }
        self._pulls.append(pull)
        return pull

    def answer(self, request):
        if request.headers.get("authorization") != f"Bearer {GITHUB_TOKEN}":
            return Answer(401, {"message": "Bad credentials"})
        if "user-agent" not in request.headers or request.headers.get("x-github-api-version") != "2022-11-28":
            return Answer(400, {"message": "A header is missing"})
        found = self._search(request.query["q"]) if request.path == "/search/issues" else self.paths.get(request.path)
        if found is None:
            return super().answer(request)
        if isinstance(found, dict):
            return Answer(200, found)
        wrapper, rows = found if isinstance(found, tuple) else (None, found)
        if request.path.endswith("/issues") and not wrapper:
            state, since = request.query.get("state", "open"), request.query.get("since", "")
            rows = [row for row in rows if row["state"] == state and row["updated_at"] >= since]
        size, page = min(int(request.query.get("per_page", 30)), self.page_size), int(request.query.get("page", 1))
        link = f'<{self.url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        shown = rows[(page - 1) * size : page * size]
        return Answer(200, {wrapper: shown} if wrapper else shown, {"Link": link} if page * size < len(rows) else {})

    def _search(self, query):
        """Looser than a whole key, as the real search is."""
        phrase, repository = re.fullmatch(r'"(.+)" repo:(\S+) is:pr .*', query).groups()
        pulls = [pull for pull in self._pulls if f"/{repository}/" in pull["html_url"]]
        return "items", [pull for pull in pulls if phrase.lower() in f"{pull['title']} {pull['body']}".lower()]


@contextmanager
def serving(monkeypatch, programs):
    """Both services, with their tokens set. `programs` becomes the front of PATH, with a `gh` that is logged out."""
    programs.mkdir()
    program(programs / "gh", "exit 1")
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    for name in ("GITHUB_TOKEN", "GH_HOST"):
        monkeypatch.delenv(name, raising=False)
    with Linear() as linear, GitHub() as github:
        monkeypatch.setenv("MEMFOLD_LINEAR_URL", f"{linear.url}/graphql")
        monkeypatch.setenv("MEMFOLD_GITHUB_URL", github.url)
        monkeypatch.setenv("LINEAR_API_KEY", LINEAR_TOKEN)
        monkeypatch.setenv("GH_TOKEN", GITHUB_TOKEN)
        yield linear, github


def program(file, script):
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


class Checkout:
    """A real git repository."""

    def __init__(self, folder, origin=None):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.git("init", "-q", "-b", "main")
        if origin:
            self.git("remote", "add", "origin", origin)

    def git(self, *words, day="2026-03-01"):
        values = {"NAME": "Test Author", "EMAIL": "author@example.com", "DATE": f"{day}T12:00:00Z"}
        env = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in values.items()}
        done = subprocess.run(["git", *words], cwd=self.folder, env=os.environ | env, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, message, *files, day="2026-03-01"):
        for name in files:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(message)
            self.git("add", name)
        self.git("commit", "-q", "--allow-empty", "-m", message, day=day)
        return self.git("rev-parse", "HEAD")
