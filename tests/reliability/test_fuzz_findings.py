"""Inputs that the fuzzer found."""

from contextlib import suppress

import pytest
from support import contents, text_of

import memfold


@pytest.mark.parametrize("edit", [{"set": {"t": ""}}, {"unset": "t"}], ids=["set", "unset"])
def test_a_lone_carriage_return_in_an_invalid_header_spoils_no_other_key(memory_of, edit):
    memory = memory_of({"note.md": "---\nt:\rf:\nw: ]\n...\n"}, "plain")
    with suppress(memfold.MemfoldError):
        memory.edit("note", **edit)
    assert {"f": None, "w": "]"}.items() <= memory.show("note").frontmatter.items()


@pytest.mark.parametrize("file", ["index.md", "log.md"])
def test_a_fence_that_is_never_closed_does_not_swallow_a_new_line(memory_of, folder, file):
    memory = memory_of({file: "```\n"}, "okf")
    with suppress(memfold.MemfoldError):
        memory.remember("The gate opens to a whistle.", name="gate")
        memory.forget("gate", purge=True)
    assert [name for name, data in contents(folder).items() if b"whistle" in data] == []


def test_a_new_line_does_not_adopt_the_indented_text_below_a_table(memory_of, folder):
    index = "| [Kiln](kiln.md) | hot |\n  a remark\n"
    memory = memory_of({"MEMORY.md": index, "kiln.md": "Hot.\n"}, "claude")
    memory.forget(memory.remember("Clay dries.").id)
    assert text_of(folder / "MEMORY.md").split() == index.split()
