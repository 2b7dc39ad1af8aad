"""A rejected push, a concurrent write or `kill -9` at any step loses nothing, and repeats nothing."""

import os
import shlex
import shutil
import subprocess
import sys
from itertools import count

import pytest
from reliability.harness import Child, Fault, before_each_step, needs_fork
from support import ids, refused
from sync.machines import git, sync_all

pytestmark = [needs_fork, pytest.mark.slow]


@pytest.mark.quick
def test_a_push_that_comes_second_is_merged_and_made_again(synced, remote):
    a, b = synced()
    before = remote.head
    a.remember("The kiln fires on Fridays.", name="kiln")
    a.sync()
    first = remote.head
    git(remote.path, "update-ref", "HEAD", before)
    remote.set_hook("pre-receive", f"rm hooks/pre-receive; env -u GIT_QUARANTINE_PATH git update-ref HEAD {first}")
    b.remember("Glaze dries overnight.", name="glaze")
    assert {each.path for each in b.sync().pulled} == {"kiln.md", "MEMORY.md"}
    assert git(remote.path, "rev-parse", "HEAD^").decode().strip() == first
    a.sync()
    assert a.files == b.files


def test_a_push_that_the_remote_refuses_is_reported(synced, remote):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    remote.set_hook("pre-receive", "echo over quota >&2; exit 1")
    with refused(a.store, "remote-failed", "over quota"):
        a.sync()
    remote.set_hook("pre-receive", "exit 0")
    sync_all(a, b)
    assert ids(b.list().notes) == ["kiln"]


def test_a_fact_can_be_saved_during_the_push(synced, remote):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    remember = [
        sys.executable,
        "-m",
        "memfold",
        "remember",
        "Glaze dries overnight.",
        "--name=glaze",
        f"--store={a.store}",
    ]
    remote.set_hook("pre-receive", f"rm hooks/pre-receive; {shlex.join(remember)}")
    a.sync()
    sync_all(a, b)
    assert sorted(ids(b.list().notes)) == ["glaze", "kiln"]
    assert a.files == b.files


def killed_at(step, work):
    """Run `work` in a process that is killed before its step of that number: a change on disk, or a run of git."""

    def run():
        fault, start = Fault(step), subprocess.Popen

        def popen(*arguments, **options):
            fault("git", arguments)
            return start(*arguments, **options)

        def hook(name, arguments):
            # The steps within git's own folder are many, and all alike.
            if name in ("replace", "rename", "link") or (name == "rmdir" and os.sep in str(arguments[0])):
                fault(name, arguments)

        subprocess.Popen = popen
        with before_each_step(hook):
            work()

    return Child(run).was_killed()


def crashes(world, work, stride):
    """Kill `work` at each step in turn, always from the same start."""
    saved = shutil.copytree(world, world.with_name("saved"))
    for step in count(stride // 2, stride):
        if not killed_at(step, work):
            assert step > 10
            return
        yield step
        restore_in_place(world, saved)


def restore_in_place(folder, saved):
    """Keep the folders themselves, since a store's history is found by its folder's identity."""
    for path in sorted(folder.rglob("*"), reverse=True):
        if not path.is_dir():
            path.unlink()
        elif not (saved / path.relative_to(folder)).is_dir():
            path.rmdir()
    shutil.copytree(saved, folder, dirs_exist_ok=True)


@pytest.mark.parametrize("stride", [7, 1])
def test_a_killed_sync_adds_no_count_and_no_conflict_copy_twice(synced, tmp_path, stride):
    a, b = synced("memorb")
    read = a.orb_entity("New Studio", kind="project").id
    contested = a.remember("Glaze dries overnight.", title="Glaze").id
    sync_all(a, b)
    for each, word in ((a, "quickly"), (b, "slowly")):
        each.show(read)
        each.edit(contested, replace=["Glaze dries overnight.\n", f"Glaze dries {word}.\n"])
        each.remember(f"Wedge the clay {word}.", title=f"Clay {word}")
    a.sync()
    for step in crashes(tmp_path, b.sync, stride):
        b.remember("Saved after the crash.", title="Later")
        sync_all(b, a)
        assert all(a.files[path] == data for path, data in b.files.items()), step
        assert b"recall_count: 2\n" in a.files[f"{read}.md"], step
        assert sum("-conflict-" in path for path in a.files) == 1, step
        assert all(text in b.text for text in ("dries quickly", "dries slowly", "clay quickly", "clay slowly", "crash"))


@pytest.mark.parametrize("stride", [13, 1])
@pytest.mark.parametrize("moment", ["purging", "sending", "receiving"])
def test_a_killed_purge_is_finished(synced, tmp_path, moment, stride):
    a, b = synced()
    a.remember("The landlord is called Quillfeather.", name="landlord")
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    b.edit("landlord", append="He lives upstairs.")
    steps = {"purging": lambda: a.forget("landlord", purge=True), "sending": a.sync, "receiving": b.sync}
    for earlier in list(steps)[: list(steps).index(moment)]:
        steps[earlier]()
    for step in crashes(tmp_path, steps[moment], stride):
        a.sync()
        if "landlord.md" in a.files:  # it was killed before the purge was committed
            assert moment == "purging"
            steps["purging"]()
        sync_all(a, b)
        assert a.traces_of("Quillfeather") + b.traces_of("Quillfeather") == [], step
        assert a.files == b.files, step
        assert set(a.files) == {"MEMORY.md", "kiln.md"}, step


@pytest.mark.parametrize("stride", [9, 1])
def test_a_killed_first_sync_can_be_run_again(machine, remote, tmp_path, stride):
    a, b = (machine(name).with_store("claude") for name in "ab")
    a.remember("The kiln fires on Fridays.", name="kiln")
    b.remember("The kiln fires on Mondays.", name="kiln")
    a.sync(remote=remote.path)
    for step in crashes(tmp_path, lambda: b.sync(remote=remote.path), stride):
        b.sync(remote=remote.path)
        a.sync()
        assert (a.files, len(a.files)) == (b.files, 3), step
