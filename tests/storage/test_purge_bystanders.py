"""A purge finds its own note after changes by hand, and leaves the past of the notes around it."""

from pathlib import Path

import pytest
from leftovers import SECRET, copies
from reliability.harness import new_store
from support import LAYOUTS, text_of

import memfold


def operations(memory):
    return [change.operation for change in memory.history().changes]


@pytest.mark.parametrize("layout", LAYOUTS)
class TestNotes:
    @pytest.fixture
    def memory(self, folder, layout):
        with memfold.open(new_store(folder, layout)) as memory:
            yield memory

    def test_a_merge_that_only_changed_its_link_stays_in_history(self, memory, folder):
        memory.remember("The door is red.", name="door")
        memory.remember(f"The gate opens to {SECRET}.", name="gate")
        memory.remember("See [[gate]].", name="kiln")
        memory.merge("door", "gate")
        memory.forget("kiln", purge=True)
        assert "merge" in operations(memory)
        memory.forget("door", purge=True)
        assert copies(folder) == set()

    def test_a_move_of_another_note_to_its_old_name_can_be_undone(self, memory):
        gate = memory.remember("It is by the [[kiln]].", name="gate").id
        door = memory.move(gate, "door").id
        kiln = memory.remember("It is hot.", name="kiln").id
        memory.move(kiln, gate)
        memory.forget(door, purge=True)
        memory.undo(5)
        assert memory.show(kiln).body.strip() == "It is hot."

    def test_it_was_renamed_and_reworded_by_hand(self, memory, folder):
        gate = Path(memory.remember(f"The gate opens to {SECRET}.", name="gate").path)
        door = gate.rename(gate.with_name("door.md"))
        door.write_bytes(door.read_bytes().replace(b"opens", b"now opens"))
        memory.forget("door", purge=True)
        assert copies(folder) == set()

    def test_it_was_renamed_by_hand_and_another_note_took_its_path(self, memory, folder):
        gate = Path(memory.remember(f"The gate opens to {SECRET}.", name="gate").path)
        gate.rename(gate.with_name("door.md"))
        gate.write_bytes(b"The hinge needs oil.\n")
        memory.forget("door", purge=True)
        assert (copies(folder), text_of(gate)) == (set(), "The hinge needs oil.\n")

    def test_a_renamed_note_with_the_same_header_and_reason_keeps_its_history(self, memory):
        shared = {"tag": ["studio"], "why": "The studio is locked every evening at nine, and only the keyholder opens."}
        kiln = Path(memory.remember("It is hot.", name="kiln", **shared).path)
        memory.remember("Painted red.", name="gate", **shared)
        kiln.rename(kiln.with_name("oven.md"))
        memory.forget("gate", purge=True)
        assert operations(memory) == ["purge", "remember", "init"]


def test_an_edit_that_listed_it_in_another_note_can_be_undone(memory_of, folder):
    memory = memory_of({"gate.md": "Red.\n", "kiln.md": "Cone six.\n"})
    memory.edit("kiln", replace=("six.", "ten.\n\n- [[gate]]"))
    memory.forget("gate", purge=True)
    memory.undo(1)
    assert text_of(folder / "kiln.md") == "Cone six.\n"


def test_a_forgotten_note_that_spoke_of_it_comes_back_whole(memory_of, folder):
    memory = memory_of({"gate.md": "Red.\n", "kiln.md": "Cone six.\n\n- Avoid [[gate]]\n"})
    memory.forget("kiln")
    memory.forget("gate", purge=True)
    memory.undo(1)
    assert text_of(folder / "kiln.md") == "Cone six.\n\n- Avoid [[gate]]\n"


def test_an_entry_that_was_reworded_by_hand_is_erased_and_a_like_one_is_kept(folder):
    with memfold.open(new_store(folder, "tiered")) as memory:
        memory.forget(memory.remember("The gate opens to all.").id)
        file = Path(memory.remember(f"The gate opens to {SECRET}.").path)
        file.write_bytes(file.read_bytes().replace(b"The gate", b"The back gate"))
        memory.forget(memory.recall("gate").hits[0].id, purge=True)
        assert copies(folder) == set()
        memory.undo(3)
    assert "The gate opens to all." in text_of(file)


def test_an_unreadable_note_stops_neither_a_purge_nor_a_replica(folder, tmp_path, unprivileged_cli):
    def run(replica, *words):
        env = {"MEMFOLD_HOME": str(tmp_path / replica), "MEMFOLD_TOKENS": str(tmp_path / "tokens.json")}
        done = unprivileged_cli(*words, "--store", folder, env=env)
        assert done.status == 0, done.err
        return done.out

    with pytest.MonkeyPatch.context() as patch:
        for replica, name in (("a", "kiln"), ("b", "clay")):
            patch.setenv("MEMFOLD_HOME", str(tmp_path / replica))
            with memfold.open(folder, layout="plain") as memory:
                Path(memory.remember(f"The {name} is hot.", name=name).path).chmod(0)
                memory.remember(f"The gate opens to {SECRET} from the {name}.", name="gate", overwrite=True)
    run("a", "forget", "gate", "--purge")
    assert SECRET not in run("b", "history", "--json")
