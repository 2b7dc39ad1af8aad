"""A server reaches no further than it was started for, whatever arguments it is sent."""

import json

import pytest
from mcp_clients import over_http, tools_of
from servers import serving
from support import contents, lay_out

import memfold

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


@pytest.fixture
def other(tmp_path, folder, cli):
    """A registered store beside the served one."""
    for root, text in ((folder, "The kiln is ours.\n"), (tmp_path / "other", "The kiln is zqforeign. [[zqgone]]\n")):
        lay_out(root, {"kiln.md": text, ".memfold.toml": ""})
        cli.json("stores", "--add", root)
    return tmp_path / "other"


@pytest.mark.parametrize("all_tools", [False, True])
@pytest.mark.parametrize("way", ["--store", "MEMFOLD_STORE", "--read-only"])
def test_a_named_or_read_only_store_is_the_only_one(folder, other, monkeypatch, way, all_tools):
    monkeypatch.chdir(folder)
    if way == "MEMFOLD_STORE":
        monkeypatch.setenv(way, str(folder))
    with tools_of(folder if way == "--store" else None, read_only=way == "--read-only", all_tools=all_tools) as call:
        answers = [
            *(call("recall", query="kiln", all=value) for value in (True, "true")),
            *(call(tool, all=True) for tool in ("review", "lint")),
            call("review", against=str(other)),
            call("context", issue="A-1", source_file=str(other / "kiln.md")),
            call("import_okf", path=str(other)),
        ]
        assert all("error" in each for each in answers)
        assert "zq" not in json.dumps(answers)
        assert len(call("recall", query="kiln", all=False)["hits"]) == 1


def test_a_server_that_found_its_own_store_still_searches_all(folder, other, monkeypatch):
    monkeypatch.chdir(folder)
    with tools_of(None) as call:
        assert len(call("recall", query="kiln", all=True)["hits"]) == 2


def test_a_read_only_server_reads_its_scopes_and_no_other_store(cli, other):
    cli.json("remember", "The kiln fires at cone six.", "--title", "Own kiln")
    with tools_of(None, read_only=True) as call:
        assert [hit["id"] for hit in call("recall", query="kiln")["hits"]] == ["own-kiln"]
        assert call("recall", query="kiln", all=True)["error"]["code"] == "forbidden"


def test_everyday_tools_refuse_what_reaches_further_and_take_what_is_harmless(folder, tmp_path):
    memfold.init(folder, layout="memorb")
    lay_out(tmp_path, {"card.txt": "Ann, potter.\n"})
    with tools_of(folder) as call:
        id = call("remember", text="The kiln is hot.", description="Heat", source="Ann", allow_secret=False)["id"]
        before = contents(folder)
        refused = [
            call("forget", id=id, purge=True),
            call("forget", id=id, purge="true", dry_run=True),
            call("remember", text=f"Use {TOKEN}.", allow_secret=True),
            call("edit", id=id, append=TOKEN, allow_secret=True),
            call("orb", verb="glossary", term="key", definition=TOKEN, allow_secret=True),
            call("orb", verb="entity", name="Ann", kind="person", card=str(tmp_path / "card.txt")),
            call("review", check_urls=True),
            call("review", against=str(tmp_path)),
            call("context", issue="A-1", tracker="git"),
            call("recall", query="kiln", semantic=True),
            call("recall", query="kiln", rerank=True),
        ]
        assert [each["error"]["code"] for each in refused] == ["forbidden"] * len(refused)
        assert contents(folder) == before
        assert call("recall", query="kiln", explain=True, archived=True, semantic=False)["hits"][0]["explanation"]
        assert call("forget", id=id, purge=False, dry_run=True)["diff"]
        assert call("orb", verb="attach", id=id, file=str(tmp_path / "card.txt"))["action"] == "attached"


def test_with_all_tools_a_secret_is_saved_and_purged(folder):
    with tools_of(folder, all_tools=True) as call:
        id = call("remember", text=f"Use {TOKEN}.", title="Deploy", allow_secret=True)["id"]
        assert call("forget", id=id, purge=True)["action"] == "purged"


def test_over_http_only_an_admin_has_all_tools(folder, other, server_command, tmp_path):
    with serving(server_command, folder, tmp_path / "log", "serve") as server:
        writer, admin = server.client("write"), server.client("admin")
        secret = {"text": f"Use {TOKEN}.", "title": "Deploy", "allow_secret": True}
        refused = [
            over_http(writer, "remember", **secret),
            over_http(writer, "forget", id="kiln", purge=True),
            over_http(admin, "recall", query="kiln", all=True),
        ]
        assert [each["error"]["code"] for each in refused] == ["forbidden"] * 3
        id = over_http(admin, "remember", **secret)["id"]
        assert over_http(writer, "show", id=id)["body"].strip() == "Use [redacted GitHub token]."
        assert "purge" not in " ".join(over_http(writer, "forget", id=id)["warnings"])
