"""A change is whole or absent, whichever of its steps kills the process or fails."""

import errno
import os
from itertools import count
from pathlib import Path

import pytest
from reliability.harness import Child, Fault, allow, before_each_step, needs_fork, new_store, restore, timeless, tree
from support import ids, said, slow_except

import memfold

pytestmark = needs_fork

SHARED = "_shared/knowledge"


class Scene:
    """A store, one change to it, and what the disk holds without that change and with it."""

    def __init__(self, world, kind, layout=None):
        self.world, self.kind = world, kind
        layout = layout or OWN_LAYOUTS.get(kind, "agent-vault")
        if kind == "checkpoint":
            (world / SHARED).mkdir(parents=True, exist_ok=True)
        self.root = new_store(world / "store", layout)
        self._state = Path(os.environ["MEMFOLD_HOME"], "state")
        with memfold.open(self.root) as memory:
            memory.remember("The kiln fires to cone six.", name="kiln", title="Kiln")
            memory.remember("Glaze goes in the [[kiln]] dry.", name="glaze", title="Glaze")
            self._prepare(memory)
            self.recorded = memory.history().total
        self.absent, self._history = tree(world), tree(self._state)
        steps = []
        with before_each_step(lambda *step: steps.append(step)):
            self.change()
        self.whole, self.renames = timeless(tree(world)), sum(name == "replace" for name, _ in steps)
        assert self.whole != timeless(self.absent)

    def _prepare(self, memory):
        if self.kind == "undo":
            memory.move("kiln", "furnace")
        elif self.kind == "fix":
            (self.root / "facts/glaze.md").rename(self.root / "facts/slip.md")
            log = self.root / "log.md"
            log.write_bytes(log.read_bytes() + b"\n## 4 March 2001\n")
        elif self.kind == "two-areas":
            outside = self.world / "outside"
            outside.mkdir()
            (self.root / "index.md").rename(outside / "index.md")
            (self.root / "index.md").symlink_to(outside / "index.md")
            allow(self.root, outside)
        elif self.kind == "triage":
            (self.world / "quote.txt").write_text("Nine hundred, delivered.\n")
            memory.orb_attach("Kiln", self.world / "quote.txt")
            memory.orb_island("Pottery")

    def change(self):
        with memfold.open(self.root) as memory:
            CHANGES[self.kind](memory)

    def reset(self):
        restore(self.world, self.absent)
        restore(self._state, self._history)

    def next_write(self):
        """A write with nothing of its own to do, so that only what it recovers shows."""
        with memfold.open(self.root) as memory:
            assert memory.lint(fix=True, code="index-duplicate-line").changed == []
            return sum(change.operation != "purge" for change in memory.history().changes) - self.recorded

    def outcome(self, where):
        found = tree(self.world)
        if found == self.absent:
            return "absent"
        assert timeless(found) == self.whole, where
        return "whole"

    def assert_no_file_is_torn(self, where):
        versions = timeless(self.absent), self.whole
        for name, data in timeless(tree(self.world)).items():
            if ".memfold" not in name:
                assert data in [version.get(name) for version in versions], f"{name} at {where}"

    def dies_at(self, step, action):
        def doomed():
            with before_each_step(Fault(step)):
                action()

        return Child(doomed).was_killed()


CHANGES = {
    "create": lambda memory: memory.remember("Clay dries for a week.", name="clay"),
    "update": lambda memory: memory.remember("It fires to cone ten.", name="kiln", description="Cone ten"),
    "edit": lambda memory: memory.edit("kiln", set={"title": "Big kiln"}, append="Vent it first."),
    "move": lambda memory: memory.move("kiln", "furnace"),
    "new-folders": lambda memory: memory.move("kiln", "workshop/hot/furnace"),
    "forget": lambda memory: memory.forget("kiln"),
    "purge": lambda memory: memory.forget("kiln", purge=True),
    "undo": lambda memory: memory.undo(),
    "fix": lambda memory: memory.lint(fix=True),
    "two-areas": lambda memory: memory.remember("Clay dries for a week.", name="clay"),
    "capture": lambda memory: memory.remember("Clay dries for a week.", title="Clay"),
    "triage": lambda memory: memory.orb_triage("Kiln", to="Pottery"),
    "checkpoint": lambda memory: memory.checkpoint(
        trigger="task-complete", daily="Relined the kiln.", fact="Cones are in bin 4.", shared="Wax resists glaze."
    ),
}
# The other changes are made in agent-vault, which has a note, an index and a log in every one.
OWN_LAYOUTS = {"new-folders": "okf", "capture": "memorb", "triage": "memorb", "checkpoint": "tiered"}
SCENES = [(kind, OWN_LAYOUTS.get(kind, "agent-vault")) for kind in CHANGES] + [("create", "plain")]


@pytest.mark.parametrize(("kind", "layout"), slow_except(SCENES, ("create", "agent-vault")))
def test_a_kill_at_any_step_leaves_the_change_whole_or_absent(folder, kind, layout):
    scene, outcomes = Scene(folder, kind, layout), []
    for step in count():
        scene.reset()
        if not scene.dies_at(step, scene.change):
            break
        scene.assert_no_file_is_torn(step)
        recorded = scene.next_write()
        outcomes.append(scene.outcome(step))
        # History follows the files: it gains the change once or, for a purge, loses the note's.
        assert recorded == (0 if outcomes[-1] == "absent" else -1 if kind == "purge" else 1), step
    assert outcomes == sorted(outcomes), "one step decides the change"
    assert outcomes.count("absent") > scene.renames
    assert outcomes.count("whole") > scene.renames


# A capture fails as "create" does.
@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind for kind in CHANGES if kind != "capture"])
@pytest.mark.parametrize(("error", "lasting"), [(errno.ENOSPC, False), (errno.EACCES, True)], ids=["full", "denied"])
def test_a_failure_at_any_step_is_reported_as_what_it_left(folder, kind, error, lasting):
    scene, reports = Scene(folder, kind), []
    for step in count():
        scene.reset()
        fault, report = Fault(step, error, lasting=lasting), "done"
        try:
            with before_each_step(fault):
                scene.change()
        except memfold.MemfoldError as refusal:
            report = refusal.code
        if not fault.struck:
            break
        reports.append(report)
        scene.assert_no_file_is_torn(fault.struck)
        if not lasting and report != "done":
            assert tree(folder) == scene.absent, fault.struck
        if any(".memfold" in name for name in tree(folder)):
            scene.next_write()
        if report == "done" and not lasting and fault.struck.startswith("rmdir") and "OrbTrack" in fault.struck:
            next(scene.root.glob("memorbs/HQ/OrbTrack/*-kiln")).rmdir()  # an emptied folder that will not go is no loss
        allowed = {"done": ["whole"], "interrupted": ["whole", "absent"]}.get(report, ["absent"])
        assert scene.outcome(fault.struck) in allowed, f"{report} at {fault.struck}"
    assert {"write-failed", "done"} <= set(reports) <= {"write-failed", "interrupted", "io-error", "done"}
    assert len(reports) - reports.count("done") > scene.renames


def die_before_rename(scene, number):
    """The first rename decides the change, and each later one puts a file in place."""
    fault = Fault(number)

    def doomed():
        with before_each_step(lambda name, arguments: name == "replace" and fault(name, arguments)):
            scene.change()

    scene.reset()
    assert Child(doomed).was_killed()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["move", "new-folders", "two-areas"])
@pytest.mark.parametrize(("renames", "outcome"), [(0, "absent"), (2, "whole")])
def test_a_second_kill_during_recovery_changes_nothing_about_the_outcome(folder, kind, renames, outcome):
    scene = Scene(folder, kind)
    for step in count():
        die_before_rename(scene, renames)
        if not scene.dies_at(step, scene.next_write):
            break
        assert scene.next_write() == (outcome == "whole"), step
        assert scene.outcome(step) == outcome
    assert step > 5


@pytest.mark.slow
def test_recovery_keeps_what_an_editor_saved_after_the_crash_even_if_it_is_killed_too(folder):
    scene = Scene(folder, "move")
    saved = scene.absent["store/agent/log.md"] + b"\nA line by hand.\n"
    for step in count():
        die_before_rename(scene, 3)
        (scene.root / "log.md").write_bytes(saved)
        was_killed = scene.dies_at(step, scene.next_write)
        assert scene.next_write() == 0
        assert tree(folder) == scene.absent | {"store/agent/log.md": saved}, step
        if not was_killed:
            break
    assert step > 5


def test_a_reader_warns_of_an_interrupted_write_and_leaves_it_to_the_next_writer(folder):
    scene = Scene(folder, "create")
    die_before_rename(scene, 2)
    left = tree(folder)
    with memfold.open(scene.root) as memory:
        found = memory.recall("cone")
        assert ids(found.hits) == ["facts/kiln"]
        assert "was interrupted" in said(found)
        assert tree(folder) == left
        assert "finished an interrupted `remember` of facts/clay" in said(memory.remember("Wax resists glaze."))
        assert memory.list().warnings == []


@pytest.mark.parametrize("kind", ["move", "new-folders", "two-areas", "triage", "checkpoint"])
def test_a_recovered_change_can_be_undone(folder, kind):
    scene = Scene(folder, kind)
    die_before_rename(scene, 2)
    with memfold.open(scene.root) as memory:
        memory.undo()
    assert tree(folder) == scene.absent


@pytest.mark.slow
def test_an_agent_that_dies_in_a_checkpoint_neither_blocks_nor_harms_one_that_shares_its_folder(folder):
    (folder / SHARED).mkdir(parents=True)
    neighbour = new_store(folder / "neighbour", "tiered")
    scene, outcomes = Scene(folder, "checkpoint"), set()
    for number in range(scene.renames):
        die_before_rename(scene, number)
        with memfold.open(neighbour) as memory:
            note = Path(memory.remember("Slip joins clay.", scope="shared").path)
        scene.next_write()
        assert "Slip joins clay." in note.read_text()
        note.unlink()
        outcomes.add(scene.outcome(number))
    assert outcomes == {"absent", "whole"}


def test_a_process_with_another_home_finishes_the_change(folder, tmp_path, monkeypatch):
    scene = Scene(folder, "move")
    die_before_rename(scene, 2)
    monkeypatch.setenv("MEMFOLD_HOME", str(tmp_path / "other"))
    scene.next_write()
    assert scene.outcome("another home") == "whole"


def test_an_interrupt_from_the_keyboard_takes_the_change_back_at_once(folder):
    scene, renames = Scene(folder, "move"), count()

    def interrupt(name, arguments):
        if name == "replace" and next(renames) == 3:
            raise KeyboardInterrupt

    scene.reset()
    with pytest.raises(KeyboardInterrupt), before_each_step(interrupt):
        scene.change()
    assert tree(folder) == scene.absent


def test_a_disk_without_hard_links_is_written_and_undone_alike(folder):
    scene, refusals = Scene(folder, "edit"), []

    def no_links(name, arguments):
        if name == "link":
            refusals.append(arguments)
            raise OSError(errno.EPERM, "no hard links")

    scene.reset()
    with before_each_step(no_links), memfold.open(scene.root) as memory:
        scene.change()
        assert scene.outcome("no links") == "whole"
        memory.undo()
    assert tree(folder) == scene.absent
    assert len(refusals) == 6


@pytest.mark.slow
def test_a_kill_from_outside_loses_no_write_that_was_reported(folder):
    root, reported = new_store(folder, "agent-vault"), set()

    def write_on(attempt, pipe):
        with memfold.open(root) as memory:
            for number in count():
                written = memory.remember(f"Shelf {attempt} holds {number} pots.", name=f"shelf-{attempt}-{number}")
                os.write(pipe, f"{written.id}\n".encode())

    for attempt in range(8):
        reading, writing = os.pipe()
        child = Child(write_on, attempt, writing)
        os.close(writing)
        with open(reading) as pipe:
            reported.add(pipe.readline().strip())
            for _ in range(200_000):  # aim at the middle of the next write; any other moment must do as well
                if (root / ".memfold-journal" / f"{attempt % 3}.{'old' if attempt % 3 else 'new'}").exists():
                    break
            assert child.kill()
            reported.update(pipe.read().split())
    with memfold.open(root) as memory:
        memory.remember("The last word.", name="last")
        notes = ids(memory.list().notes)
    assert reported <= set(notes)
    assert sorted(tree(root)) == ["facts", *sorted(f"{id}.md" for id in notes), "index.md", "log.md"]
    for name in ("index.md", "log.md"):
        text = (root / name).read_text()
        assert [text.count(f"({id}.md)") for id in notes] == [1] * text.count("](")
