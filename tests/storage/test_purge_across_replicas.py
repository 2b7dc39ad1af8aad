"""Replicas share a store's folder and nothing else. A purge through one erases the note from all their homes."""

import json
import os
import random
import shutil
import sys
import time
from contextlib import ExitStack

import pytest
from leftovers import SECRET, copies
from reliability.harness import new_store
from servers import serving
from storage.test_purge_property import LAYOUTS, SEEDS, words_kept
from support import contents, lay_out, refused, said, slow_except

import memfold

NOTICES = ".memfold-replicas"
VERBS = ["remember", "remember", "remember", "edit", "move", "forget", "forget", "purge", "purge forgotten"]
FACT = f"The safe opens with {SECRET} on weekdays."


class Replica:
    """Each call runs in the replica's own home. Between calls it is as good as down."""

    def __init__(self, root, home, monkeypatch, layout=None):
        self.root, self.home, self.monkeypatch, self._layout = root, home, monkeypatch, layout

    def enter(self):
        self.monkeypatch.setenv("MEMFOLD_HOME", str(self.home))

    def __getattr__(self, name):
        def call(*arguments, **options):
            self.enter()
            with memfold.open(self.root, layout=self._layout) as memory:
                return getattr(memory, name)(*arguments, **options)

        return call

    def copies(self):
        self.enter()
        return copies(self.root)

    def diffs(self):
        return "".join(change.diff for change in self.history(k=1000).changes)


@pytest.fixture
def replicas(folder, tmp_path, monkeypatch):
    def make(layout="agent-vault"):
        monkeypatch.setenv("MEMFOLD_TOKENS", str(tmp_path / "tokens.json"))
        new_store(folder, layout)
        return [Replica(folder, tmp_path / name, monkeypatch, layout) for name in "abc"]

    return make


def notices(folder):
    return sorted(folder.glob(f"**/{NOTICES}/*.json"))


def latest(replica, command):
    """Return the number of the replica's latest change by this command."""
    return next(each.change for each in replica.history(k=1000).changes if each.operation == command)


def forget_and_purge(replica, id):
    replica.forget(id)
    replica.forget(f"{id}@{latest(replica, 'forget')}", purge=True)


def eventually(is_true):
    deadline = time.monotonic() + 60
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_purge_reaches_the_replica_that_wrote_the_note(replicas, layout):
    a, b, _ = replicas(layout)
    a.remember("The kiln fires on Fridays.", title="Kiln")
    id = a.remember(FACT, title=f"Safe {SECRET}").id
    assert a.recall(SECRET).hits
    b.forget(id, purge=True)
    assert a.copies()
    assert a.recall("kiln").warnings == []
    assert a.copies() == b.copies() == set()
    assert "Fridays" in a.diffs()
    with refused(a.root, "purged"):
        a.undo()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_note_forgotten_through_one_is_purged_by_its_id_through_another(replicas, layout):
    a, b, _ = replicas(layout)
    b.forget(b.remember("An earlier purge shows that there are replicas.", title="Mark").id, purge=True)
    id = a.remember(FACT, title="Safe").id
    b.forget(a.forget(id).id, purge=True)
    with refused(a.root, "purged"):
        a.undo()
    assert a.copies() == set()


def test_an_id_that_this_replica_does_not_know_is_not_reported_as_purged(replicas):
    a, b, _ = replicas("claude")
    with refused(a.root, "not-found"):
        b.forget("safe", purge=True)
    a.forget(a.remember(FACT, name="safe").id, purge=True)
    result = b.forget("sfae", purge=True)
    assert (result.action, "Check the spelling" in said(result)) == ("requested", True)
    for name in ("safe@3", "../safe"):
        with pytest.raises(memfold.MemfoldError):
            b.forget(name, purge=True)


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "plain"])
def test_the_note_is_followed_through_the_edits_and_moves_of_others(replicas, layout):
    a, b, c = replicas(layout)
    id = a.remember(FACT, name="safe").id
    moved = b.move(id, "strongbox").id
    b.edit(moved, append="It is behind the clay.")
    c.forget(moved, purge=True)
    assert SECRET not in a.diffs() + b.diffs()


def test_a_moved_note_is_found_although_its_first_path_was_used_again(replicas):
    a, b, c = replicas("claude")
    a.remember(FACT, name="safe")
    b.move("safe", "strongbox")
    c.forget("strongbox", purge=True)
    b.remember("The safe is in the office.", name="safe")
    assert SECRET not in a.diffs()


@pytest.mark.parametrize("layout", ["claude", "tiered"])
def test_a_purge_by_a_replica_that_missed_a_forget_leaves_that_fact_restorable(replicas, layout):
    a, b, c = replicas(layout)
    id = a.remember("The safe is painted green.", title="Safe").id
    b.forget(id)
    assert c.remember(FACT, title="Safe").id == id
    a.forget(id, purge=True)
    b.undo(latest(b, "forget"))
    assert "painted green" in b.show(id).body
    assert SECRET not in c.diffs()


@pytest.mark.parametrize("layout", ["claude", "tiered"])
def test_purging_a_forgotten_fact_leaves_one_that_another_replica_forgot_under_its_id(replicas, layout):
    a, b, c = replicas(layout)
    id = a.remember("The safe is painted green.", title="Safe").id
    a.forget(id)
    assert c.remember(FACT, title="Safe").id == id
    forget_and_purge(b, id)
    a.undo(latest(a, "forget"))
    assert "painted green" in a.show(id).body
    assert SECRET not in a.diffs() + b.diffs() + c.diffs()


@pytest.mark.parametrize("then", ["edit", "forget"])
@pytest.mark.parametrize("layout", ["claude", "tiered"])
def test_it_is_erased_where_a_later_fact_with_its_id_was_changed(replicas, layout, then):
    a, b, c = replicas(layout)
    id = a.remember(FACT, title="Safe").id
    a.edit(id, replace=(SECRET, "the usual code"))
    b.forget(id)
    assert c.remember("The safe is painted green.", title="Safe").id == id
    a.edit(id, replace=("green", "blue")) if then == "edit" else a.forget(id)
    b.forget(f"{id}@{latest(b, 'forget')}", purge=True)
    assert SECRET not in a.diffs()
    a.undo(latest(a, then))
    assert "painted green" in a.show(id).body


def test_purging_a_forgotten_note_leaves_the_history_of_the_one_now_at_its_path(replicas):
    a, b, c = replicas("claude")
    c.remember(FACT, name="safe")
    b.forget("safe")
    a.remember("The safe is painted green.", name="safe")
    b.forget("safe@1", purge=True)
    c.edit("safe", append="It is behind the clay.")
    assert "painted green" in a.diffs()
    assert SECRET not in c.diffs()


def test_a_copy_that_lacks_only_the_secret_does_not_shield_the_forgotten_note(replicas):
    a, b, c = replicas("claude")
    rest = "The safe stands in the back office, behind the shelves of clay.\nOnly the keyholder may open it after nine."
    a.remember(f"{rest}\nCode {SECRET}.", name="safe")
    b.forget("safe")
    c.remember(rest, name="safe")
    b.forget("safe@1", purge=True)
    assert SECRET not in a.diffs()
    assert c.undo(latest(c, "remember")).id == "safe"


def test_a_replica_that_moved_and_reworded_the_note_tells_the_one_that_created_it(replicas):
    a, b, _ = replicas("claude")
    a.remember(FACT, name="safe")
    b.move("safe", "strongbox")
    b.edit("strongbox", replace=(SECRET, "the usual code"))
    a.forget("strongbox", purge=True)
    assert SECRET not in b.diffs()
    a.list()
    assert a.copies() == set()


@pytest.mark.parametrize("layout", ["claude", "tiered"])
def test_a_replica_that_reworded_it_tells_one_that_has_a_later_fact_with_its_id(replicas, layout):
    a, b, c = replicas(layout)
    id = a.remember(FACT, title="Safe").id
    b.edit(id, replace=(SECRET, "the usual code"))
    c.forget(id)
    assert a.remember("The safe is painted green.", title="Safe").id == id
    c.forget(f"{id}@1", purge=True)
    assert SECRET not in b.diffs()
    assert SECRET not in a.diffs()
    assert "painted green" in a.diffs()


@pytest.mark.parametrize("is_moved", [False, True])
def test_the_log_line_that_another_replica_wrote_is_erased_although_its_path_was_reused(replicas, folder, is_moved):
    a, b, _ = replicas("okf")
    a.remember(FACT, title="Safe")
    b.forget("safe")
    a.remember("The safe is painted green.", title="Safe")
    if is_moved:
        b.move("safe", "strongbox")
    b.forget("safe@1", purge=True)
    assert b.copies() == set()
    assert "painted green" in (folder / "log.md").read_text()


def test_its_name_is_erased_from_the_header_of_the_note_that_it_superseded(replicas):
    a, b, _ = replicas("plain")
    b.remember("The host is alpha.", name="host")
    id = b.remember("The host is beta.", name=f"host-{SECRET}", supersedes="host").id
    a.edit("host", append="It was slow.")
    b.forget(id, purge=True)
    a.list()
    assert a.copies() == set()


def test_a_notice_is_not_applied_twice_when_the_list_of_handled_ones_is_lost(replicas):
    a, b, _ = replicas("claude")
    b.forget(b.remember("An earlier purge shows that there are replicas.", title="Mark").id, purge=True)
    for fact in ("The safe is painted green.", FACT):
        a.forget(a.remember(fact, name="safe").id)
    assert b.forget("safe", purge=True).action == "requested"
    assert SECRET not in a.diffs()
    shutil.rmtree(a.home / "state/purge-notices")
    assert "painted green" in a.diffs()


def test_a_new_store_at_the_old_path_does_not_make_a_renamed_one_apply_its_notices_again(replicas, folder, tmp_path):
    a, b, _ = replicas("claude")
    a.remember("Clay dries for a week.")
    b.forget(b.remember(FACT).id, purge=True)
    a.remember("The kiln fires on Fridays.", name="kiln")
    a.root = folder.rename(tmp_path / "renamed")
    a.list()
    new_store(folder, "claude")
    newcomer = Replica(folder, a.home, a.monkeypatch)
    newcomer.forget(newcomer.remember(FACT).id, purge=True)
    assert a.undo().id == "kiln"


def test_a_log_line_of_a_present_note_is_not_taken_for_a_forgotten_one(replicas):
    a, b, _ = replicas("memorb")
    a.remember(FACT, name="safe")
    with refused(a.root, "not-found"):
        b.forget("safe", purge=True)


def test_a_clean_note_under_the_same_name_does_not_shield_the_old_text(replicas):
    a, b, c = replicas("claude")
    a.remember(FACT, name="safe")
    b.edit("safe", replace=(SECRET, "the usual code"))
    b.edit("safe", append="It is behind the clay.")
    c.forget("safe", purge=True)
    b.remember("The safe is in the office.", name="safe")
    assert SECRET not in a.diffs() + b.diffs()
    b.undo()
    assert a.list().notes == []


@pytest.mark.parametrize("forgetter", [0, 1])
def test_earlier_and_later_notes_at_the_path_keep_their_history(replicas, forgetter, tmp_path):
    a, b, _ = everyone = replicas("claude")
    a.remember("The safe is painted green.", name="safe")
    everyone[forgetter].forget("safe")
    b.remember(FACT, name="safe")
    b.forget("safe.md", purge=True)
    a.remember("The safe was sold in March.", name="safe")
    a.root = a.root.rename(tmp_path / "renamed")
    assert "painted green" in a.diffs()
    a.undo()
    assert a.list().notes == []


def test_notices_hold_no_name_or_text_and_other_stores_have_none(replicas, folder, monkeypatch):
    a, _, _ = replicas()
    with monkeypatch.context() as alone:
        alone.delenv("MEMFOLD_TOKENS")
        a.forget(a.remember(FACT, name="strongbox").id, purge=True)
    assert not (folder / NOTICES).exists()
    a.forget(a.remember(FACT, name="strongbox").id, purge=True)
    monkeypatch.delenv("MEMFOLD_TOKENS")
    a.forget(a.remember(FACT, name="strongbox").id, purge=True)
    assert len(notices(folder)) == 2
    assert not any(word in file.read_text() for file in notices(folder) for word in (SECRET, "strongbox", "safe"))


def test_a_purge_that_dies_before_its_notice_is_finished_by_another_replica(replicas, monkeypatch):
    a, b, c = replicas()
    id = a.remember(FACT, name="safe").id
    with monkeypatch.context() as dying:
        dying.setattr("memfold.storage.purge.notices.ReplicaFolder.add", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            b.forget(id, purge=True)
    assert "finished an interrupted `purge`" in said(c.remember("Clay dries for a week."))
    a.list()
    assert a.copies() == set()


def test_a_replica_that_finishes_anothers_purge_does_not_read_its_change_number_as_its_own(replicas, monkeypatch):
    a, b, _ = replicas()
    id = a.remember(FACT, name="safe").id
    b.remember("Clay dries for a week.")
    b.forget(id)
    a.remember("The safe is painted green.", name="safe")
    assert latest(a, "remember") == latest(b, "forget")
    with monkeypatch.context() as dying:
        dying.setattr("memfold.storage.purge.notices.ReplicaFolder.add", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            b.forget(f"{id}@{latest(b, 'forget')}", purge=True)
    assert "Repeat that purge" in said(a.remember("The kiln fires on Fridays."))
    b.forget(f"{id}@{latest(b, 'forget')}", purge=True)
    assert "painted green" in a.diffs()
    assert SECRET not in a.diffs() + b.diffs()


def test_a_notice_for_a_note_that_is_still_there_erases_nothing(replicas, folder, tmp_path, monkeypatch):
    a, _, _ = replicas("claude")
    a.remember(FACT, name="safe")
    copy = Replica(shutil.copytree(folder, tmp_path / "copy"), tmp_path / "elsewhere", monkeypatch)
    copy.forget("safe", purge=True)
    shutil.copytree(copy.root / NOTICES, folder / NOTICES)
    assert SECRET in a.diffs()


def test_damaged_notices_are_reported_once_and_stop_nothing(replicas, folder):
    a, b, _ = replicas("claude")
    a.remember(FACT, name="safe")
    b.forget("safe", purge=True)
    real = json.loads(notices(folder)[0].read_text())
    bad = [b"", b"\xff{", b"[" * 100_000, b"7", b" " * 2_000_000]
    bad += [json.dumps(real | each).encode() for each in ({"version": 2}, {"lines": [[]]}, {"time": 1}, {"paths": 1})]
    lay_out(folder / NOTICES, {f"{number:016x}.json": data for number, data in enumerate(bad)})
    (folder / NOTICES / f"{'f' * 16}.json").mkdir()
    warnings = a.list().warnings
    assert (len(warnings), sum("later memfold" in each for each in warnings)) == (len(bad), 1)
    assert (a.list().warnings, a.copies()) == ([], set())


def test_a_purge_is_refused_if_its_notice_could_only_go_through_a_link(replicas, folder, tmp_path):
    a, _, _ = replicas("claude")
    a.remember(FACT, name="safe")
    (folder / NOTICES).symlink_to(lay_out(tmp_path / "outside", {"id": "1"}), target_is_directory=True)
    with refused(folder, "read-only", "nothing was purged"):
        a.forget("safe", purge=True)
    assert list(contents(tmp_path / "outside")) == ["id"]


def test_old_notices_are_pruned(replicas, folder):
    a, _, _ = replicas("claude")
    a.forget(a.remember(FACT).id, purge=True)
    (old,) = notices(folder)
    os.utime(old, (time.time() - 400 * 86400,) * 2)
    a.forget(a.remember(FACT).id, purge=True)
    assert (len(notices(folder)), old.exists()) == (1, False)


@pytest.mark.slow
def test_idle_servers_erase_a_purge_from_the_command_line(replicas, folder, server_command, tmp_path, monkeypatch):
    a, b, c = replicas("plain")
    lay_out(folder, {"open.md": f"---\nvisibility: public\n---\n{FACT}\n"})
    with ExitStack() as running:
        for replica in (a, b):
            replica.enter()
            server = running.enter_context(
                serving(server_command, folder, tmp_path / f"{replica.home.name}.log", "serve")
            )
            assert server.client("write").patch("/notes/open", json={"append": f"Or {SECRET}."}).status_code == 200
            assert server.client("public").get("/recall", params={"query": SECRET}).json()["hits"]
        monkeypatch.delenv("MEMFOLD_TOKENS")
        c.forget("open", purge=True)

        def is_erased():
            try:
                return not (a.copies() or b.copies())
            except (OSError, ValueError):  # a server is deleting what is being read
                return False

        eventually(is_erased)


@pytest.mark.parametrize("seed", slow_except(range(max(SEEDS // 2, 1)), 0))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_writes_through_random_replicas(replicas, folder, layout, seed):
    """Facts share three names. Purged ones are in no home. Each other is in the store, or where it was forgotten."""
    everyone, choose = replicas(layout), random.Random(seed).choice
    keeper_of, present, forgotten, purged = {}, {}, {}, set()
    for _ in range(30):
        replica, verb = choose(everyone), choose(VERBS)
        name, word = choose(["kiln", "gate", "deploy"]), "zq" + "".join(choose("bcdfghklmn") for _ in range(6)) + "x"
        id = choose(sorted(present)) if present else None
        print(replica.home.name, verb, id, name, word)  # shown if the test fails
        try:
            if verb == "purge forgotten":
                if forgotten:
                    gone = choose(sorted(forgotten))
                    keeper_of[gone].forget(forgotten.pop(gone), purge=True)
                    purged.add(gone)
            elif verb == "remember" or not id:
                if not any(name in each.lower() for each in present):
                    saved = replica.remember(f"Its mark is {word}, since {word}.", title=name).id
                    # The title of a moved note makes it an update, and the old text is then an earlier version.
                    keeper_of.pop(present.get(saved), None)
                    present[saved], keeper_of[word] = word, replica
            elif verb == "edit":
                replica.edit(id, append=f"Checked by {word[2:]}.")
            elif verb == "move":
                moved = replica.move(id, name).id
                present[moved] = present.pop(id)
            else:
                file, _, key = id.partition("#^")
                done = replica.forget(f"{file}.md#^{key}" if key else f"{id}.md", purge=verb == "purge")
                gone = present.pop(id)
                if verb == "purge":
                    purged.add(gone)
                elif done.action == "deleted":
                    forgotten[gone] = f"{id}@{latest(replica, 'forget')}"
                keeper_of[gone] = replica
        except memfold.MemfoldError:
            continue
    for replica in everyone:
        replica.list()
        kept = words_kept(folder)
        assert not kept & purged, replica.home.name
        assert {word for word, keeper in keeper_of.items() if keeper is replica} - purged <= kept
