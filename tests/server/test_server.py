"""`memfold serve`: the JSON API, MCP over HTTP, tokens and limits."""

import io
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from source_messages import command_line_in
from support import contents, lay_out

import memfold
from memfold.okf.exporter.public_copy import update_public_copy
from memfold.storage.homes import TABLES
from memfold.store.session import Session

SCOPES = ("public", "read", "write", "admin")
PRIVATE = ("zqid", "zqtitle", "zqbody", "zqtag", "zqtype", "zqreason")


@pytest.fixture
def mixed(folder):
    """A public note that links to a private one, and mentions it."""
    memfold.init(folder, layout="okf")
    with memfold.open(folder) as memory:
        options = {"name": "zqid1", "title": "zqtitle1", "tag": "zqtag", "type": "zqtype", "reason": "zqreason"}
        memory.remember("The kiln zqbody. See [it](/open.md).", **options)
        text = "The kiln is open.\n\nSee [zqtitle1](/zqid1.md).\n\n    cat zqid1.md\n\nCome by."
        memory.remember(text, name="open", title="Open day", visibility="public")
    return folder


def call_tool(client, name, arguments=None, method="tools/call"):
    params = {"name": name, "arguments": arguments} if name else {}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}
    return client.post(client.base_url.copy_with(path="/mcp"), json=message, headers=headers).json()["result"]


def test_notes_are_written_read_and_forgotten_with_paths_from_the_root(serve, folder):
    memfold.init(folder, layout="agent-vault")
    api = serve().client("write")
    made = api.post("/notes", json={"text": "Staging runs on port 8443.", "title": "Staging", "tag": ["a", "b"]}).json()
    assert (made["id"], made["changed"]) == ("facts/staging", ["facts/staging.md", "index.md", "log.md"])
    [hit] = api.get("/recall", params={"query": "port", "tag": ["a", "b"], "k": 3}).json()["hits"]
    assert hit["path"] == api.get("/notes").json()["notes"][0]["path"] == "facts/staging.md"
    hash = api.get("/notes/facts/staging").json()["hash"]
    assert api.patch("/notes/facts/staging", json={"append": "More.", "if_hash": hash}).status_code == 200
    stale = api.delete("/notes/facts/staging", params={"if_hash": hash})
    assert (stale.status_code, stale.json()["error"]["code"]) == (409, "stale-hash")
    assert api.request("DELETE", "/notes/facts/staging", json={"if_hash": hash}).status_code == 409
    assert api.request("DELETE", "/notes/facts/staging", json={"dry_run": True}).json()["dry_run"] is True
    assert api.delete("/notes/facts%2Fstaging").json()["action"] == "deleted"
    assert api.get("/notes/facts/staging").status_code == 404
    assert api.post("/undo").json()["action"] == "undone"


ARGUMENTS = {
    "id": "open",
    "first": "open",
    "second": "zqid1",
    "new": "moved",
    "query": "kiln",
    "text": "A fact.",
    "dry_run": True,
    "visibility": "private",
    "trigger": "failure",
}
LEAST = {
    "public": "recall show list notes pages context links related where graph stores",
    "read": "history lint review",
    "write": "remember edit move forget undo merge orb checkpoint weekly",
    "admin": "reindex export-okf import-okf migrate sql capture sync-docs users",
}


def may(scope, name, method="get"):
    name = "edit" if name == "notes" and method != "get" else name.replace("_", "-")
    return any(name in LEAST[each].split() for each in SCOPES[: SCOPES.index(scope) + 1])


def check_messages(result):
    """Check that each warning has a code, and that no message is worded for the command line."""
    assert len(result["warnings"]) == len(result["warning_codes"])
    problems = [*result.get("diagnostics", ()), result.get("error", {"message": ""})]
    assert command_line_in(" ".join([*result["warnings"], *(each["message"] for each in problems)])) == []


def test_every_route_and_tool_with_every_scope(serve, mixed):
    server, before = serve(), contents(mixed)
    clients = {scope: server.client(scope) for scope in SCOPES}
    routes = clients["public"].get("/openapi.json").json()["paths"]
    every_tool = {tool["name"]: tool for tool in call_tool(clients["admin"], None, method="tools/list")["tools"]}
    assert len(routes) > 20
    viewers_own = {"/api/v1/pages/{id}": {"get": {}}, "/api/v1/stores": {"get": {}}}
    assert routes.keys().isdisjoint(viewers_own)
    routes |= viewers_own
    assert len(every_tool) > 15
    anonymous, wrong = server.client(), server.client(token="memfold_wrong")
    for scope, client in clients.items():
        said = []
        for path, methods in routes.items():
            for method, about in methods.items():
                schema = about.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
                query = {each["name"] for each in about.get("parameters", ()) if each["in"] == "query"}
                request = {
                    "params": {name: ARGUMENTS[name] for name in query & ARGUMENTS.keys()},
                    "json": schema
                    and {name: ARGUMENTS[name] for name in schema["properties"].keys() & ARGUMENTS.keys()},
                }
                url = server.url + path.replace("{id}", "open")
                reply = client.request(method, url, **request)
                assert (reply.status_code != 403) == may(scope, path.split("/")[3], method), (scope, method, path)
                assert reply.status_code < 500, reply.text
                said.append(reply.text)
                if reply.headers["content-type"] == "application/json":
                    check_messages(reply.json())
                if scope == "public":
                    assert {each.request(method, url).status_code for each in (anonymous, wrong)} <= {401, 429}
        for name, tool in every_tool.items():
            arguments = {key: ARGUMENTS[key] for key in tool["inputSchema"]["properties"].keys() & ARGUMENTS.keys()}
            said.append(json.dumps(call_tool(client, name, arguments)))
            assert may(scope, name) or "unknown-tool" in said[-1], (scope, name)
        assert str(mixed.parent) not in "".join(said)
        assert any(word in "".join(said) for word in PRIVATE) == (scope != "public")
    assert contents(mixed) == before


def test_a_command_has_one_route_unless_its_query_can_be_long(serve, mixed):
    api = serve().client("admin")
    paths = api.get("/openapi.json").json()["paths"]
    twins = {path.removeprefix("/api/v1") for path, methods in paths.items() if len(methods) > 1}
    assert twins == {"/notes", "/notes/{id}", "/recall", "/sql", "/lint", "/users"}
    assert api.post("/recall", json={"query": "kiln " + "窑" * 9000}).json()["hits"]
    assert (api.post("/context").status_code, api.post("/remember").status_code) == (405, 404)
    assert api.post("/sql", json={"query": "SELECT 1", "csv": True}).json()["error"]["code"] == "unknown-argument"
    assert "standard input" not in json.dumps(paths)


def test_to_a_public_token_a_private_note_does_not_exist(serve, mixed):
    server = serve()
    api, writer = server.client("public"), server.client("write")

    def answers():
        paths = ("/notes", "/recall?query=kiln", "/context", "/links?id=open", "/notes/zqid1", "/notes/zqid2", "/graph")
        return [(reply.status_code, reply.text) for reply in map(api.get, paths)]

    first = answers()
    assert (first[4][0], first[4][1].replace("zqid1", "zqid2")) == first[5]
    assert json.loads(first[0][1])["total"] == 1
    assert (
        api.get("/notes/open").json()["body"].strip() == "The kiln is open.\n\nSee (private).\n\n(private)\n\nCome by."
    )
    writer.post("/notes", json={"text": "Another kiln, kiln, kiln.", "title": "zqtitle2"})
    assert answers() == first
    (mixed / "open.md").write_text((mixed / "open.md").read_text().replace("public", "private"))
    assert (api.get("/notes/open").status_code, api.get("/notes").json()["notes"]) == (404, [])


@pytest.mark.parametrize(
    "body",
    [
        "Come by.\n\nOur plan to\nbuy Zqfalcon Ceramics is ready.",
        *(f"Come by{' and by' * words}: plan to buy Zqfalcon Ceramics." for words in (16, 18)),
        "Come by.\n\n/home/zqann/a\n\n/home/zqbob/b",
    ],
)
def test_no_part_of_a_line_that_names_something_private_is_copied(memory_of, tmp_path, body):
    private, public = "---\ntitle: Plan to buy Zqfalcon Ceramics\n---\n", f"---\nvisibility: public\n---\n{body}\n"
    root = memory_of({"deal.md": private, "open.md": public}).where().path
    with closing(Session(root)) as session:
        update_public_copy(session.stores.main.view(), tmp_path / "copy")
    copy = contents(tmp_path / "copy")
    assert sorted(copy) == ["index.md", "open.md"]
    assert not re.search(rb"(?i)zq|plan to", b"".join(copy.values()))


def test_an_awkward_public_note_costs_no_other_its_place(serve, mixed):
    server = serve()
    api, writer = server.client("public"), server.client("write")
    for name, text in {"unclosed": "Fine.\n\n<!-- todo\n\nzqbody", "deep/names": "zqtitle1 is nice."}.items():
        writer.post("/notes", json={"text": text, "name": name, "title": f"On {name[-3:]}", "visibility": "public"})
    context = api.get("/context")
    assert sorted(context.json()["included"]) == ["deep/names", "open"]
    assert "zq" not in context.text + api.get("/notes/deep/names").text
    assert api.get("/notes/unclosed").status_code == 404
    assert re.search(r"unclosed.md:\d+ opens a comment", server.log.read_text())


def test_a_new_deny_pattern_holds_at_once_for_a_public_token(serve, mixed):
    api = serve().client("public")
    assert "Come by" in api.get("/notes/open").text
    lay_out(mixed, {"memory.yaml": "redaction: {deny_patterns: [Come by]}\n"})
    body = api.get("/notes/open").json()["body"]
    assert ("The kiln is open" in body, "Come by" in body) == (True, False)


@pytest.mark.models
@pytest.mark.parametrize("is_on", [True, False])
def test_a_public_token_searches_by_meaning_only_if_the_store_may_be(model, serve, mixed, is_on):
    lay_out(mixed, {".memfold.toml": "" if is_on else "semantic = false\n"})
    assert serve().client("public").get("/recall", params={"query": "is the pottery oven open"}).json()["hits"]
    assert any(Path(os.environ["MEMFOLD_HOME"]).rglob("*-vectors-*")) == is_on


def test_the_public_copy_is_no_store_of_the_users_and_keeps_no_purged_note(serve, mixed):
    server = serve()
    api = server.client("public")
    assert api.get("/notes/open").status_code == 200
    with memfold.open(mixed) as memory:
        assert [store.path for store in memory.stores().stores] == [str(mixed)]
    assert server.client("admin").delete("/notes/open", params={"purge": True}).status_code == 200
    assert os.listdir(os.environ["TMPDIR"]) == []
    assert api.get("/notes").json()["notes"] == []


def test_nothing_outside_the_store_is_in_reach(serve, mixed, tmp_path):
    lay_out(tmp_path, {"other/a.md": "Elsewhere.\n"})
    server = serve()
    api, before = server.client("admin"), contents(mixed)
    outside = (str(mixed / "open.md"), "../notes/open", "~/a", "a/../../x", f"[[../{mixed.name}/open]]")
    refused = [
        *(api.get(f"/notes/{quote(id, safe='')}") for id in outside),
        api.get("/recall", params={"query": "a", "all": True}),
        api.get("/notes", params={"store": tmp_path / "other"}),
        api.get("/review", params={"against": tmp_path}),
        api.get("/review", params={"check_urls": True}),
        api.get("/lint", params={"fix": True}),
        api.get("/context", params={"issue": "A-1", "source_file": "x"}),
        api.post("/migrate", json={"to": "plain", "output": "x"}),
        api.post("/reindex", json={"duckdb": "x"}),
        server.client("write").delete("/notes/open", params={"purge": True}),
        server.client("read").post("/lint", json={"fix": True}),
    ]
    assert [reply.status_code for reply in refused] == [400] * 13 + [403] * 2
    assert contents(mixed) == before


def test_only_an_admin_undoes_a_write_in_the_repository(serve, folder, tmp_path):
    issues = "issues: [{identifier: KILN-1, title: Vents, state: Done, labels: ['area:vents']}]\n"
    lay_out(tmp_path, {"issues.yaml": issues})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    memfold.init(folder, layout="okf")
    with memfold.open(folder) as memory:
        memory.capture("KILN-1", source_file=tmp_path / "issues.yaml")
        doc = Path(memory.sync_docs().docs[0].path)
    server = serve()
    assert (server.client("write").post("/undo").status_code, doc.exists()) == (403, True)
    assert (server.client("admin").post("/undo").status_code, doc.exists()) == (200, False)


def test_a_path_in_a_notes_text_is_kept_in_a_quotation(serve, folder):
    lay_out(folder, {"logs.md": "---\ndate: 2031-03-04\n---\nLogs moved to /var/log/shop on port 8443.\n"})
    lay_out(folder, {"copy.md": "---\ndate: 2031-03-05\n---\nLogs moved to /var/log/shop on port 9443.\n"})
    [finding] = serve().client("read").get("/review", params={"code": "contradiction"}).json()["diagnostics"]
    assert ("/var/log/shop" in finding["message"], str(folder) in json.dumps(finding)) == (True, False)


def test_a_damaged_catalog_is_rebuilt_for_a_public_token(serve, mixed):
    api = serve().client("public")
    [tables] = Path(os.environ["MEMFOLD_HOME"]).rglob(TABLES)
    with closing(sqlite3.connect(tables)) as db:
        db.execute("DROP TABLE notes")
    assert api.get("/notes/open").status_code == 200


def test_a_bundle_goes_out_and_comes_in_as_a_zip(serve, mixed):
    api = serve().client("admin")
    bundle = api.get("/export-okf", params={"visibility": "private"}).content
    assert "zqid1.md" in zipfile.ZipFile(io.BytesIO(bundle)).namelist()
    assert "copy/open.md" in api.post("/import-okf", params={"into": "copy"}, content=bundle).json()["changed"]
    assert api.post("/import-okf", content=b"not a zip").status_code == 409


@pytest.mark.slow
def test_the_sdks_client_works_over_http(serve, mixed):
    server = serve()

    async def session(token):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            await client.call_tool("remember", {"text": "A pyrometer is in the drawer."})
            return (await client.call_tool("recall", {"query": "pyrometer"})).structured_content["hits"]

    assert [hit["path"] for hit in anyio.run(session, server.token("write"))] == ["a-pyrometer-is-in-the-drawer.md"]


class TestTokens:
    @pytest.mark.slow
    def test_one_is_stored_hashed_and_revoked_at_once(self, serve, mixed, cli):
        server = serve()
        made = cli.json("token", "create", "--scope", "read", "--name", "ci", "--store", mixed)
        api = server.client(token=made["token"])
        assert api.get("/recall", params={"query": "zqbody"}).status_code == 200
        listed = cli("token", "list", "--store", mixed).out
        kept = b"".join(contents(Path(os.environ["MEMFOLD_HOME"])).values())
        assert (made["id"] in listed, made["token"] in listed, made["token"].encode() in kept) == (True, False, False)
        assert cli("token", "revoke", made["id"], "--store", mixed).status == 0
        assert api.get("/notes").status_code == 401
        log = server.log.read_text()
        assert (f"token={made['id']}" in log, made["token"] in log, "zqbody" in log) == (True, False, False)

    def test_an_expired_one_and_another_stores_are_refused(self, serve, mixed, tmp_path, stop_clock):
        server = serve()
        memfold.init(tmp_path / "other", layout="plain")
        foreign = memfold.open(tmp_path / "other").token_create(scope="admin").token
        stop_clock("2021-03-04T00:00:00")
        tokens = (server.token("read", expires="90d"), foreign, server.token("read", expires="2999-01-01"))
        assert [server.client(token=token).get("/notes").status_code for token in tokens] == [401, 401, 200]

    @pytest.mark.parametrize("options", [{}, {"scope": "root"}, {"scope": "read", "expires": "2021-01-01"}])
    def test_a_bad_request_makes_none(self, memory_of, options):
        with pytest.raises(memfold.UsageError):
            memory_of({}).token_create(**options)


@pytest.mark.slow
def test_limits_and_other_sites(serve, mixed):
    server = serve("serve", "--rate", "5")
    api = server.client("write")
    assert server.client().get(f"{server.url}/healthz").json()["status"] == "ok"
    assert api.post("/notes", content=b" " * (10 * 1024 * 1024 + 1)).status_code == 413
    assert [api.post("/notes", content=body).status_code for body in (b"[]", b"{", b'{"text": "\\ud800"}')] == [400] * 3
    assert api.patch("/notes/open", content='{"set": {"a": %s}}' % ("[" * 400 + "]" * 400)).status_code == 400
    for headers in ({"Host": "other.example"}, {"Origin": "https://other.example"}, {"Origin": "null"}):
        assert api.get("/notes", headers=headers).status_code == 403
    assert "default-src 'none'" in api.get(f"{server.url}/").headers["content-security-policy"]
    assert any(api.get("/nowhere").status_code == 429 for _ in range(500))
    assert server.client("read").get("/notes").status_code == 200


@pytest.mark.slow
def test_a_crowd_loses_no_write_and_shutting_down_is_clean(serve, mixed):
    server = serve()
    api = server.client("write")
    server.client("public").get("/notes")
    with ThreadPoolExecutor(8) as crowd:
        made = set(crowd.map(lambda n: api.post("/notes", json={"text": f"Shelf s{n}."}).json()["id"], range(16)))
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(60) == 0
    assert (len(made), os.listdir(os.environ["TMPDIR"])) == (16, [])
    assert all((mixed / f"{id}.md").exists() for id in made)


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(serve, mixed, cli):
    run = cli("serve", "--store", mixed, "--port", serve().url.rpartition(":")[2])
    assert (run.status, "Choose another --port" in run.err) == (1, True)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(serve, mixed, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    server = serve()
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/v1/openapi.json"]
    command += ["--header", f"Authorization: Bearer {server.token('admin')}", "--checks", "not_a_server_error"]
    command += ["--phases", "fuzzing", "--max-examples", "8", "--seed", "1", "--suppress-health-check", "all"]
    # No tracker, git history or model hub is to be asked.
    command += ["--exclude-path-regex", "capture|sync-docs"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-3000:]
