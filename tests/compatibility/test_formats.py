"""What users stored with a release opens, whole, in every later one. The samples are never changed."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from hashlib import blake2b
from pathlib import Path

import pytest
from servers import serving
from support import contents, ids, lay_out, needs_git, refused, said
from sync.machines import Machine, Remote, actions

import memfold

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
def own():
    return Path(os.environ["MEMFOLD_HOME"])


def key_of(root):
    """Where a store's files are kept is part of the format."""
    return blake2b(os.fsencode(root), digest_size=10).hexdigest()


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
