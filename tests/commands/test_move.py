import stat
from pathlib import Path

import pytest
from reliability.harness import new_store, tree
from support import LAYOUTS, as_stored, ids, refused, said, text_of, texts

import memfold


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_note_its_links_and_its_index_line_move_as_one_change(folder, layout):
    with memfold.open(new_store(folder, layout)) as memory:
        kiln = memory.remember("Cone six.", name="kiln", title="Firing")
        glaze = memory.remember("Into the [[kiln]], or [it](kiln.md).", name="glaze")
        before, moved = tree(folder), memory.move("kiln", "furnace")
        assert (moved.action, moved.id) == ("moved", kiln.id.replace("kiln", "furnace"))
        assert memory.show(glaze.id).body.strip() == "Into the [[furnace]], or [it](furnace.md)."
        assert memory.show(moved.id).title == "Firing"
        assert ids(memory.recall("cone").hits) == [moved.id]
        assert sorted(memory.context().included) == [moved.id, glaze.id]
        assert memory.lint().diagnostics == []
        assert sorted(memory.undo().changed) == sorted(moved.changed)
    assert tree(folder) == before


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_target_differs_in_each_form_of_wikilink(memory_of, folder, newline):
    text = (
        '\ufeff---\nsee: "[[{0}]]"  # kept\n---\n[[{0}|the oven]] [[{0}#Cooling]] [[{0}#^a1]] ![[{0}]] [[{0}.md]]\n\n'
        "| a |\n|---|\n| [[{0}\\|oven]] |\n\nThe kiln, [[kiln-2]] and `[[kiln]]`.\n\n```\n[[kiln]] [a](kiln.md)\n```"
    ).replace("\n", newline)
    memory_of({"kiln.md": "Hot.\n", "kiln-2.md": "", "uses.md": text.format("kiln")}, "plain").move("kiln", "furnace")
    assert text_of(folder / "uses.md") == text.format("furnace")


@pytest.mark.parametrize("layout", ["plain", "okf"])
def test_each_markdown_link_keeps_its_own_style(memory_of, folder, layout):
    text = '[a]({0}.md) [b](<{1}.md>) [c](/{0}.md#May) [d](./{0}.md "Tides") [e][ref]\n\n[ref]: {0}.md\n'
    memory = memory_of({"Tide table.md": "High.\n", "uses.md": text.format("Tide%20table", "Tide table")}, layout)
    memory.move("Tide table", "Sea (north) chart")
    assert text_of(folder / "uses.md") == text.format("Sea%20%28north%29%20chart", "Sea (north) chart")
    assert {link.id for link in memory.links("uses").outgoing} == {"Sea (north) chart"}


def test_the_notes_own_links_lead_where_they_did(memory_of, folder):
    text = (
        "[a]({0}glaze.md) ![b]({0}pics/pot.png) [c]({0}unwritten.md) [[glaze]] [d](/glaze.md) [e](#Top) [f]({1}.md)\n"
    )
    text += "[g](https://example.org/kiln.md)\n"
    memory = memory_of({"kiln.md": text.format("", "kiln"), "glaze.md": "", "pics/pot.png": b"\x89"}, "plain")
    memory.move("kiln", "shed/hot/furnace")
    assert text_of(folder / "shed/hot/furnace.md") == text.format("../../", "furnace")


def test_a_path_in_a_header_field_follows(memory_of, folder):
    memory_of({"kiln.md": "Hot.\n", "new.md": "---\nsupersedes: /kiln.md\n---\n"}, "okf").move("kiln", "old/kiln")
    assert text_of(folder / "new.md") == "---\nsupersedes: /old/kiln.md\n---\n"


def test_links_to_a_namesake_and_ambiguous_links_are_left(memory_of, folder):
    memory = memory_of({"a/setup.md": "", "b/setup.md": "", "uses.md": "[[a/setup]] [[b/setup]] [[setup]]"}, "plain")
    assert "ambiguous link to `setup`" in said(memory.move("a/setup", "a/install"))
    assert text_of(folder / "uses.md") == "[[a/install]] [[b/setup]] [[setup]]"


def test_the_new_name_does_not_capture_a_link_to_another_note(memory_of, folder):
    memory_of({"oak.md": "", "trees/elm.md": "", "uses.md": "[[elm]] [[oak]]"}, "plain").move("oak", "elm")
    assert text_of(folder / "uses.md") == "[[trees/elm]] [[elm]]"


@pytest.mark.parametrize("new", ["C# notes", "a [b]", "50% off", "Crème brûlée", "it's", "v1.2"])
def test_an_awkward_name_is_refused_or_every_link_still_arrives(memory_of, folder, new):
    memory = memory_of({"kiln.md": "", "uses.md": "---\nsee: '[[kiln]]'\n---\n[[kiln]] [a](kiln.md)\n"}, "plain")
    try:
        id = memory.move("kiln", new).id
    except memfold.MemfoldError:
        id = "kiln"
    assert [link.id for link in memory.links("uses").outgoing] == [id] * 3


def test_a_name_field_and_an_index_line_without_a_link_follow(memory_of, folder):
    files = {"MEMORY.md": "- `kiln.md` — hot\n", "kiln.md": "---\nname: kiln\n---\nHot.\n"}
    memory_of(files, "claude").move("kiln", "furnace")
    assert texts(folder) == {"MEMORY.md": "- `furnace.md` — hot\n", "furnace.md": "---\nname: furnace\n---\nHot.\n"}


def test_the_line_goes_over_to_the_index_of_the_new_folder(memory_of, folder):
    files = {"a/index.md": "* [Kiln](kiln.md) - hot\n", "b/index.md": "* [Wheel](wheel.md) - fast\n"}
    assert memory_of(files | {"a/kiln.md": "", "b/wheel.md": ""}, "okf").move("kiln", "b/").id == "b/kiln"
    assert text_of(folder / "a/index.md") == ""
    assert text_of(folder / "b/index.md") == "* [Wheel](wheel.md) - fast\n* [Kiln](kiln.md) - hot\n"


def test_the_old_id_points_to_the_new_one(memory_of, folder):
    memory = memory_of({"oak.md": "A tree.\n"}, "plain")
    memory.move("oak", "elm")
    memory.move("elm", "wood/ash")
    shown = memory.show("oak")
    assert (shown.id, said(shown)) == ("wood/ash", "`oak` was moved to `wood/ash`.")
    with refused(folder, "moved", "wood/ash"):
        memory.edit("oak", append="Tall.")


@pytest.mark.parametrize(
    ("new", "options", "code"),
    [
        ("elm", {}, "exists"),
        ("ELM", {}, "exists"),
        ("MEMORY", {}, "bad-name"),
        ("memory", {}, "bad-name"),
        ("../out", {}, "outside-store"),
        ("drafts/oak", {}, "ignored"),
        ("ash", {"if_hash": "0" * 64}, "stale-hash"),
    ],
)
def test_a_move_that_would_lose_or_hide_a_note_is_refused(memory_of, folder, new, options, code):
    files = {"oak.md": "Oak.\n", "elm.md": "Elm.\n", "MEMORY.md": "", ".memfold.toml": "ignore = ['drafts/']\n"}
    memory = memory_of(files, "claude")
    with refused(folder, code):
        memory.move("oak", new, **options)


def test_a_move_onto_itself_or_to_another_letter_case_keeps_the_note(memory_of, folder):
    memory = memory_of({"oak.md": "A tree.\n", "uses.md": "[[oak]]\n"}, "plain")
    same = memory.move("oak", "oak")
    assert (same.action, same.changed) == ("unchanged", [])
    assert memory.move("oak", "Oak").id == "Oak"
    assert texts(folder) == {"Oak.md": "A tree.\n", "uses.md": "[[Oak]]\n"}
    memory.undo()
    assert texts(folder) == {"oak.md": "A tree.\n", "uses.md": "[[oak]]\n"}


def test_modes_and_bytes_that_are_not_utf8_move_along(memory_of, folder):
    memory = memory_of({"old.md": b"Caf\xe9\n"}, "plain")
    (folder / "old.md").chmod(0o640)
    file = Path(memory.move("old", "older").path)
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"Caf\xe9\n", as_stored(0o640))


def test_a_link_that_cannot_be_rewritten_stops_the_whole_move(memory_of, folder):
    memory = memory_of({"kiln.md": "", "a.md": "[[kiln]]\n", "b.md": b"Caf\xe9 [[kiln]]\n"}, "plain")
    with refused(folder, "not-utf8", "b.md"):
        memory.move("kiln", "furnace")


def test_a_linking_note_that_has_a_symlink_is_rewritten_once(memory_of, folder):
    memory = memory_of({"kiln.md": "", "uses.md": "[[kiln]]\n"}, "plain")
    (folder / "alias.md").symlink_to("uses.md")
    memory.move("kiln", "furnace")
    assert tree(folder) == {"alias.md": "uses.md", "furnace.md": b"", "uses.md": b"[[furnace]]\n"}


def test_a_dry_run_names_the_files_and_changes_none(memory_of, folder, cli):
    memory_of({"kiln.md": "Hot.\n", "uses.md": "[[kiln]]\n"}, "plain")
    result = cli.json("move", "kiln", "furnace", "--dry-run", "--store", folder)
    assert result["changed"] == [str(folder / name) for name in ("kiln.md", "furnace.md", "uses.md")]
    assert texts(folder) == {"kiln.md": "Hot.\n", "uses.md": "[[kiln]]\n"}


def test_a_name_written_as_words_stays(memory_of, folder):
    note = "---\nname: 'User role'\n---\nA potter.\n"
    memory = memory_of({"user_role.md": note, "kiln.md": "Ask [[user_role]].\n"}, "claude")
    memory.move("user_role", "user_dana")
    assert (folder / "user_dana.md").read_text(encoding="utf-8") == note
    assert [link.id for link in memory.links("kiln").outgoing] == ["user_dana"]
