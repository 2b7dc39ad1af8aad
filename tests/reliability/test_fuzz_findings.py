"""Inputs that the fuzzer found."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest
from support import contents, text_of

import memfold


@pytest.mark.parametrize(("lines", "key"), [("t:\rf:", "f"), ("t:\n-:", "-")])
def test_unsetting_an_oddly_placed_key_of_an_invalid_header_spoils_no_other(memory_of, lines, key):
    memory = memory_of({"note.md": f"---\n{lines}\nw: ]\n---\n"}, "plain")
    with suppress(memfold.MemfoldError):
        memory.edit("note", unset=key)
    assert {"t": None, "w": "]"}.items() <= memory.show("note").frontmatter.items()


@pytest.mark.parametrize("opening", ["```", "<!--"])
@pytest.mark.parametrize("file", ["index.md", "log.md"])
def test_a_fence_or_comment_that_is_never_closed_does_not_swallow_a_new_line(memory_of, folder, file, opening):
    memory = memory_of({file: f"{opening}\n"}, "okf")
    with suppress(memfold.MemfoldError):
        memory.remember("The gate opens to a whistle.", name="gate")
        memory.forget("gate", purge=True)
    assert [name for name, data in contents(folder).items() if b"whistle" in data] == []


def test_a_new_log_entry_does_not_adopt_the_indented_entries_of_its_day(memory_of, folder):
    memory = memory_of({"log.md": f"## {datetime.now(UTC):%Y-%m-%d}\n  - Fired the kiln.\n"}, "okf")
    memory.forget(memory.remember("Clay dries.").id, purge=True)
    assert text_of(folder / "log.md") == "## <today>\n  - Fired the kiln.\n"


def test_a_new_line_does_not_adopt_the_indented_text_below_a_table(memory_of, folder):
    index = "| [Kiln](kiln.md) | hot |\n  a remark\n"
    memory = memory_of({"MEMORY.md": index, "kiln.md": "Hot.\n"}, "claude")
    memory.forget(memory.remember("Clay dries.").id)
    assert text_of(folder / "MEMORY.md").split() == index.split()
