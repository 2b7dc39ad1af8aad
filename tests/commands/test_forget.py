import pytest
from support import contents, lay_out, refused, said, texts


def test_only_the_named_note_and_its_line_go(memory_of, folder):
    others = "- [Old kiln](old-kiln.md) — see kiln.md\r\n- [Kiln 2](kiln-2.md) — new"
    kept = {"old-kiln.md": "Old.\n", "kiln-2.md": "New.\n"}
    memory = memory_of({"MEMORY.md": "\ufeff- [Kiln](kiln.md) — hot\r\n" + others, "kiln.md": "Hot.\n"} | kept)
    result = memory.forget("kiln")
    assert (result.id, result.action) == ("kiln", "deleted")
    assert texts(folder) == {"MEMORY.md": "\ufeff" + others} | kept


def test_links_to_it_are_left_and_named(memory_of, folder):
    memory = memory_of({"kiln.md": "Hot.\n", "studio.md": "Mind the [[kiln]].\n", "code.md": "`[[kiln]]`\n"})
    assert said(memory.forget("kiln")) == "links to `kiln` remain in studio."
    assert texts(folder) == {"studio.md": "Mind the [[kiln]].\n", "code.md": "`[[kiln]]`\n"}


@pytest.mark.parametrize("broken", [b"---\ntitle: [oops\n---\n", b"Caf\xe9", b""])
def test_a_broken_note_can_be_forgotten(memory_of, folder, broken):
    memory_of({"broken.md": broken}).forget("broken")
    assert contents(folder) == {}


@pytest.mark.parametrize(
    ("name", "code", "advice"),
    [
        ("kiln-3", "not-found", "Did you mean `kiln-2`"),
        ("kiln*", "not-found", None),
        ("setup", "ambiguous", "a/setup, b/setup"),
        ("a", "not-found", None),
        ("MEMORY.md", "reserved", "index"),
        ("../diary.md", "outside-store", "outside"),
        ("", "empty-text", "list"),
    ],
)
def test_anything_but_one_note_is_refused(memory_of, folder, name, code, advice):
    files = ["kiln-2.md", "a/setup.md", "b/setup.md", "MEMORY.md", "../diary.md"]
    memory = memory_of(dict.fromkeys(files, "Text.\n"), "claude")
    with refused(folder.parent, code, advice):
        memory.forget(name)


def test_a_hash_guards_against_someone_elses_edit(memory_of, folder):
    memory = memory_of({"kiln.md": "Hot.\n"})
    seen = memory.show("kiln").hash
    lay_out(folder, {"kiln.md": "Hot, and needed.\n"})
    with refused(folder, "stale-hash"):
        memory.forget("kiln", if_hash=seen)
