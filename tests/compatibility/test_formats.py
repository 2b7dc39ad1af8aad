"""What users stored with a release opens, whole, in every later one. The samples are never changed."""

import hmac
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from hashlib import blake2b
from pathlib import Path

import pytest
from compatibility import samples
from compatibility.samples import FORMATS, key_of
from conversation_logs import write_log
from servers import serving
from support import contents, ids, lay_out, needs_git, refused, said
from sync.machines import Machine, Remote, actions
from viewing import viewing

import memfold
from memfold.server.viewer.offers import offers
from memfold.store.session import Call, Session

has_posix_paths = pytest.mark.skipif(sys.platform == "win32", reason="the sample has POSIX paths")


@pytest.fixture
def own():
    return Path(os.environ["MEMFOLD_HOME"])


def load_history(sample, folder, own):
    shutil.copytree(FORMATS / sample / "store", folder, dirs_exist_ok=True)
    lay_out(own, {"config/config.toml": "history_days = 36500\n", f"state/history/{key_of(folder)}.sqlite": b""})
    with closing(sqlite3.connect(own / f"state/history/{key_of(folder)}.sqlite")) as db:
        db.executescript((FORMATS / sample / "history.sql").read_text())


def test_history_1(folder, own):
    load_history("history-1", folder, own)
    with memfold.open(folder) as memory:
        assert [each.operation for each in memory.history().changes] == ["move", "edit", "remember", "init"]
        assert memory.show("kiln-day").id == "firing"
        memory.undo()
        memory.undo()
        assert memory.show("kiln-day").body.strip() == "The kiln fires on Fridays."


def test_history_2(folder, own):
    """The store had `clay.md` before `init`, which format 2 records so that `init` can be undone."""
    load_history("history-2", folder, own)
    with memfold.open(folder, layout="claude") as memory:
        assert [each.operation for each in memory.history().changes] == ["undo", "forget", "purge", "remember", "init"]
        assert memory.undo(2).id == "kiln-day"
        with refused(folder, "purged"):
            memory.undo()
        memory.undo(1)
    assert contents(folder) == {"clay.md": b"The clay is red.\n"}


def test_journal_1(folder):
    shutil.copytree(FORMATS / "journal-1/store", folder, dirs_exist_ok=True)
    with memfold.open(folder, layout="claude") as memory:
        assert "finished an interrupted `remember`" in said(memory.remember("The clay is red.", title="Clay"))
    assert sorted(contents(folder)) == ["MEMORY.md", "clay.md", "glaze.md"]


def test_purge_notice_1(folder, stop_clock):
    stop_clock("2026-03-04T10:00:00")
    with memfold.open(folder, layout="plain") as memory:
        memory.remember("The kiln fires on Fridays.", name="kiln")
        memory.remember("The safe is behind the clay.", name="safe")
        (folder / "safe.md").unlink()
        shutil.copytree(FORMATS / "purge-notice-1", folder / ".memfold-replicas")
        assert [each.id for each in memory.history().changes] == [None, "kiln"]


def test_config_1(home, own):
    lay_out(own, {"config/config.toml": (FORMATS / "config-1/config.toml").read_bytes()})
    lay_out(home, {"notes/.memfold.toml": (FORMATS / "config-1/store.toml").read_bytes(), "team/b.md": "B.\n"})
    lay_out(home / "notes", {"drafts/no.md": "No.\n", ".notes/a.md": "[[nowhere]]\n"})
    (home / "notes/team").symlink_to(home / "team")
    with memfold.open(home / "notes") as memory:
        listed = memory.list()
        assert (ids(listed.notes), listed.warnings, memory.lint().diagnostics) == ([".notes/a", "team/b"], [], [])
        for number in range(3):
            memory.remember(f"Fact {number}.")
        assert memory.history().total == 2


def test_stores_1(folder, own, cli):
    record = (FORMATS / "stores-1/store.json").read_text().replace("ROOT", folder.as_posix())
    lay_out(own, {f"config/stores/{key_of(folder)}.json": record})
    assert [each["path"] for each in cli.json("stores")["stores"]] == [str(folder)]


def test_tokens_1(folder, own, server_command, tmp_path):
    lay_out(own, {f"config/tokens/{key_of(folder)}.json": (FORMATS / "tokens-1/tokens.json").read_bytes()})
    with serving(server_command, folder, tmp_path / "log", "serve") as server:
        assert server.client(token="memfold_sample").get("/stores").json()["scope"] == "read"


def test_installs_1(home, own, cli):
    receipts = (FORMATS / "installs-1/receipts.json").read_text().replace("HOME", home.as_posix())
    lay_out(own, {"state/installs/receipts.json": receipts})
    lay_out(home, {".gemini/settings.json": (FORMATS / "installs-1/settings.json").read_bytes()})
    assert cli.json("uninstall", "gemini")["warnings"] == []
    assert (home / ".gemini/settings.json").read_text() == '{\n    "theme":   "dark"\n}\n'


def test_settings_from_a_later_release_are_refused_and_not_half_obeyed(folder):
    lay_out(folder, {".memfold.toml": "version = 2\n", "a.md": "A.\n"})
    with refused(folder, "bad-config", "later memfold"):
        memfold.open(folder)


def load_sync_remote(remote):
    """Commit the sample of a remote's tree, which has the user scope, one project and the notice of one purge."""
    sample = FORMATS / "sync-1/remote"
    remote.commit(contents(sample))
    return sample


@needs_git
def test_sync_remote_1(tmp_path):
    load_sync_remote(remote := Remote(tmp_path / "memory.git"))
    shop = Machine(tmp_path.resolve() / "a").project("shop", "https://git.example/pottery/shop")
    shop.remember("The landlord is called Quillfeather.", name="landlord")
    shop.sync(remote=remote.path)
    assert sorted(ids(shop.list().notes)) == ["facts/answers", "facts/glaze", "kiln"]


@needs_git
def test_sync_setup_and_state_1(tmp_path):
    sample = load_sync_remote(remote := Remote(tmp_path / "memory.git"))
    a = Machine(tmp_path.resolve() / "a")
    vault = shutil.copytree(sample / "user", a.home / "memfold/data/vault/agent")
    (vault / "facts/glaze.md").unlink()
    for path, data in contents(FORMATS / "sync-1/memfold").items():
        places = {b"REMOTE": remote.path, b"VAULT": vault}
        for name, place in places.items():
            data = data.replace(b'"%s"' % name, json.dumps(str(place)).encode())
        lay_out(a.home / "memfold", {path: data})
    shown = a.sync(status=True)
    assert (shown.last_sync, [each.status for each in shown.stores]) == ("2026-12-31T18:00:00Z", ["synced", "excluded"])
    result = a.sync()  # only the base in the state tells that this store once had the note
    assert (actions(result.pulled), result.warning_codes) == ({"facts/glaze.md": "added"}, ["store-restored"])


def test_users_1(tmp_path, monkeypatch):
    sample = shutil.copytree(FORMATS / "users-1", tmp_path / "sample")
    monkeypatch.setenv("MEMFOLD_TOKENS", str(sample / "tokens.json"))
    with memfold.open(sample / "store") as above, memfold.open(sample / "store", user="Zoë 7%") as hers:
        assert [user.id for user in above.users().users] == ["Zoë 7%"]
        assert ids(hers.recall("oolong").hits) == ["tea"]
        assert hers.token_revoke("memfold_sample").id == "0123456789ab"


@needs_git
@has_posix_paths
def test_projects_1(home, monkeypatch):
    """One project is trusted, one is turned off, and one has since been moved to another disk."""
    sample = samples.load("projects-1", home.parent.resolve())
    for file in (home.parent / "memfold/state/project-sightings").iterdir():
        os.utime(file, (0, 0))
    remote = ["remote", "add", "origin", "https://git.example/pottery/shop"]
    for words in (["init", "-q", "../moved"], ["init", "-q"], remote, ["add", "."]):
        subprocess.run(["git", *words], cwd=home / "shop", check=True)
    lay_out(home, {"moved/.git/logs/HEAD": sample["reflog"]})
    monkeypatch.chdir(home / "shop")
    with memfold.open() as memory:
        assert [(hit.id, hit.trusted) for hit in memory.recall("kiln").hits] == [("kiln", True)]
    monkeypatch.chdir(home / "moved")
    with memfold.open() as memory:
        assert ids(memory.list().notes) == ["wheel"]
    monkeypatch.chdir(home / "attic")
    with refused(home / "attic", "disabled"), memfold.open() as memory:
        memory.list()


@has_posix_paths
class TestRecords1:
    """The small records that memfold keeps beside the histories."""

    @pytest.fixture(autouse=True)
    def shop(self, home, monkeypatch):
        self.made = samples.load("records-1", home.parent.resolve())["made"]
        monkeypatch.chdir(home / "shop")
        return Path.cwd()

    def test_the_ids_that_were_given_for_other_stores(self, home, stop_clock):
        stop_clock(self.made)
        with memfold.open() as memory:
            memory.stores(add=home / "notes")
            assert memory.show("clay").body == "The clay is red.\n"

    def test_the_folder_of_each_history_and_the_exported_files(self, home):
        with memfold.open((home / "notes").rename(home / "renamed")) as memory:
            assert ids(memory.history().changes) == ["glaze"]
            memory.forget("glaze", purge=True)
        assert not (home / "notes.duckdb").exists()

    def test_that_conversations_are_read_and_the_forgotten_sentences(self, home, shop):
        for text in ("The spare key hangs behind the blue door.", "The van key hangs beside the red door."):
            write_log("claude-code", home, shop, [("user", text)])
        with memfold.open() as memory:
            found = memory.recall("where does the key hang?").conversations
        assert ["red door" in str(each) for each in found] == [True]

    def test_what_the_hooks_offered_and_their_failures(self, stop_clock):
        stop_clock(self.made)
        with closing(Session(None)) as session, memfold.open() as memory:
            [conversation] = offers(Call(session)).conversations
            assert [ids(reply.offered) for reply in conversation.replies] == [["kiln"]]
            assert "hook-failed" in [each.code for each in memory.doctor().diagnostics]

    def test_what_a_conversation_has_yet_to_be_told(self, own, shop, cli):
        name = blake2b(os.fsencode(f"codex\0a\0{shop}"), digest_size=16).hexdigest()
        (own / "state/conversations/CONVERSATION").rename(own / "state/conversations" / name)
        run = cli("hook", "prompt", "--harness", "codex", stdin=json.dumps({"session_id": "a", "prompt": "Go on."}))
        assert "compacted" in run.out

    def test_the_secret_of_the_viewer(self, server_command, tmp_path):
        with viewing(server_command, tmp_path / "log", "--port", "0") as viewer:
            expected = hmac.new(b"0123456789abcdef" * 2, viewer.url.rpartition(":")[2].encode(), "sha256").hexdigest()
            assert viewer.api.get("/viewer/secret").json()["secret"] == expected

    @pytest.mark.parametrize("name", ["history/*", "history-folders.sqlite", "ledgers/*", "forgotten.sqlite"])
    def test_a_database_from_a_later_release_is_refused_and_left_alone(self, name, own, home, shop):
        write_log("claude-code", home, shop, [("user", "The van key hangs beside the red door.")])
        files = list((own / "state").glob(name))
        for file in files:
            with closing(sqlite3.connect(file)) as db:
                db.execute("PRAGMA user_version = 99")
        before = list(map(Path.read_bytes, files))
        with pytest.raises(memfold.MemfoldError, match="later memfold"), memfold.open() as memory:
            memory.history(), memory.recall("key", conversations=True)
        assert list(map(Path.read_bytes, files)) == before
