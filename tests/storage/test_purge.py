"""`forget --purge` leaves no copy of a secret that memfold made."""

import os
from pathlib import Path

import pytest
from leftovers import SECRET, copies
from reliability.harness import Child, Fault, before_each_step, needs_fork, new_store, tree
from support import LAYOUTS, contents, deletes_open_files, ids, lay_out, refused, said, text_of

import memfold


@pytest.fixture(params=LAYOUTS)
def memory(request, folder):
    with memfold.open(new_store(folder, request.param)) as memory:
        memory.remember("The kiln fires to cone six.", name="kiln")
        memory.remember(f"The gate opens to {SECRET}.", name="gate", title=f"Gate {SECRET}")
        yield memory


def test_no_copy_is_left_in_the_store_the_history_or_any_catalog(memory, folder):
    memory.edit("gate", append=f"Still {SECRET}.", reason=f"checked {SECRET}")
    memory.remember("Clay dries.", name="clay")
    assert len(memory.recall(SECRET, all=True).hits) == 1
    assert copies(folder) == {"store", "state", "cache", "terms"}
    purged = memory.forget("gate", purge=True)
    assert copies(folder) == set()
    assert purged.action == "purged"
    assert "cannot be undone. Git, backups and sync tools keep their own copies" in said(purged)
    assert memory.recall(SECRET).hits == memory.recall(SECRET, all=True).hits == []
    assert [Path(id).name for id in ids(memory.list(archived=True).notes)] == ["clay", "kiln"]
    assert memory.lint().diagnostics == []


def test_it_cannot_be_undone_and_other_writes_still_can(memory, folder):
    memory.remember("Clay dries.", name="clay")
    memory.forget("gate", purge=True)
    with refused(folder, "not-found"):
        memory.undo(3)
    for number in (None, 5):
        with refused(folder, "purged", "cannot be undone"):
            memory.undo(number)
    assert [Path(memory.undo(number).id).name for number in (4, 2)] == ["clay", "kiln"]
    assert (memory.list().notes, copies(folder)) == ([], set())


PASTS = {
    "forgotten": lambda memory: memory.forget("gate").id,
    "moved": lambda memory: memory.move("gate", "door").id,
    "moved-and-forgotten": lambda memory: memory.forget(memory.move("gate", "door").id).id,
    "undone": lambda memory: memory.undo().id,
    "reworded": lambda memory: memory.remember("Ask.", name="gate", title="Gate", description="Ask", overwrite=True).id,
    "superseded": lambda memory: memory.remember("Ask.", name="new-gate", supersedes="gate") and "gate",
    "move-undone": lambda memory: memory.move("gate", "door") and memory.undo() and "gate",
}


@pytest.mark.parametrize("memory", ["agent-vault"], indirect=True)
@pytest.mark.parametrize("past", PASTS)
def test_whatever_became_of_the_note_its_past_is_erased(memory, folder, past):
    id = PASTS[past](memory)
    assert "state" in copies(folder)
    memory.forget(id, purge=True)
    assert copies(folder) == set()


@pytest.mark.parametrize("memory", ["plain"], indirect=True)
def test_a_plain_forget_keeps_the_history_that_undo_needs(memory, folder):
    memory.forget("gate")
    assert "state" in copies(folder)


@pytest.mark.parametrize("line", ["- [Gate](gate.md) — {}\n", "- [[gate]] — {}\n", "- gate.md — {}\n"])
def test_a_repair_that_touched_only_its_index_line_is_erased_too(memory_of, folder, line):
    memory = memory_of({"MEMORY.md": line.format(SECRET) * 2, "gate.md": f"{SECRET}\n"}, "claude")
    assert memory.lint(fix=True).fixed == 1
    memory.forget("gate", purge=True)
    assert copies(folder) == set()


def test_only_its_own_log_entries_and_emptied_days_go(memory_of, folder):
    kept = "## 2031-03-02\r\n\r\n* **Create**: [Kiln](kiln.md)\r\n"
    log = (
        f"# Log\r\n\r\n## 2031-03-04\r\n\r\n* **Update**: [Gate](/gate.md) - now\r\n  {SECRET}\r\n\r\n"
        f"{kept}* **Create**: [[gate]] {SECRET}\r\n"
    )
    memory_of({"log.md": log, "gate.md": f"{SECRET}\n", "kiln.md": "Hot.\n"}, "okf").forget("gate", purge=True)
    assert text_of(folder / "log.md") == f"# Log\r\n\r\n{kept}"


def test_catalogs_of_the_same_files_under_another_layout_or_root_are_erased(folder):
    lay_out(folder, {"shed/gate.md": f"{SECRET}\n"})
    for root, layout in ((folder, "plain"), (folder / "shed", "okf"), (folder / "shed", "plain")):
        with memfold.open(root, layout=layout) as memory:
            assert len(memory.recall(SECRET).hits) == 1
    with memfold.open(folder / "shed", layout="plain") as memory:
        memory.forget("gate", purge=True)
    assert copies(folder) == set()


@pytest.mark.parametrize("memory", ["claude"], indirect=True)
@deletes_open_files
def test_a_reader_that_was_open_all_along_stops_finding_it(memory, folder):
    with memfold.open(folder) as reader:
        assert len(reader.recall(SECRET).hits) == 1
        memory.forget("gate", purge=True)
        assert (reader.recall(SECRET).hits, len(reader.recall("cone").hits)) == ([], 1)
    assert copies(folder) == set()


@needs_fork
def test_a_purge_that_is_killed_while_it_erases_is_finished_by_the_next_write(folder):
    with memfold.open(new_store(folder, "agent-vault")) as memory:
        memory.remember(f"The gate opens to {SECRET}.", name="gate")

    def purge():
        fault = Fault(2)

        def in_catalog(name, arguments):
            if name == "unlink" and not os.path.isabs(arguments[0]):
                fault(name, arguments)

        with before_each_step(in_catalog), memfold.open(folder) as memory:
            memory.forget("gate", purge=True)

    assert Child(purge).was_killed()
    with memfold.open(folder) as memory:
        assert "finished an interrupted `purge`" in said(memory.remember("Clay dries."))
    assert copies(folder) == set()


@pytest.mark.parametrize("memory", ["okf"], indirect=True)
def test_a_dry_run_erases_nothing(memory, folder):
    before = tree(folder)
    assert f"-The gate opens to {SECRET}.\n" in memory.forget("gate", purge=True, dry_run=True).diff
    assert (tree(folder), memory.history().total) == (before, 3)


def test_the_command_warns_and_never_prints_the_secret(folder, cli):
    run = cli("forget", "gate", "--purge", "--store", lay_out(folder, {"gate.md": f"{SECRET}\n"}))
    assert (run.status, run.out) == (0, f"purged gate\n  {folder / 'gate.md'}\n")
    assert "cannot be undone" in run.err
    assert copies(folder) == set()


def everything_kept(memory, folder):
    return str(contents(folder)) + "".join(change.diff for change in memory.history(k=100).changes)


def test_a_note_that_was_renamed_by_hand_is_erased_under_its_old_name(memory_of, folder):
    memory = memory_of({}, "claude")
    memory.remember("The door code is zebrafour.", name="door")
    (folder / "door.md").rename(folder / "gate.md")
    memory.forget("gate", purge=True)
    assert "zebrafour" not in everything_kept(memory, folder)


def test_the_fact_that_it_superseded_loses_its_name_and_holds_again(memory_of, folder):
    memory = memory_of({}, "claude")
    memory.remember("The host is alpha.", title="Host")
    memory.forget(memory.remember("The code is zebrafour.", supersedes="host").id, purge=True)
    assert "zebrafour" not in everything_kept(memory, folder)
    assert memory.context().included == ["host"]


def test_an_enclosing_stores_history_is_erased_and_a_namesakes_is_not(memory_of, folder):
    outer = memory_of({"a/setup.md": "One.\n", "b/setup.md": "Two.\n"})
    outer.edit("a/setup", append="zebrafour")
    outer.edit("b/setup", append="harmless")
    with memfold.open(folder / "a") as inner:
        inner.forget("setup", purge=True)
    assert [change.id for change in outer.history().changes] == ["b/setup"]


@pytest.mark.parametrize("purged", ["older", "newer"])
@pytest.mark.parametrize(
    "types", ["fact fact", "daily daily", "daily fact", "fact daily", "fact decision", "daily decision"]
)
def test_no_link_of_a_supersession_names_a_purged_entry(memory_of, folder, types, purged):
    memory, id, facts = memory_of({}, "tiered"), None, {}
    for age, type in zip(("older", "newer"), types.split(), strict=True):
        word = SECRET if age == purged else "alder"
        id = facts[age] = memory.remember(f"The gate is {word}.", title=f"Gate {word}", type=type, supersedes=id).id
    memory.forget(memory.show(facts[purged]).id, purge=True)
    assert SECRET not in everything_kept(memory, folder)
    assert ids(memory.recall("gate").hits) == ([facts["newer"]] if purged == "older" else [])


@pytest.mark.parametrize("end", ["", "valid_until: 2020-01-02\n"])
def test_a_note_that_a_purged_entry_had_superseded_loses_its_name_and_stays_retired(memory_of, folder, end):
    note = f"---\nsuperseded_by: '[[MEMORY#^{SECRET}]]'\n{end}---\nThe gate is red.\n"
    memory = memory_of({"MEMORY.md": f"- The gate is blue. ^{SECRET}\n", "memory/20-domains/gate.md": note}, "tiered")
    assert "stays retired" in said(memory.forget(f"MEMORY#^{SECRET}", purge=True))
    assert "superseded_by" not in str(contents(folder))
    assert (copies(folder), memory.recall("gate").hits) == (set(), [])


@pytest.mark.parametrize("type", ["fact", "daily"])
def test_an_entry_still_held_in_its_day_once_its_successor_is_purged(memory_of, stop_clock, type):
    move_clock, memory = stop_clock("2031-03-01T12:00"), memory_of({}, "tiered")
    older = memory.remember("The gate is red.", type=type).id
    move_clock("2031-03-09T12:00")
    memory.forget(memory.remember("The gate is blue.", supersedes=older).id, purge=True)
    assert memory.recall("gate").hits == []
    assert ["red" in hit.snippet for hit in memory.recall("gate", as_of="2031-03-05").hits] == [True]
