"""Many writers and readers in one store: nothing is lost or refused."""

import os
import re
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import pytest
from reliability.harness import Child, before_each_step, needs_fork, new_store, tree
from support import LAYOUTS, ids, lay_out
from traits import traits_of, unstamped

import memfold

WRITERS = range(8)
INDEXES = {"claude": "MEMORY.md", "agent-vault": "index.md", "okf": "index.md"}


def linked(file):
    return re.findall(r"\]\(/?(?:facts/)?([\w-]+)\.md\)", file.read_text())


def work(memory, writer, layout):
    traits = traits_of(layout)
    results = [
        memory.remember(f"Potter {writer} throws bowls.", name=f"kept-{writer}", **traits.own_note),
        memory.remember(f"Potter {writer} is away.", name=f"gone-{writer}", title=f"Gone {writer}", **traits.own_note),
        memory.edit("rota", append=f"- shift {writer}"),
        memory.forget(f"gone-{writer}"),
    ]
    forgotten = "archived" if traits.archives else "deleted"
    assert [result.action for result in results] == ["created", "created", "updated", forgotten]
    assert [warning for result in results for warning in result.warnings if "append-only" not in warning] == []


def read(memory, layout):
    traits = traits_of(layout)
    found, listed, shown = memory.recall("rota of the studio"), memory.list(), memory.show("rota")
    assert shown.id in ids(found.hits)
    assert shown.id in ids(listed.notes)
    opening = re.escape(traits.body("Rota", "The rota of the studio."))
    assert re.fullmatch(rf"\s*{opening}\s*(- shift \d\n)*", shown.body)
    warnings = found.warnings + listed.warnings + shown.warnings
    assert [each for each in warnings if not (traits.archives and "Pass `archived`" in each)] == []
    context = memory.context()
    assert set(traits.context(shown.id)) <= {*context.included, *context.omitted}
    assert memory.links("rota").incoming == []
    memory.history(k=2)
    memory.lint()


def studio(folder, layout):
    root, options = new_store(folder, layout), traits_of(layout).own_note
    with memfold.open(root) as memory:
        memory.remember("The rota of the studio.", name="rota", title="Rota", description="Who works when", **options)
    return root


def assert_nothing_was_lost(root, layout):
    kept = [*(f"kept-{writer}" for writer in WRITERS), "rota"]
    with memfold.open(root) as memory:
        notes = traits_of(layout).added(memory.list().notes)
        assert sorted(unstamped(Path(id).name) for id in ids(notes)) == kept
        assert len(memory.recall("bowls").hits) == len(WRITERS)
        assert memory.recall("away").hits == []
        assert sorted(re.findall(r"shift (\d)", memory.show("rota").body)) == [*map(str, WRITERS)]
        assert memory.lint().diagnostics == []
    assert [name for name in tree(root) if ".memfold" in name and name != ".memfold.toml"] == []
    if layout in INDEXES:
        assert sorted(linked(root / INDEXES[layout])) == kept
    if layout in ("agent-vault", "okf"):
        gone = [f"gone-{writer}" for writer in WRITERS]
        assert Counter(linked(root / "log.md")) == Counter(kept + gone * 2 + ["rota"] * len(WRITERS))
    if layout == "memorb":
        events = re.findall(r"^## \[.*\] (\w+) \|", (root / "memorbs/log.md").read_text("utf-8"), re.MULTILINE)
        assert Counter(events) == {"ingest": 17, "archive": 8}


def run_processes(root, layout, done, home_of=None):
    def writer(number):
        if home_of:
            os.environ["MEMFOLD_HOME"] = str(home_of(number))
        with memfold.open(root) as memory:
            work(memory, number, layout)

    def reader():
        with memfold.open(root) as memory:
            read(memory, layout)
            while not done.exists():
                time.sleep(0.05)  # leave the writers some of the processor
                read(memory, layout)

    readers = [Child(reader) for _ in range(2)]
    with ExitStack() as ending:
        for child in readers:
            ending.callback(child.result)
        ending.callback(done.touch)
        for number in WRITERS:
            ending.callback(Child(writer, number).result)


@needs_fork
@pytest.mark.parametrize("layout", [*LAYOUTS, "memorb", "tiered"])
def test_eight_processes_write_while_others_read(folder, tmp_path, layout):
    root = studio(folder, layout)
    run_processes(root, layout, tmp_path / "done")
    assert_nothing_was_lost(root, layout)
    with memfold.open(root) as memory:
        operations = Counter(change.operation for change in memory.history(k=100).changes)
    assert operations == {"init": 1, "remember": 17, "edit": 8, "forget": 8}


@pytest.mark.slow
@needs_fork
def test_processes_with_different_homes_exclude_each_other(folder, tmp_path):
    root = studio(folder, "agent-vault")
    run_processes(root, "agent-vault", tmp_path / "done", lambda number: tmp_path / f"home-{number}")
    assert_nothing_was_lost(root, "agent-vault")


@pytest.mark.slow
@pytest.mark.parametrize("sharing", [True, False], ids=["one-object", "an-object-each"])
def test_eight_threads_write_while_others_read(folder, sharing):
    root = studio(folder, "agent-vault")

    def read_often(memory):
        for _ in range(6):
            read(memory, "agent-vault")

    with ExitStack() as opened, ThreadPoolExecutor(10) as pool:
        memories = [opened.enter_context(memfold.open(root)) for _ in range(1 if sharing else 10)] * 10
        writers = [pool.submit(work, memories[number], number, "agent-vault") for number in WRITERS]
        readers = [pool.submit(read_often, each) for each in memories[8:10]]
        for thread in writers + readers:
            thread.result()
    assert_nothing_was_lost(root, "agent-vault")


@pytest.mark.slow
@needs_fork
def test_checkpoints_from_two_workspaces_lose_no_entry_and_no_shared_note(folder):
    shared = folder / "_shared/knowledge"
    shared.mkdir(parents=True)
    roots = [new_store(folder / name, "tiered") for name in ("even", "odd")]

    def checkpoint(number):
        opening = "The shelf by the door of the drying room is kept for one potter."  # so all derive one name
        texts = {"daily": f"Fired No. {number}", "fact": f"Bin No. {number}", "shared": f"{opening}\n\nNo. {number}"}
        with memfold.open(roots[number % 2]) as memory:
            memory.checkpoint(trigger="task-complete", **texts)

    def numbers_in(files):
        return sorted(int(number) for file in files for number in re.findall(r"No\. (\d)", file.read_text()))

    for child in [Child(checkpoint, number) for number in WRITERS]:
        child.result()
    assert numbers_in(shared.iterdir()) == [*WRITERS]
    for first, root in enumerate(roots):
        days = root.glob("memory/60-daily/*.md")
        assert numbers_in(days) == numbers_in([root / "MEMORY.md"]) == [*WRITERS[first::2]]


@pytest.mark.slow
def test_twenty_commands_at_once_make_twenty_notes_index_lines_and_log_entries(folder, cli):
    root, names = new_store(folder, "agent-vault"), [f"jar-{number:02}" for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        runs = [*pool.map(lambda name: cli("remember", f"{name} is full.", "--name", name, "--store", root), names)]
    assert [(run.status, run.out.split()[:2]) for run in runs] == [(0, ["created", f"facts/{n}"]) for n in names]
    assert sorted(file.stem for file in (root / "facts").iterdir()) == names
    assert sorted(linked(root / "index.md")) == sorted(linked(root / "log.md")) == names


@pytest.mark.slow
@needs_fork
def test_writers_that_derive_one_name_each_get_a_note(folder):
    root = new_store(folder, "claude")

    def remember(number):
        with memfold.open(root) as memory:
            return memory.remember(
                f"The shelf by the door of the drying room is kept for one potter.\n\nNo. {number}"
            ).id

    written = [child.result() for child in [Child(remember, number) for number in WRITERS]]
    assert [(root / f"{id}.md").read_text().split()[-1] for id in written] == [*map(str, WRITERS)]
    assert sorted(linked(root / "MEMORY.md")) == sorted(written)


@needs_fork
def test_a_killed_holder_leaves_the_store_unlocked_and_never_held_up_a_reader(folder):
    root = studio(folder, "claude")

    def stop_at_journal(name, arguments):
        if name == "mkdir" and str(arguments[0]).endswith(".memfold-journal"):
            os.kill(os.getpid(), signal.SIGSTOP)

    def hold():
        with before_each_step(stop_at_journal), memfold.open(root) as memory:
            memory.remember("Never saved.", name="never")

    def wait():
        with memfold.open(root) as memory:
            return memory.remember("Saved after the wait.", name="waiter").action

    holder = Child(hold)
    assert os.WIFSTOPPED(os.waitpid(holder.pid, os.WUNTRACED)[1])
    try:
        waiter = Child(wait)
        with memfold.open(root) as memory:
            assert ids(memory.list().notes) == ["rota"]
        assert (root / ".memfold.lock").exists()
    finally:
        assert holder.kill()
    assert waiter.result() == "created"
    assert sorted(tree(root)) == ["MEMORY.md", "rota.md", "waiter.md"]


def save_in_place(file, text):
    file.write_text(text)


def save_by_rename(file, text):
    file.with_suffix(".tmp").write_text(text)
    file.with_suffix(".tmp").replace(file)


# One gap remains: no portable call sees an editor's rename that lands just before memfold's own.
@pytest.mark.parametrize(
    ("save", "moment"),
    [*product([save_in_place, save_by_rename], ["mkdir", "fsync", "link"]), (save_in_place, "replace")],
)
def test_what_an_editor_saves_between_the_read_and_the_write_is_kept(memory_of, folder, save, moment):
    memory, saves = memory_of({"rota.md": "- Monday\n"}, "plain"), []

    def editor(name, arguments):
        is_note = name != "replace" or Path(arguments[1]).name == "rota.md"
        if name == moment and is_note and (folder / ".memfold.lock").exists() and not saves:
            saves.append(name)
            save(folder / "rota.md", "- Monday\n- by hand\n")

    with before_each_step(editor):
        memory.edit("rota", append="- by memfold")
    assert tree(folder) == {"rota.md": b"- Monday\n- by hand\n- by memfold\n"}


def test_an_editor_that_keeps_saving_wins_and_the_write_is_refused(memory_of, folder):
    memory, saves = memory_of({"rota.md": "- Monday\n"}, "plain"), []

    def editor(name, arguments):
        if name == "link":
            saves.append(f"- save {len(saves)}\n")
            save_in_place(folder / "rota.md", saves[-1])

    with before_each_step(editor), pytest.raises(memfold.MemfoldError, match="another program") as caught:
        memory.edit("rota", append="- by memfold")
    assert caught.value.code == "conflict"
    assert tree(folder) == {"rota.md": saves[-1].encode()}


def test_a_note_that_an_editor_creates_meanwhile_is_not_overwritten(memory_of, folder):
    memory = memory_of({"MEMORY.md": ""}, "claude")

    def editor(name, arguments):
        if name == "fsync" and not (folder / "clay-dries.md").exists():
            lay_out(folder, {"clay-dries.md": "By hand.\n"})

    with before_each_step(editor):
        written = memory.remember("Clay dries.")
    assert (folder / "clay-dries.md").read_text() == "By hand.\n"
    assert linked(folder / "MEMORY.md") == [written.id] == ["clay-dries-2"]
