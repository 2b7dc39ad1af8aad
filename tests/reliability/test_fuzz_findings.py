"""Inputs that the fuzzer found, and the texts that it starts from."""

import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import contents, ids, lay_out, text_of

import memfold


def test_each_target_holds_for_the_texts_that_it_starts_from():
    script = "import targets; [check(text, 0) for check, texts in targets.TARGETS.values() for text in texts]"
    run = subprocess.run([sys.executable, "-Bc", script], cwd=Path(__file__).parents[2] / "fuzz", capture_output=True)
    assert run.returncode == 0, run.stderr.decode()


def test_an_imported_paragraph_is_kept_although_a_longer_one_has_its_words(memory_of, folder, tmp_path):
    memory = memory_of({"log.md": "# Log\n\nNot all of it: Kept by hand.\n"}, "okf")
    files = {"log.md": "# Log\n\nKept by hand.\n", "kiln.md": "---\ntype: project\n---\nHot.\n"}
    memory.import_okf(lay_out(tmp_path / "bundle", files))
    assert "\nKept by hand.\n" in text_of(folder / "log.md")


def test_a_line_of_spaces_in_an_imported_index_does_not_become_a_note(memory_of, tmp_path):
    files = {"index.md": "# Index\n\n* [Kiln](kiln.md) - hot\n   \n", "kiln.md": "---\ntype: project\n---\nHot.\n"}
    memory = memory_of({"MEMORY.md": ""}, "claude")
    memory.import_okf(lay_out(tmp_path / "bundle", files))
    assert ids(memory.list().notes) == ["kiln"]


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
