"""Files in UTF-16, with CR line ends, or named `.markdown` are notes like any other."""

import pytest
from support import contents, ids, refused

OTTER = "---\ntitle: Sea otter\ntags: [coast]\n---\nThe otter sleeps on kelp, near [[heron]].\n"
HERON = "The heron waits for the [[otter]].\n"
ENCODINGS = ("utf-16-le", "utf-16-be", "utf-32-le")
SAVED = {
    **{name: ("otter.md", ("\ufeff" + OTTER.replace("\n", "\r\n")).encode(name)) for name in ENCODINGS},
    "CR": ("otter.md", OTTER.replace("\n", "\r").encode()),
    ".markdown": ("otter.markdown", OTTER.encode()),
    ".MARKDOWN": ("otter.MARKDOWN", OTTER.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_it_is_found_shown_listed_and_linked(memory_of, form):
    path, data = SAVED[form]
    memory, id = memory_of({path: data, "heron.md": HERON}, "plain"), path.removesuffix(".md")
    assert ids(memory.recall("kelp").hits) == ids(memory.list(tag="coast").notes) == [id]
    shown = memory.show("otter")
    assert (shown.title, shown.body.strip()) == ("Sea otter", "The otter sleeps on kelp, near [[heron]].")
    assert not memory.lint(code=["broken-link", "unwritten-note"]).diagnostics


def test_a_md_and_a_markdown_file_of_one_name_are_two_notes(memory_of, folder):
    files = {
        "otter.md": "It eats clams.\n",
        "otter.markdown": "It eats crabs.\n",
        "otter.markdown.md": "It eats fish.\n",
    }
    memory = memory_of(files, "plain")
    for id, food in (("otter", "clams"), ("otter.markdown", "crabs"), ("otter.markdown.md", "fish")):
        assert ids(memory.recall(food).hits) == [id]
    memory.edit("otter.markdown", replace=("crabs", "eels"))
    assert contents(folder) == {name: text.replace("crabs", "eels").encode() for name, text in files.items()}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (OTTER.encode("utf-16-le"), "without a byte order mark"),
        (OTTER.encode() + "Appended.\r\n".encode("utf-16-le"), "without a byte order mark"),
        (OTTER.encode("utf-16")[:-1], "is not UTF-16"),
        (SAVED["CR"][1], "CR alone"),
    ],
    ids=["no mark", "mixed", "cut short", "CR"],
)
def test_a_file_that_an_edit_would_damage_is_named_by_lint_and_not_edited(memory_of, folder, data, cause):
    memory = memory_of({"otter.md": data}, "plain")
    [finding] = memory.lint(code="not-utf8").diagnostics
    assert cause in finding.message
    with refused(folder, "not-utf8", cause):
        memory.edit("otter", append="It wakes.")


def test_lint_names_markdown_under_another_suffix(memory_of):
    memory = memory_of({"otter.mdown": OTTER, "otter.png": b"\x89PNG"}, "plain")
    assert [finding.path[-11:] for finding in memory.lint(code="skipped").diagnostics] == ["otter.mdown"]
