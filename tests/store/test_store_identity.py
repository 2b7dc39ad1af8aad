"""History follows the store, whatever its folder is called, and no write is made that history cannot keep."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from leftovers import SECRET, copies
from reliability.harness import new_store, tree
from support import LAYOUTS, contents, ids, lay_out, needs_creation_times, refused, text_of

import memfold


def to_another_disk(source, target):
    shutil.copytree(source, target)
    shutil.rmtree(source)


def state():
    return Path(os.environ["MEMFOLD_HOME"], "state")


@pytest.mark.parametrize("layout", [*LAYOUTS, "memorb", "tiered"])
@pytest.mark.parametrize("relocate", [os.rename, to_another_disk])
def test_undo_and_purge_follow_a_store_that_was_moved(folder, layout, relocate):
    moved = folder.with_name("moved")
    with memfold.open(new_store(folder, layout)) as memory:
        gate = memory.remember(f"The gate opens to {SECRET}.", name="gate").id
        kiln = memory.remember("The kiln is hot.", name="kiln").id
        before = contents(folder)
        memory.forget(kiln)
    relocate(folder, moved)
    with memfold.open(moved) as memory:
        memory.undo()
        assert contents(moved) == before
        memory.forget(gate, purge=True)
    assert copies(moved) == set()


@needs_creation_times
def test_a_forget_alone_is_undone_after_a_rename_though_a_new_store_has_the_old_path(folder):
    moved = folder.with_name("moved")
    with memfold.open(lay_out(folder, {"kiln.md": "Hot.\n"})) as memory:
        memory.forget("kiln")
    folder.rename(moved)
    with memfold.open(new_store(folder, "plain")) as memory:
        assert [change.operation for change in memory.history().changes] == ["init"]
    with memfold.open(moved) as memory:
        memory.undo()
    assert contents(moved) == {"kiln.md": b"Hot.\n"}


@pytest.mark.parametrize("name", ["notes", "another"])
@needs_creation_times
def test_a_new_store_does_not_inherit_the_history_of_a_deleted_one(folder, name):
    with memfold.open(new_store(folder, "memorb")) as memory:
        memory.remember(f"The gate opens to {SECRET}.")
    pages = {path: data for path, data in contents(folder).items() if SECRET.encode() not in data}
    shutil.rmtree(folder)
    with memfold.open(lay_out(folder.with_name(name), pages), layout="memorb") as memory:
        assert memory.history().total == 0


@needs_creation_times
def test_a_copy_has_a_history_of_its_own_and_a_restored_backup_keeps_the_stores(folder):
    copy = folder.with_name("copy")
    with memfold.open(new_store(folder, "claude")) as memory:
        memory.remember("The kiln is hot.")
    shutil.copytree(folder, copy)
    with memfold.open(copy) as memory:
        assert memory.history().total == 0
    shutil.rmtree(folder)
    copy.rename(folder)
    with memfold.open(folder) as memory:
        assert memory.history().total == 2


def test_a_purge_erases_the_catalog_of_a_folder_that_was_only_read_before_its_rename(folder, tmp_path):
    moved, other = folder.with_name("moved"), lay_out(tmp_path / "other", {"kiln.md": "Hot.\n"})
    for root in (lay_out(folder, {"gate.md": f"{SECRET}\n"}), other):
        with memfold.open(root) as memory:
            memory.recall(SECRET)
    folder.rename(moved)
    with memfold.open(moved) as memory:
        memory.forget("gate", purge=True)
    assert copies(moved) == set()
    assert len([*Path(os.environ["MEMFOLD_HOME"]).glob("cache/catalogs/*/tables.sqlite")]) == 1  # the other store's


def test_two_spellings_of_one_folder_are_one_store(folder):
    respelled = folder.with_name(folder.name.upper())
    if not respelled.exists():
        pytest.skip("this disk tells letter cases apart")
    with memfold.open(new_store(folder, "claude")) as memory:
        memory.remember(f"The gate opens to {SECRET}.", name="gate")
    with memfold.open(respelled) as memory:
        assert (memory.where().path, memory.history().total) == (str(folder), 2)
        memory.forget("gate", purge=True)
    assert copies(folder) == set()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_without_a_state_folder_history_is_kept_in_the_store_and_out_of_git(memory_of, folder):
    lay_out(state().parent, {"state": "not a folder"})
    memory = memory_of({"kiln.md": "Hot.\n", "gate.md": f"{SECRET}\n"})
    assert memory.forget("kiln").warnings == []
    subprocess.run("git init -q . && git add -A", shell=True, cwd=folder, check=True)
    assert subprocess.run(["git", "ls-files"], cwd=folder, capture_output=True).stdout.split() == [b"gate.md"]
    memory.undo()
    memory.forget("gate")
    memory.forget("gate", purge=True)
    assert SECRET not in "".join(change.diff for change in memory.history().changes)
    state().unlink()
    memory.edit("kiln", append="Vent it.")
    assert [change.operation for change in memory.history().changes] == ["edit", "purge", "undo", "forget"]
    assert sorted(os.listdir(folder)) == [".git", "kiln.md"]


@pytest.mark.slow
def test_a_sandbox_adds_to_a_read_only_history_and_refuses_a_purge(folder, unprivileged_cli):
    with memfold.open(lay_out(folder, {"kiln.md": "Hot.\n", "gate.md": "Red.\n"})) as memory:
        memory.edit("gate", append="Or blue.")
    (state() / "history").chmod(0o500)
    unprivileged_cli.json("forget", "kiln", "--store", folder)
    before = tree(folder)
    purge = unprivileged_cli("forget", "gate", "--purge", "--store", folder)
    assert (purge.status, "read-only" in purge.err, tree(folder)) == (1, True, before)
    assert [unprivileged_cli.json("undo", "--store", folder)["change"] for _ in range(2)] == [2, 1]
    (state() / "history").chmod(0o700)
    with memfold.open(folder) as memory:
        memory.undo(4)
        assert [change.undoes for change in memory.history().changes] == [4, 1, 2, None, None]
    assert contents(folder) == {"kiln.md": b"Hot.\n", "gate.md": b"Red.\n\nOr blue.\n"}


def test_a_write_that_no_history_can_keep_is_refused(memory_of, folder):
    lay_out(state().parent, {"state": "not a folder"})
    memory = memory_of({"kiln.md": "Hot.\n", ".memfold-history": "not a folder"})
    with refused(folder, "write-failed"):
        memory.forget("kiln")


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "memorb", "tiered"])
@pytest.mark.parametrize("by_hand", [True, False])
@needs_creation_times
def test_init_is_not_undone_while_later_notes_need_its_files(folder, layout, by_hand):
    with memfold.open(new_store(folder, layout)) as memory:
        saved = memory.remember("The kiln is hot.", type="domain" if layout == "tiered" else None)
        if by_hand:
            note = {os.path.relpath(saved.path, folder): Path(saved.path).read_bytes()}
            memory.undo()
            lay_out(folder, note)
        with refused(folder, "changed-since"):
            memory.undo(1)


def test_adopting_a_folder_of_notes_can_be_undone(folder):
    before = tree(lay_out(folder, {"kiln.md": "Hot.\n"}))
    with memfold.open(new_store(folder, "okf")) as memory:
        memory.undo()
    assert tree(folder) == before


def test_undoing_the_first_write_leaves_the_index_to_a_later_note(memory_of, folder):
    memory = memory_of({}, "claude")
    memory.remember("The kiln is hot.")
    lay_out(folder, {"gate.md": "Red.\n"})
    memory.undo()
    assert ("kiln" in text_of(folder / "MEMORY.md"), ids(memory.list().notes)) == (False, ["gate"])


def test_a_refused_first_write_leaves_a_new_projects_memory_usable():
    with memfold.open() as memory:
        with pytest.raises(memfold.MemfoldError, match="no note is called"):
            memory.remember("The kiln is hot.", supersedes="nothing")
        assert memory.remember("The kiln is hot.").action == "created"


def test_the_stores_that_a_program_opens_stay_out_of_each_others_search(tmp_path, cli):
    for customer in ("first", "second"):
        memfold.init(tmp_path / customer, layout="claude")
        with memfold.open(tmp_path / customer) as memory:
            memory.remember(f"The {customer} customer likes celadon.")
            assert [hit.store for hit in memory.recall("celadon", all=True).hits] == [str(tmp_path / customer)]
    assert cli.json("recall", "celadon", "--all")["hits"] == []


@needs_creation_times
def test_other_notes_at_a_renamed_stores_old_path_do_not_get_what_it_forgot(folder):
    with memfold.open(lay_out(folder, {"kiln.md": "Hot.\n"})) as memory:
        memory.forget("kiln")
    moved = folder.rename(folder.with_name("moved"))
    with memfold.open(lay_out(folder, {"gate.md": "Red.\n"})) as memory, refused(folder, "nothing-to-undo"):
        memory.undo()
    with memfold.open(moved) as memory:
        memory.undo()
    assert contents(moved) == {"kiln.md": b"Hot.\n"}
