import os
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from reliability.harness import configure, new_store
from support import LAYOUTS, as_stored, refused, said

import memfold


@pytest.fixture
def memory(memory_of):
    return memory_of({"kiln.md": "Cone six.\n", "glaze.md": "Into the [[kiln]].\n"}, "plain")


def history_file():
    [file] = Path(os.environ["MEMFOLD_HOME"], "state", "history").iterdir()
    return file


def tamper(statement, *values):
    with closing(sqlite3.connect(history_file())) as db, db:
        db.execute(statement, values)


def numbers(memory, *arguments, **options):
    return [change.change for change in memory.history(*arguments, **options).changes]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_write_is_listed_newest_first_with_its_time_operation_and_files(folder, layout):
    start = datetime.now(UTC).replace(microsecond=0)
    with memfold.open(new_store(folder, layout)) as memory:
        writes = [
            memory.remember("Cone six.", name="kiln"),
            memory.edit("kiln", append="Vent it."),
            memory.move("kiln", "furnace"),
            memory.forget("furnace"),
            memory.undo(),
        ]
        changes = memory.history().changes
    assert [change.operation for change in changes] == ["undo", "forget", "move", "edit", "remember", "init"]
    assert [(change.id, change.changed) for change in changes[:5]] == [(w.id, w.changed) for w in writes[::-1]]
    assert [(change.undoes, change.undone_by) for change in changes[:3]] == [(5, None), (None, 6), (None, None)]
    assert all(start <= datetime.fromisoformat(change.time) <= datetime.now(UTC) for change in changes)


@pytest.mark.parametrize(
    ("write", "diff"),
    [
        (
            lambda memory, **options: memory.edit("kiln", replace=("six", "ten"), **options),
            "--- a/kiln.md\n+++ b/kiln.md\n@@ -1,1 +1,1 @@\n-Cone six.\n+Cone ten.\n",
        ),
        (
            lambda memory, **options: memory.forget("kiln", **options),
            "--- a/kiln.md\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-Cone six.\n",
        ),
        (
            lambda memory, **options: memory.move("kiln", "oven", **options),
            "--- a/kiln.md\n+++ b/oven.md\n"
            "--- a/glaze.md\n+++ b/glaze.md\n@@ -1,1 +1,1 @@\n-Into the [[kiln]].\n+Into the [[oven]].\n",
        ),
    ],
    ids=["edit", "forget", "move"],
)
def test_the_diff_is_the_one_that_a_dry_run_gave(memory, write, diff):
    assert write(memory, dry_run=True).diff == diff
    write(memory)
    assert [change.diff for change in memory.history().changes] == [diff]


def test_reads_refusals_and_writes_that_change_nothing_are_not_listed(memory, folder):
    memory.recall("cone")
    memory.edit("kiln", unset="absent")
    memory.lint(fix=True)
    with refused(folder, "exists"):
        memory.move("kiln", "glaze")
    assert (memory.history().changes, memory.history().total) == ([], 0)


def test_a_notes_history_follows_it_through_a_move_and_outlives_it(memory, folder):
    memory.edit("kiln", append="Vent it.")
    memory.edit("glaze", append="Sieve it.")
    memory.move("kiln", "shed/oven")
    assert numbers(memory, "oven") == [3, 1]
    assert numbers(memory, "glaze") == [3, 2]
    memory.forget("oven")
    assert numbers(memory, "oven") == numbers(memory, "shed/oven") == [4, 3, 1]
    with refused(folder, "not-found"):
        memory.history("wheel")


def test_a_page_gives_the_total(memory):
    for number in range(4):
        memory.edit("kiln", set={"firings": number})
    assert numbers(memory, k=2, offset=1) == [3, 2]
    assert memory.history(k=1).total == 4


def test_each_store_has_its_own_history_outside_it_and_private(memory, folder, tmp_path):
    memory.edit("kiln", append="Vent it.")
    assert sorted(os.listdir(folder)) == ["glaze.md", "kiln.md"]
    assert stat.S_IMODE(history_file().stat().st_mode) == as_stored(0o600)
    (tmp_path / "other").mkdir()
    with memfold.open(tmp_path / "other") as other:
        assert other.history().total == 0


def test_only_the_configured_number_of_changes_is_kept(memory, folder):
    configure("history_changes = 2\n")
    for number in range(4):
        memory.edit("kiln", set={"firings": number})
    assert numbers(memory) == [4, 3]
    with refused(folder, "not-found", "expired"):
        memory.undo(2)


def test_a_limit_of_no_changes_keeps_no_history(memory):
    configure("history_changes = 0\n")
    memory.edit("kiln", append="Vent the flue.")
    assert numbers(memory) == []


@pytest.mark.parametrize(("setting", "days"), [("", 90), ("history_days = 7\n", 7)])
def test_changes_expire_after_the_configured_days(memory, setting, days):
    configure(setting)
    memory.edit("kiln", set={"firings": 1})
    memory.edit("kiln", set={"firings": 2})
    for number, age in ((1, days + 1), (2, days - 1)):
        then = datetime.now(UTC) - timedelta(days=age)
        tamper("UPDATE changes SET time = ? WHERE number = ?", f"{then:%Y-%m-%dT%H:%M:%SZ}", number)
    memory.edit("kiln", set={"firings": 3})
    assert numbers(memory) == [3, 2]


@pytest.mark.parametrize("setting", ["history_days = -1", "history_changes = 'many'", "history_days = true"])
def test_a_retention_that_is_no_count_is_refused(memory, folder, setting):
    configure(setting)
    with refused(folder, "bad-config", "must be a whole number"):
        memory.edit("kiln", append="Vent it.")


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda: tamper("PRAGMA user_version = 999"), "from a later memfold"),
        (lambda: history_file().write_bytes(b"junk" * 2000), "delete it"),
    ],
    ids=["later-version", "damaged"],
)
def test_a_history_that_cannot_be_used_is_left_alone_and_costs_only_the_undo(memory, folder, spoil, advice):
    memory.edit("kiln", append="Vent it.")
    spoil()
    spoiled = history_file().read_bytes()
    for command in (memory.history, memory.undo):
        with refused(folder, "bad-history", advice):
            command()
    assert "cannot be undone" in said(memory.edit("glaze", append="Sieve it."))
    assert (folder / "glaze.md").read_text() == "Into the [[kiln]].\n\nSieve it.\n"
    assert history_file().read_bytes() == spoiled


def test_the_command_prints_each_change_with_its_diff(memory, folder, cli):
    memory.edit("kiln", replace=("six", "ten"))
    [change] = memory.history().changes
    assert cli("history", "--store", folder).out.splitlines() == [
        f"1  {change.time}  edit kiln",
        "    --- a/kiln.md",
        "    +++ b/kiln.md",
        "    @@ -1,1 +1,1 @@",
        "    -Cone six.",
        "    +Cone ten.",
        "1 change",
    ]
