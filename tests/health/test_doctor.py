"""`doctor` tells what is wrong around a store, and changes nothing."""

import json
import os
import re
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import metadata
from pathlib import Path

import pytest
from support import contents, lay_out

import memfold
from memfold.storage import hook_log


def problems(memory):
    return [(each.level, each.code) for each in memory.doctor().diagnostics if each.level != "info"]


def message(memory, code):
    (found,) = (each.message for each in memory.doctor().diagnostics if each.code == code)
    return found


def vault_in(folder):
    return lay_out(folder / "vault/agent", {"index.md": "# Index\n", "facts/tea.md": "Tea is at four.\n"})


def test_a_sound_store_is_described_and_nothing_is_made(cli, folder):
    before = contents(lay_out(folder, {"tea.md": "Tea is at four.\n"}))
    run = cli("doctor", "--store", folder)
    assert run.status == 0
    assert f"{folder} (plain), because it was named" in run.out
    assert run.out.endswith("no problems\n")
    assert contents(folder) == before
    assert not os.path.exists(os.environ["MEMFOLD_HOME"])


def test_the_catalog_is_judged_and_not_mended(memory_of, folder):
    memory = memory_of({"tea.md": "Tea is at four.\n"})
    assert "not built" in message(memory, "catalog")
    memory.list()
    assert "up to date, with 1 file" in message(memory, "catalog")
    lay_out(folder, {"cake.md": "Cake is at five.\n"})
    assert "1 file behind" in message(memory, "catalog")
    memory.close()
    (tables,) = Path(os.environ["MEMFOLD_HOME"]).rglob("tables.sqlite")
    tables.write_bytes(b"not a database" * 100)
    assert problems(memory) == problems(memory) == [("warning", "catalog-damaged")]
    memory.reindex()
    assert problems(memory) == []


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({}, "no-store"),
        ({"notes/.memfold.toml": "layout = ["}, "bad-config"),
        ({"notes/tea.md": "Tea.", "own/config/config.toml": "history_days = 'many'"}, "bad-config"),
    ],
)
def test_it_answers_where_other_commands_cannot(cli, tmp_path, files, code):
    place = lay_out(tmp_path / "place", files)
    run = cli("doctor", "--json", "--store", place / "notes", env={"MEMFOLD_HOME": str(place / "own")})
    assert (run.status, run.json["errors"]) == (1, 1)
    assert {code, "extras", "harness"} <= {each["code"] for each in run.json["diagnostics"]}


@pytest.mark.parametrize(("mode", "code"), [(0o555, "read-only"), (0o777, "open-permissions")])
def test_permissions(memory_of, folder, mode, code):
    memory = memory_of({"tea.md": "Tea.\n"})
    folder.chmod(mode)
    assert problems(memory) == [("warning", code)]


def test_an_interrupted_write_is_told_and_left(memory_of, folder):
    memory = memory_of({"tea.md": "Tea.\n", ".memfold-journal/0": "Half a note"})
    before = contents(folder)
    assert problems(memory) == [("warning", "interrupted-write")]
    assert contents(folder) == before


def test_an_installation_and_its_damage(memory_of, home):
    memory = memory_of({"tea.md": "Tea.\n"})
    memory.install("cursor")
    assert "cursor (user) is installed" in message(memory, "harness")
    (home / ".cursor/hooks.json").unlink()
    assert "memfold install cursor" in message(memory, "harness-partial")


def test_hook_failures_are_counted_while_recent(memory_of, stop_clock):
    memory, move_to = memory_of({"tea.md": "Tea.\n"}), stop_clock("2031-03-04T09:00:00")
    for cause in ("no store", "the disk is full"):
        hook_log.record("prompt", "codex", cause)
    assert re.search("codex prompt hook failed 2 times.*the disk is full", message(memory, "hook-failed"))
    move_to("2031-04-04T09:00:00")
    assert problems(memory) == []


@pytest.mark.parametrize(("layout", "count"), [("claude", "2 private notes"), ("plain", "1 private note")])
def test_private_notes_that_git_tracks(memory_of, folder, layout, count):
    memory = memory_of({"tea.md": "Tea.\n", "pay.md": "---\nvisibility: private\n---\nPay.\n"}, layout)
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    assert problems(memory) == []
    subprocess.run(["git", "add", "."], cwd=folder, check=True)
    assert count in message(memory, "private-in-git")
    lay_out(folder, {".memfold.toml": 'dismiss = ["private-in-git"]\n'})
    assert problems(memory) == []


@pytest.mark.parametrize("names", [("shop-api", "shop/api"), ("甲", "乙")])
def test_two_projects_in_one_claude_folder_once_both_are_known(home, tmp_path, monkeypatch, names):
    first, second = (lay_out(tmp_path.resolve() / name, {"README.md": ""}) for name in names)
    monkeypatch.chdir(first)
    lay_out(home, {".claude.json": json.dumps({"projects": {str(first): {}}})})
    with memfold.open() as memory:
        memory.remember("Tea is at four.")
        assert problems(memory) == []
        lay_out(Path(memory.where().path).parent, {"session.jsonl": json.dumps({"cwd": str(second)}) + "\n"})
        assert all(str(each) in message(memory, "shared-memory-folder") for each in (first, second))


EMPLOYERS, ANYONES = ("error", "employer-synced"), ("info", "synced-folder")


@pytest.mark.parametrize(
    ("place", "told"),
    [
        ("Library/CloudStorage/OneDrive-Acme", EMPLOYERS),
        ("OneDrive - Acme Ltd/Documents", EMPLOYERS),
        ("Library/CloudStorage/OneDrive-SharedLibraries-Acme", EMPLOYERS),
        ("Library/CloudStorage/GoogleDrive-kim@acme.example/My Drive", EMPLOYERS),
        ("Dropbox (Acme)", EMPLOYERS),
        ("Acme Dropbox", EMPLOYERS),
        ("Library/CloudStorage/OneDrive-Personal", ANYONES),
        ("Library/CloudStorage/GoogleDrive-kim@gmail.com/My Drive", ANYONES),
        ("Dropbox (Personal)", ANYONES),
        ("Box", ("warning", "synced-folder")),
        ("code/onedrive-client", None),
        ("sandbox", None),
    ],
)
def test_a_synced_folder_is_known_by_its_name(home, place, told):
    with memfold.open(vault_in(home / place)) as memory:
        found = [(each.level, each.code) for each in memory.doctor().diagnostics if "synced" in each.code]
    assert found == [told] * bool(told)


def test_a_service_is_believed_about_its_own_folders(home, monkeypatch):
    accounts = {"business": {"path": str(home / "work")}, "personal": {"path": str(home / "Kim Dropbox")}}
    lay_out(home, {".dropbox/info.json": json.dumps(accounts), "marked/.dropbox.cache/file": ""})
    monkeypatch.setenv("OneDriveCommercial", str(home / "office"))
    for name, is_employers in {"work": True, "office": True, "Kim Dropbox": False, "marked": False}.items():
        with memfold.open(vault_in(home / name)) as memory:
            assert problems(memory) == [EMPLOYERS] * is_employers


@pytest.mark.parametrize("setting", ["personal = true\n", "[options]\npersonal = true\n"])
def test_writes_are_refused_until_the_folder_is_declared_personal(home, setting):
    vault = vault_in(home / "OneDrive - Acme")
    (home / "link").symlink_to(vault)
    with memfold.open(home / "link") as memory:
        with pytest.raises(memfold.MemfoldError, match="personal = true") as refusal:
            memory.remember("Cake is at five.")
        assert refusal.value.code == "employer-synced"
        lay_out(vault, {".memfold.toml": setting})
        assert memory.remember("Cake is at five.").action == "created"
        assert problems(memory) == []


def test_another_layout_at_an_employers_only_draws_a_warning(home):
    with memfold.open(lay_out(home / "OneDrive - Acme/notes", {"tea.md": "Tea.\n"})) as memory:
        assert problems(memory) == [("warning", "employer-synced")]
        assert memory.remember("Cake is at five.").action == "created"


def test_every_extra_is_named(memory_of):
    extras = set(metadata("memfold").get_all("Provides-Extra")) - {"all", "bench", "dev", "fuzz"}
    [said] = [each.message for each in memory_of({}).doctor().diagnostics if each.code == "extras"]
    assert [extra for extra in extras if extra not in said] == []


def test_an_engine_that_is_down_is_an_error(cli, folder):
    lay_out(folder, {"tea.md": "Tea is at four.\n"})
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://potter:s3cret@127.0.0.1:{reserved.getsockname()[1]}"
        run = cli("doctor", "--store", folder, env={"MEMFOLD_INDEX_URL": url})
    assert run.status == 1
    assert "engine-unavailable: the search engine cannot be reached" in run.out
    assert "s3cret" not in run.out + run.err


@pytest.mark.parametrize(
    ("status", "body", "code", "words"),
    [
        (200, b'{"count": 7}', "engine", "has 7 documents"),
        (200, b"{}", "engine-unavailable", "does not answer as OpenSearch"),
        (401, b"{}", "engine-unavailable", "refused the credentials"),
        (503, b"{}", "engine-unavailable", "answered 503"),
    ],
)
def test_an_engine_is_only_asked_for_a_count(folder, status, body, code, words):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path.partition("?")[0].rpartition("/")[2])
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.do_POST()

    lay_out(folder, {"tea.md": "Tea is at four.\n"})
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with memfold.open(folder, index_url=f"http://127.0.0.1:{server.server_port}") as memory:
            assert words in message(memory, code)
            assert asked == ["_count"]
            memory.list()
            assert "up to date, with 1 file" in message(memory, "catalog")
        server.shutdown()
