"""A store for each of an application's users."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import contents, deletes_open_files, lay_out, needs_git

import memfold
from memfold import MemfoldError, UsageError
from memfold.storage.disk import locked
from memfold.storage.scope import Scope
from memfold.storage.sweep import sweep_each

AWKWARD = (
    *("ada", "Ada", "ADA", "ada ", " ada", " ", "a.da", "a-da", "a_da", "ada/", "./ada", "ada\0", "ada\n", "%61da"),
    *(".", "..", "../..", "/", "/etc", "~", "C:\\", "con", "NUL.md", "*", "-", "--all", ".memfold-users", "user"),
    *("\u00e9", "e\u0301", "\u212b", "\u00c5", "ß", "ss", "😀", "\ud83d\ude00", "\ud800", "\udc80", "\ufffd", "?"),
    *("x" * 5000, "x" * 5001),
)


def everything_under(folder):
    return sorted(folder.rglob("*"))


def traces(word, folder):
    """The paths that have the word in their name or content."""
    found = (
        path
        for path in folder.rglob("*")
        if word in path.name or (path.is_file() and word.encode() in path.read_bytes())
    )
    return [path.relative_to(folder).as_posix() for path in found]


def remember(folder, user, text, **options):
    with memfold.open(folder, user=user) as memory:
        return memory.remember(text, **options)


def listed(folder):
    with memfold.open(folder) as memory:
        return [user.id for user in memory.users().users]


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(), min_size=1), min_size=2, max_size=4, unique=True))
def test_no_user_ever_sees_anothers_text(ids):
    folder = Path(tempfile.mkdtemp(dir=".")).resolve()
    for number, id in enumerate(ids):
        saved = remember(folder, id, f"The locker word is marker{number}x.", title="Locker")
        assert (saved.id, saved.action, saved.similar) == ("locker", "created", [])
        assert Path(saved.path).is_relative_to(folder)
    for number, id in enumerate(ids):
        with memfold.open(folder, user=id) as memory:
            results = (memory.recall("locker word", all=True), memory.show("locker"), memory.list(), memory.context())
            seen = repr([*results, memory.history("locker"), memory.review(), memory.undo(dry_run=True)])
        assert set(re.findall(r"marker(\d)x", seen)) == {str(number)}
    with memfold.open(folder) as memory:
        assert memory.recall("locker word", all=True).hits == []
        memory.users(erase=ids[0])
    assert listed(folder) == sorted(ids[1:])


def test_awkward_ids_get_short_portable_folders_that_differ_in_more_than_case(folder):
    roots = [Path(memfold.open(folder, user=id).where().path) for id in AWKWARD]
    assert {root.parent.parent for root in roots} == {folder}
    assert len({root.name for root in roots}) == len(AWKWARD)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{33,56}", root.name) for root in roots)
    assert roots[0].name.startswith("ada-")


def test_ids_are_listed_exactly(folder, cli):
    ids = ["\ud83d\ude00", "😀", "two\nlines"]
    for id in ids:
        remember(folder, id, "Likes tea.")
    assert listed(folder) == sorted(ids)
    assert cli.json("users", "--store", folder)["users"][0]["id"] == "two\nlines"
    assert re.fullmatch(
        r'"two\\nlines"  .*\n"\\ud83d\\ude00"  .*\n😀  .*\n3 users of .*\n', cli("users", "--store", folder).out
    )


def test_an_empty_id_or_a_second_one_is_refused(folder, cli):
    lay_out(folder, {"kiln.md": "Cone 6.\n"})
    with pytest.raises(UsageError, match="id is empty"):
        memfold.open(folder, user="")
    with pytest.raises(UsageError, match="must be text"):
        memfold.open(folder, user=7)
    with pytest.raises(UsageError, match="a store that you name"):
        memfold.open(user="ada")
    for words in (
        ["recall", "cone", "--user", ""],
        ["recall", "cone", "--user", "ada", "--user", "bo"],
        ["users", "--erase", ""],
        ["token", "create", "--scope", "read", "--user", ""],
    ):
        run = cli(*words, "--store", folder)
        assert (run.status, run.out) == (2, "")


def test_reading_for_an_unknown_user_gives_nothing_and_creates_nothing(memory, folder, scratch, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", os.environ["TMPDIR"])
    memory.close()
    before = everything_under(scratch)
    with memfold.open(folder, user="nobody") as unknown:
        found = unknown.recall("anything")
        assert (found.hits, found.warning_codes) == ([], ["empty-store"])
        assert (unknown.list().notes, unknown.history().changes, unknown.where().exists) == ([], [], False)
        unknown.context(), unknown.review(), unknown.lint(), unknown.remember("Likes tea.", dry_run=True)
        with pytest.raises(MemfoldError, match="no note is called"):
            unknown.show("tea")
        assert everything_under(scratch) == before


def test_a_refused_first_write_makes_no_user(folder, scratch):
    with pytest.raises(MemfoldError, match="secret"):
        remember(folder, "ada", "The key is ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")
    assert everything_under(folder) == []
    assert contents(scratch) == {}


def test_a_user_has_the_layout_of_the_store_above_and_is_erased_without_a_trace(memory, folder, layout, scratch, cli):
    remember(folder, "bo", "Bo rows on Sundays.")
    with memfold.open(folder, user="zenobia") as hers:
        saved = hers.remember("Zenobia keeps a quokka.")
        assert hers.where().layout == layout
        hers.forget(hers.remember("The wombat bit her.").id)
        hers.undo()
        assert [hit.id for hit in hers.recall("quokka").hits] == [saved.id]
        hers.token_create(scope="read")
    assert cli.json("recall", "wombat", "--store", folder, "--user", "zenobia")["hits"]
    assert cli("users", "--erase", "zenobia", "--store", folder).out == "erased zenobia\n"
    assert [path for word in ("zenobia", "quokka", "wombat") for path in traces(word, scratch)] == []
    assert listed(folder) == ["bo"]
    with pytest.raises(MemfoldError, match="no user has exactly that id"):
        memory.users(erase="Bo")


@deletes_open_files
def test_a_memory_that_is_open_during_an_erasure_starts_afresh(folder, scratch):
    with memfold.open(folder, user="ada") as ada, memfold.open(folder) as above:
        ada.remember("Ada keeps a quokka.")
        above.users(erase="ada")
        assert (ada.recall("quokka").hits, ada.history().changes, listed(folder)) == ([], [], [])
        ada.remember("Ada likes tea.")
        assert (len(ada.history().changes), listed(folder)) == (1, ["ada"])
    assert traces("quokka", scratch) == []


@pytest.mark.slow
@deletes_open_files
def test_searches_during_an_erasure_leave_nothing_behind(folder, scratch):
    stop = threading.Event()

    def search():
        while not stop.is_set():
            with memfold.open(folder, user="zenobia") as memory:
                answers.append(len(memory.recall("quokka").hits))

    for _ in range(5):
        remember(folder, "zenobia", "She keeps a quokka.")
        answers, searchers = [], [threading.Thread(target=search) for _ in range(2)]
        stop.clear()
        for each in searchers:
            each.start()
        try:
            memfold.open(folder).users(erase="zenobia")
        finally:
            stop.set()
            for each in searchers:
                each.join()
        assert set(answers) <= {0, 1}
        assert traces("quokka", scratch) == []


def test_history_moves_with_the_folder_and_an_erasure_finds_the_catalog_from_before(folder, scratch):
    remember(folder, "zenobia", "She keeps a quokka.")
    copy = shutil.copytree(folder, folder.with_name("copy"))
    with memfold.open(copy, user="zenobia") as hers:
        hers.undo()
    memfold.open(copy).users(erase="zenobia")
    moved = folder.rename(folder.with_name("moved"))
    with memfold.open(moved, user="zenobia") as hers:
        assert [change.operation for change in hers.history().changes] == ["remember"]
    memfold.open(moved).users(erase="zenobia")
    assert traces("quokka", scratch) == []


def test_a_user_with_a_damaged_record_is_reported_and_can_be_erased(folder):
    root = Path(remember(folder, "ada", "Likes tea.").path).parent
    (root / ".memfold-user.json").write_text("{")
    with memfold.open(folder) as above:
        assert above.users().warning_codes == ["unnamed-user"]
        with pytest.raises(MemfoldError, match="cannot be read"):
            memfold.open(folder, user="ada")
        above.users(erase="ada")
    assert not root.exists()


def test_nothing_of_the_store_above_reaches_a_user(folder, tmp_path, cli):
    note = Path(remember(folder, "ada", "Ada keeps a quokka.", title="Pet").path)
    inside = note.relative_to(folder).as_posix()
    (note.parent / "pet.png").write_bytes(b"quokka")
    links = f"[a]({inside}) ![b]({inside.removesuffix('md')}png)\n"
    lay_out(folder, {".memfold.toml": 'include = ["**", ".memfold-users/**"]\n', "kiln.md": links})
    (folder / "link.md").symlink_to(note)
    (folder / "linked").symlink_to(note.parent)
    before = contents(note.parent.parent)
    assert cli.json("recall", "quokka", "--store", folder)["hits"] == []
    with memfold.open(folder) as above:
        assert [each.id for each in above.list().notes] == ["kiln"]
        above.export_okf(output=tmp_path / "bundle", visibility="private")
        for attempt in (
            lambda: above.show(inside),
            lambda: above.edit(note, append="More."),
            lambda: above.forget(inside, purge=True),
            lambda: above.move("kiln", inside.replace("pet", "kiln")),
            lambda: above.move("kiln", "linked/kiln"),
        ):
            with pytest.raises(MemfoldError):
                attempt()
    assert traces("quokka", tmp_path / "bundle") == []
    assert contents(note.parent.parent) == before


def test_a_user_reaches_nothing_of_the_machine(folder, cli):
    lay_out(folder, {"kiln.md": "Fire to cone 6.\n"})
    assert cli.json("recall", "cone", "--store", folder)["hits"]
    root = Path(cli.json("remember", "Ada keeps a quokka.", "--store", folder, "--user", "ada")["path"]).parent
    assert cli.json("recall", "quokka", "--store", root)["hits"]
    assert [each["path"] for each in cli.json("stores", "--add", root)["stores"]] == [str(folder)]
    with memfold.open(folder, user="ada") as ada:
        found = ada.recall("cone", all=True)
        assert (found.hits, found.warning_codes) == ([], ["one-user"])
        for attempt in (ada.suggest, ada.sync, ada.users, ada.sync_docs, lambda: ada.recall("a", conversations=True)):
            with pytest.raises(MemfoldError) as refusal:
                attempt()
            assert refusal.value.code == "forbidden"
        with pytest.raises(MemfoldError, match="outside the store"):
            ada.show(folder / "kiln.md")


def test_a_users_purge_leaves_the_other_catalogs_alone(folder, scratch):
    def catalogs():
        return set(scratch.glob("user/memfold/cache/catalogs/*/tables.sqlite"))

    remember(folder, None, "Fire to cone 6.")
    remember(folder, "bo", "Bo rows on Sundays.")
    others = catalogs()
    with memfold.open(folder, user="ada") as ada:
        ada.forget(ada.remember("Ada keeps a quokka.").id, purge=True)
    assert (len(others), others - catalogs(), traces("quokka", scratch)) == (2, set(), [])
    assert not (scratch / "user/memfold/state/forgotten.sqlite").exists()


def test_a_user_has_the_dismissals_of_the_store_above_and_their_own(folder):
    def codes():
        with memfold.open(folder, user="ada") as ada:
            return sorted({each.code for each in ada.lint().diagnostics})

    root = Path(remember(folder, "ada", "See [the kiln](kiln.md).").path).parent
    lay_out(root, {"damaged.md": "---\ntitle: [\n---\nText.\n"})
    first, *rest = codes()
    assert rest
    lay_out(root, {".memfold.toml": f"dismiss = {rest}\n"})
    assert codes() == [first]
    lay_out(folder, {".memfold.toml": f"dismiss = {[first]}\n"})
    assert codes() == []


@needs_git
def test_git_ignores_the_users(folder):
    subprocess.run(["git", "init", "-q", folder], check=True)
    remember(folder, "ada", "Likes tea.")
    assert subprocess.run(["git", "status", "--porcelain"], cwd=folder, capture_output=True, check=True).stdout == b""


def test_a_users_token_is_kept_where_an_older_memfold_does_not_look(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMFOLD_TOKENS", str(file := tmp_path / "tokens.json"))
    with memfold.open(folder) as above, memfold.open(folder, user="ada") as ada:
        whole, hers = above.token_create(scope="read"), ada.token_create(scope="write")
        his = above.token_create(scope="read", user="bo\ud800")
        [stored] = json.loads(file.read_bytes())["tokens"]
        assert (stored["id"], "user" in stored) == (whole.id, False)
        assert {each.user for each in above.token_list().tokens} == {None, "ada", "bo\ud800"}
        assert [each.id for each in ada.token_list().tokens] == [hers.id]
        with pytest.raises(MemfoldError, match="no such token"):
            ada.token_revoke(his.id)
        above.token_revoke(hers.token)
        above.users(erase="bo\ud800")
        assert [each.id for each in above.token_list().tokens] == [whole.id]


def test_no_sweep_of_the_store_above_reaches_a_user(folder):
    """An early sweep and a conversion make their own scopes."""
    note = Path(remember(folder, "ada", "Ada keeps a quokka.").path)
    lay_out(folder, {"kiln.md": "Cone 6.\n"})
    (folder / "link.md").symlink_to(note)
    (folder / "linked").symlink_to(note.parent)
    scope = Scope(folder, include=["**", ".memfold-users/**"])
    assert [each.files for each in sweep_each([scope, scope.with_folder(note.parent)])] == [["kiln.md"]] * 2


def test_a_public_export_does_not_tell_which_notes_users_have(folder, tmp_path):
    remember(folder, "ada", "Ada keeps a quokka.", name="quokka")
    lay_out(folder, {"kiln.md": "---\nvisibility: public\n---\nSee [[quokka]] and [[wombat]].\n"})
    with memfold.open(folder) as above:
        above.export_okf(output=tmp_path / "bundle", visibility="public")
    assert "(private)" not in (tmp_path / "bundle/kiln.md").read_text()
    assert "quokka" in (tmp_path / "bundle/kiln.md").read_text()


def test_a_review_of_the_store_above_does_not_take_users_notes_for_the_projects_files(folder):
    remember(folder, "ada", "Ada wrote feed_quokka_daily.")
    store = folder / "notes"
    text = "The function `feed_quokka_daily()` is in `src/pets.py`.\n"
    lay_out(folder, {"src/pets.py": "pass\n", "notes/pets.md": text})
    with memfold.open(store) as memory:
        assert [each.code for each in memory.review(against=folder).diagnostics] == ["missing-symbol"]


def test_a_users_purge_leaves_the_history_of_a_store_that_has_moved(folder):
    other = folder.with_name("other")
    other.mkdir()
    with memfold.open(other) as memory:
        memory.forget(memory.remember("The gate opens at six.", name="gate").id)
    away = other.rename(other.with_name("away"))
    with memfold.open(folder, user="ada") as ada:
        ada.forget(ada.remember("The gate opens at six.", name="gate").id, purge=True)
    with memfold.open(away.rename(other)) as memory:
        memory.undo()
        assert "opens at six" in memory.show("gate").body


@pytest.mark.slow
def test_a_users_purge_deletes_only_their_own_database(folder, tmp_path):
    remember(folder, None, "Fire to cone 6.")
    with memfold.open(folder) as above, memfold.open(folder, user="ada") as ada:
        saved = ada.remember("Ada keeps a quokka.")
        above.reindex(duckdb=tmp_path / "above.duckdb")
        ada.reindex(duckdb=tmp_path / "ada.duckdb")
        ada.forget(saved.id, purge=True)
    assert [file.name for file in tmp_path.glob("*.duckdb")] == ["above.duckdb"]


def test_a_user_on_another_disk_keeps_the_settings_and_is_erased_with_their_link(folder, tmp_path, scratch):
    link = Path(remember(folder, "zenobia", "See [the quokka](quokka.md).").path).parent
    (disk := tmp_path / "disk" / ".memfold-users").mkdir(parents=True)
    link.symlink_to(link.rename(disk / link.name))
    with memfold.open(folder, user="zenobia") as hers:
        [finding] = hers.lint().diagnostics
        lay_out(folder, {".memfold.toml": f"dismiss = {[finding.code]}\n"})
        assert hers.lint().diagnostics == []
    memfold.open(folder).users(erase="zenobia")
    assert traces("zenobia", scratch) == traces("zenobia", tmp_path) == []


def test_a_write_that_waits_during_an_erasure_starts_a_new_memory(folder):
    root = Path(remember(folder, "ada", "Ada keeps a quokka.").path).parent
    is_waiting, is_erased = threading.Event(), threading.Event()

    def notice(frame, event, argument):
        """Hold the writer between two of its attempts at the lock."""
        if argument is time.sleep:
            is_waiting.set()
            is_erased.wait(30)

    def write():
        sys.setprofile(notice)
        return remember(folder, "ada", "Ada likes tea.", name="tea")

    with ThreadPoolExecutor(1) as pool:
        with locked(root / ".memfold.lock", 1):
            writing = pool.submit(write)
            assert is_waiting.wait(30)
        memfold.open(folder).users(erase="ada")
        is_erased.set()
    assert (writing.result().action, listed(folder)) == ("created", ["ada"])
    assert [file.name for file in root.glob("*.md")] == ["tea.md"]


def test_a_missing_id_or_the_folder_of_users_never_means_everyone(folder):
    remember(folder, "ada", "Ada keeps a quokka.")
    with memfold.open(folder) as above:
        for attempt in (lambda: above.users(erase=None), lambda: above.token_create(scope="read", user=None)):
            with pytest.raises(UsageError, match="is None"):
                attempt()
    with pytest.raises(UsageError, match="every user's memory"):
        memfold.open(folder / ".memfold-users")
    assert sweep_each([Scope(folder / ".memfold-users")])[0].files == []


def test_a_users_context_has_neither_their_id_nor_a_command_that_leaves_their_memory(folder):
    with memfold.open(folder, user="zenobia") as hers:
        assert hers.context().text == "# Memory\n\nNo notes yet.\n"
        hers.remember("Keeps a quokka.")
        text = hers.context().text
    assert [word for word in ("quokka", "zenobia", "memfold") if word in text] == ["quokka"]


def test_a_user_who_only_has_a_token_is_listed(folder):
    memfold.open(folder).token_create(scope="read", user="ada")
    assert listed(folder) == ["ada"]


def test_an_erasure_removes_the_lists_of_purges_that_came_from_other_replicas(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMFOLD_TOKENS", str(tmp_path / "tokens.json"))
    here, elsewhere = tmp_path / "here", tmp_path / "elsewhere"
    monkeypatch.setenv("MEMFOLD_HOME", str(elsewhere))
    with memfold.open(folder, user="ada") as hers:
        hers.forget(hers.remember("My locker is the blue one.").id, purge=True)
    monkeypatch.setenv("MEMFOLD_HOME", str(here))
    with memfold.open(folder, user="ada") as hers:
        hers.recall("locker")
    assert list(here.glob("state/purge-notices/*"))
    with memfold.open(folder) as memory:
        memory.users(erase="ada")
    assert not list(here.glob("state/purge-notices/*"))
