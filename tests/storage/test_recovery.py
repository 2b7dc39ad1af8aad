"""What a killed writer leaves is finished or rolled back without a loss, whoever finds it and whatever has changed."""

import os
import signal
from pathlib import Path

import pytest
from leftovers import SECRET, copies
from reliability.harness import Child, before_each_step, configure, needs_fork, new_store
from support import contents, lay_out, refused, said, text_of

import memfold

pytestmark = needs_fork


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def kill_before_replacing(name, root, write):
    """Run a write in another process, and kill that just before it renames a file to `name`."""

    def run():
        with before_each_step(lambda call, paths: call == "replace" and Path(paths[1]).name == name and die()):
            write(memfold.open(root))

    assert Child(run).was_killed()


@pytest.fixture
def root(folder):
    with memfold.open(new_store(folder, "claude")) as memory:
        memory.remember("The kiln fires to cone six.", name="kiln")
    return folder


def test_a_rollback_keeps_a_moved_note_whose_old_path_was_taken(root):
    kill_before_replacing("MEMORY.md", root, lambda memory: memory.move("kiln", "oven"))
    lay_out(root, {"kiln.md": "It needs a new door.\n", "MEMORY.md": "- [Kiln](kiln.md)\n"})
    with memfold.open(root) as memory:
        assert "kiln-recovered.md" in said(memory.remember("Clay dries."))
    assert "cone six" in text_of(root / "kiln-recovered.md")
    assert text_of(root / "kiln.md") == "It needs a new door.\n"


def test_a_damaged_plan_does_not_cost_the_files_that_its_write_had_removed(root):
    kill_before_replacing("oven.md", root, lambda memory: memory.move("kiln", "oven"))
    (root / ".memfold-journal/committed.json").write_bytes(b"")
    (root / ".memfold.lock").unlink()
    with memfold.open(root) as memory, refused(root, "bad-journal"):
        memory.remember("Clay dries.")
    assert b"cone six" in b"".join(contents(root).values())


def test_an_undo_from_another_home_does_not_mark_a_change_of_this_one_as_undone(root, tmp_path, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("MEMFOLD_HOME", str(tmp_path / "other"))
        with memfold.open(root) as memory:
            memory.remember("Clay dries for a week.", name="clay")
            memory.remember("Wax resists glaze.", name="wax")
        kill_before_replacing("MEMORY.md", root, lambda memory: memory.undo(2))
    with memfold.open(root) as memory:
        assert "finished an interrupted `undo`" in said(memory.remember("Slip joins handles.", name="slip"))
        assert memory.undo(2).id == "kiln"


def test_a_recovered_undo_is_still_the_undo_of_its_change(root):
    kill_before_replacing("MEMORY.md", root, lambda memory: memory.undo(2))
    with memfold.open(root) as memory:
        memory.remember("Clay dries.")
        with refused(root, "already-undone"):
            memory.undo(2)


def test_a_recovered_init_can_be_undone_beside_the_notes_that_were_there_before(folder):
    lay_out(folder, {"kiln.md": "Cone six.\n"})
    kill_before_replacing("MEMORY.md", folder, lambda _: memfold.init(folder, layout="claude"))
    with memfold.open(folder, layout="claude") as memory:
        memory.remember("Clay dries.")
        memory.undo(2)
        memory.undo(1)
    assert list(contents(folder)) == ["kiln.md"]


@pytest.fixture
def stores(folder):
    """Two stores that link to one folder."""
    team = lay_out(folder / "team", {"kiln.md": "Cone six.\n"})
    mine, theirs = (lay_out(folder / name, {"own.md": "Mine.\n"}) for name in ("mine", "theirs"))
    for store in (mine, theirs):
        (store / "team").symlink_to(team)
    configure(f"[allow]\n'{mine}' = ['{team}']\n'{theirs}' = ['{team}']\n")
    return mine, theirs


def test_a_store_that_finishes_part_of_anothers_purge_keeps_its_own_note_of_that_name(stores):
    mine, theirs = stores
    with memfold.open(mine) as memory:
        memory.remember("Cone ten.", name="gate", supersedes="team/kiln")
    with memfold.open(theirs) as memory:
        memory.remember("The gate is red.", name="gate")
    kill_before_replacing("kiln.md", mine, lambda memory: memory.forget("gate", purge=True))
    with memfold.open(theirs) as memory:
        memory.remember("Clay dries.")
        assert memory.undo(1).id == "gate"


def test_a_move_out_of_a_shared_folder_survives_recovery_by_another_store(stores, folder):
    mine, theirs = stores
    kill_before_replacing("oven.md", mine, lambda memory: memory.move("team/kiln", "own/oven"))
    for store in (theirs, mine):
        with memfold.open(store) as memory:
            memory.remember("Clay dries.")
    assert [path for path, data in contents(folder).items() if b"Cone six" in data] == ["mine/own/oven.md"]


def test_a_killed_purge_that_changed_no_file_is_finished_by_the_next_write(root):
    with memfold.open(root) as memory:
        memory.remember(f"The gate opens to {SECRET}.", name="gate")
        memory.recall(SECRET)
        memory.forget("gate")

    def purge():
        with pytest.MonkeyPatch.context() as patch, memfold.open(root) as memory:
            patch.setattr("memfold.storage.purge.derived_files.remove_catalog", die)
            memory.forget("gate", purge=True)

    assert Child(purge).was_killed()
    with memfold.open(root) as memory:
        assert "finished an interrupted `purge`" in said(memory.remember("Clay dries."))
    assert copies(root) == set()
