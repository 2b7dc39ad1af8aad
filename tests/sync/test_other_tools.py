"""Syncing the folders of other tools."""

import pytest
from support import lay_out, texts

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("layout", "path", "link", "moved"),
    [
        ("logseq", "pages/Kiln___Cones.md", "- [[Kiln/Cones]]\n", "- [[Heat/Chart]]\n"),
        ("serena", "Kiln/Cones.md", "`mem:Kiln/Cones`\n", "`mem:Heat/Chart`\n"),
    ],
)
def test_a_link_written_on_one_machine_follows_a_move_on_the_other(synced, layout, path, link, moved):
    a, b = synced(layout)
    lay_out(a.store, {path: "- Cone six.\n"})
    a.sync()
    b.sync()
    a.move("Kiln/Cones", "Heat/Chart")
    lay_out(b.store, {"pages/new.md": link})
    for machine in (a, b, a):
        machine.sync()
    assert texts(a.store)["pages/new.md"] == texts(b.store)["pages/new.md"] == moved


def test_what_codex_generates_stays_on_its_own_machine(synced):
    a, b = synced("codex")
    lay_out(a.store, {"MEMORY.md": "# Task Group: glazes\n"})
    lay_out(b.store, {"MEMORY.md": "# Task Group: kilns\n"})
    saved = a.remember("Fire it slowly.")
    for machine in (a, b, a):
        machine.sync()
    assert b.show(saved.id).description == "Fire it slowly."
    assert [texts(each.store)["MEMORY.md"] for each in (a, b)] == ["# Task Group: glazes\n", "# Task Group: kilns\n"]


def test_a_note_that_git_ignores_is_still_synced(synced):
    a, b = synced("plain")
    lay_out(a.store, {"drafts/kiln.md": "First.\n"})
    a.sync()
    lay_out(a.store, {".gitignore": "drafts/\n", "drafts/kiln.md": "Second.\n"})
    a.sync()
    b.sync()
    assert texts(b.store)["drafts/kiln.md"] == "Second.\n"


def test_a_purge_reaches_a_note_that_git_ignores_on_the_other_machine(synced):
    a, b = synced("plain")
    saved = a.remember("The door code is kept under the mat.", name="drafts/door")
    a.sync()
    b.sync()
    b.edit(saved.id, append="The spare is in the shed.")
    lay_out(b.store, {".gitignore": "drafts/\n"})
    a.forget(saved.id, purge=True)
    for machine in (a, b, a):
        machine.sync()
    assert not any("under the mat" in text for each in (a, b) for text in texts(each.store).values())
