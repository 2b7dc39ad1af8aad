"""The harness loads only the start of `MEMORY.md`."""

import pytest
from support import said


def of_length(length, filler="x"):
    head, tail = "# Memory\n\n## People\n- Odile throws. ^odile\n\n## Stock\n- ", "\n\n## Suppliers\n- Marl and Sons.\n"
    return {"MEMORY.md": head + filler * (length - len(head) - len(tail)) + tail}


@pytest.mark.parametrize("filler", ["x", "窯"])
def test_a_write_that_just_fits_is_quiet(workspace, read, filler):
    assert workspace(of_length(19_991, filler)).remember("Bin 4.", section="People").warnings == []
    assert len(read("MEMORY.md")) == 20_000


@pytest.mark.parametrize(
    "write",
    [
        lambda memory: memory.remember("Bram glazes.", section="Suppliers"),
        lambda memory: memory.remember("Bram glazes.", section="People"),
        lambda memory: memory.checkpoint(trigger="directive", fact="Bram glazes.", section="People"),
        lambda memory: memory.edit("MEMORY#^odile", append="Bram glazes."),
        lambda memory: memory.edit("MEMORY", append="Bram glazes."),
    ],
    ids=["lands past", "pushes past", "checkpoint", "edit an entry", "edit the file"],
)
def test_a_write_past_the_cut_is_saved_and_names_what_is_lost(workspace, read, write):
    warning = said(write(workspace(of_length(20_000))))
    assert "`Suppliers`" in warning
    assert "`People`" not in warning
    assert "`Stock`" not in warning
    assert "Bram glazes." in read("MEMORY.md")


def test_a_checkpoint_warns_once_for_all_its_facts(workspace):
    saved = workspace(of_length(40_000)).checkpoint(trigger="compaction", fact=["Bin 4.", "Bram glazes."])
    assert len(saved.warnings) == 1
    assert "`Stock`, `Suppliers`" in said(saved)


def test_making_room_is_quiet(workspace):
    assert workspace(of_length(40_000)).forget("MEMORY#^odile").warnings == []


def test_the_cut_can_be_configured(workspace):
    memory = workspace(of_length(200) | {".memfold.toml": "[options]\nload_limit = 200\n"})
    assert "the 200 characters" in said(memory.remember("Bram glazes."))


def test_recall_reaches_past_the_cut(workspace):
    assert [hit.heading for hit in workspace(of_length(40_000)).recall("marl").hits] == ["Suppliers"]
