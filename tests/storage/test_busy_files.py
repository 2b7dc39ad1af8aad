"""Windows cannot replace or delete a file that another program has open. A write waits briefly, or fails whole."""

import errno
import os
import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import contents, refused

NOTES = {
    "MEMORY.md": "- [Kiln](kiln.md)\n- [Glaze](glaze.md)\n",
    "kiln.md": "Cone six.\n",
    "glaze.md": "Dry it before the [[kiln]].\n",
}
WRITES = {
    "edit": lambda memory: memory.edit("kiln", append="Vent it."),
    "forget": lambda memory: memory.forget("kiln"),
    "move": lambda memory: memory.move("kiln", "oven"),
    "remember": lambda memory: memory.remember("Clay dries for a week.", name="clay"),
}
# The index is the last file of a change, so the files before it must be restored.
CASES = [("edit", "kiln.md"), ("forget", "kiln.md"), ("move", "glaze.md"), ("remember", "MEMORY.md")]


@pytest.fixture
def hold(monkeypatch):
    """Open a file as another program would, and give a function that closes it. Other systems act as Windows does."""
    held, replace = {}, os.replace

    def replace_unless_held(source, target):
        if any(not stream.closed for file, stream in held.items() if file in (Path(source), Path(target))):
            error = PermissionError(errno.EACCES, "Access is denied", source)
            error.winerror = 5
            raise error
        replace(source, target)

    def open_file(file):
        held[file] = streams.enter_context(file.open("rb"))
        return held[file].close

    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", replace_unless_held)
    with ExitStack() as streams:
        yield open_file


@pytest.fixture
def while_waiting(monkeypatch):
    """Call a function in place of each pause."""
    return lambda action: monkeypatch.setattr(time, "sleep", lambda seconds: action())


@pytest.fixture
def memory(memory_of):
    opened = memory_of(NOTES, "claude")
    opened.list()
    return opened


@pytest.mark.parametrize(("write", "name"), CASES)
def test_a_write_waits_for_a_file_that_is_open_for_a_moment(memory, folder, hold, while_waiting, write, name):
    while_waiting(hold(folder / name))
    WRITES[write](memory)
    assert contents(folder).get(name) != NOTES[name].encode()
    memory.undo()
    assert contents(folder) == {name: text.encode() for name, text in NOTES.items()}


@pytest.mark.parametrize(("write", "name"), CASES)
def test_a_write_fails_whole_and_names_a_file_that_stays_open(memory, folder, hold, while_waiting, write, name):
    close = hold(folder / name)
    while_waiting(lambda: None)
    with refused(folder, "write-failed", f"{re.escape(str(folder / name))} .* another program has it open"):
        WRITES[write](memory)
    close()
    WRITES[write](memory)
    assert memory.history().total == 1


def test_what_the_other_program_saves_meanwhile_is_kept(memory, folder, hold, while_waiting):
    close = hold(folder / "kiln.md")

    def save():
        while_waiting(lambda: None)
        close()
        (folder / "kiln.tmp").write_bytes(b"Cone ten.\n")
        (folder / "kiln.tmp").replace(folder / "kiln.md")

    while_waiting(save)
    memory.edit("kiln", append="Vent it.")
    assert (folder / "kiln.md").read_bytes() == b"Cone ten.\n\nVent it.\n"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows can refuse the text index its own files")
def test_a_reader_of_the_text_index_delays_indexing_and_damages_nothing(memory, folder, hold, while_waiting):
    (listing,) = Path(os.environ["MEMFOLD_HOME"]).rglob("meta.json")
    (folder / "clay.md").write_bytes(b"Porcelain.\n")
    os.utime(folder / "clay.md", (0, 0))
    pauses, close = [], hold(listing)
    while_waiting(lambda: pauses.append(None) or (len(pauses) == 3 and close()))
    found = memory.recall("porcelain")
    assert ([hit.id for hit in found.hits], found.warnings) == (["clay"], [])
    assert len(pauses) >= 3
