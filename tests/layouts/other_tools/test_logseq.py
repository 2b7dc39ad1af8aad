"""A Logseq graph."""

import subprocess
from datetime import datetime

import pytest
from support import ids, lay_out, refused, text_of, texts

import memfold

CONFIG = '{:meta/version 1\n ;; :pages-directory "elsewhere"\n :hidden ["/old"]\n :file/name-format :triple-lowbar}\n'
CONES = (
    "alias:: Witness cones, [[Cones, self-supporting]]\ntags:: kiln, [[heat work]]\ntype:: [[Reference]]\n"
    "\n- Cone six bends at 1222 °C.\n"
)
JOURNAL = (
    "## Firing\n"
    "\t- Checked [[kiln/cones]] and [[Witness cones]] #Kiln/Cones\n"
    "\t  id:: 6356e902-3b7b-4cb2-8c3e-6a904c813c40\n"
    "\t\t- [The chart]([[Kiln/Cones]]), [a block](((6356e902-3b7b-4cb2-8c3e-6a904c813c40))) and [[Nothing yet]]\n"
    "\t\t- ```\n\t\t  [[Kiln/Cones]]\n\t\t  ```\n"
    "- Wrote the controller in [[C# notes]] #[[side project]]\n"
)
GRAPH = {
    "logseq/config.edn": CONFIG,
    "logseq/bak/pages/Kiln___Cones/2026-03-01T10_00_00.000Z.Desktop.md": "- Cone six bends.\n",
    "old/Cones.md": "- Cone six bends.\n",
    "pages/Kiln___Cones.md": CONES,
    "pages/C%23 notes.md": "- collapsed:: true\n\t- Begun on [[Mar 4th, 2026]].\n",
    "pages/glaze.md": "- title:: Celadon: a glaze\n  tags:: Kiln/Cones\n- It is green.\n",
    "journals/2026_03_04.md": JOURNAL,
}


@pytest.fixture
def memory(memory_of):
    return memory_of(GRAPH)


def test_titles_and_dates_come_from_properties_and_file_names(memory):
    assert memory.where().layout == "logseq"
    assert [note.title for note in memory.list().notes] == [
        "Mar 4th, 2026",
        "C# notes",
        "Kiln/Cones",
        "Celadon: a glaze",
    ]
    assert ids(memory.list(until="2026-03-04", since="2026-03-04").notes) == ["journals/2026_03_04"]
    assert ids(memory.recall("bends").hits) == ["pages/Kiln___Cones"]


@pytest.mark.parametrize("saved", [str.encode, lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode()])
def test_properties_are_fields_and_not_the_description(memory_of, saved):
    shown = memory_of(GRAPH | {"pages/Kiln___Cones.md": saved(CONES)}).show("Cones, self-supporting")
    assert (shown.type, shown.tags, shown.description) == (
        "Reference",
        ["kiln", "heat work"],
        "Cone six bends at 1222 °C.",
    )


def test_links_resolve_by_page_name_alias_tag_and_day(memory):
    cones = "pages/Kiln___Cones"
    assert ids(memory.links("2026_03_04").outgoing) == [cones] * 4 + [None, "pages/C%23 notes", None]
    assert ids(memory.links("Kiln/Cones").incoming) == ["journals/2026_03_04", "pages/glaze"]
    assert ids(memory.links("Mar 4th, 2026").incoming) == ["pages/C%23 notes"]
    assert memory.show("2026_03_04").tags == ["kiln/cones", "side project"]
    assert [each.code for each in memory.lint().diagnostics] == ["not-searched"]


def test_a_move_renames_the_page_in_links_and_tags_but_not_its_aliases(memory, folder):
    assert memory.move("Kiln/Cones", "Kiln/Which cone?").id == "pages/Kiln___Which cone%3F"
    journal = text_of(folder / "journals/2026_03_04.md")
    assert "[[Kiln/Which cone?]] and [[Witness cones]] #[[Kiln/Which cone?]]\n" in journal
    assert "[The chart]([[Kiln/Which cone?]])" in journal
    assert "\t\t  [[Kiln/Cones]]\n" in journal
    assert "  tags:: [[Kiln/Which cone?]]\n" in text_of(folder / "pages/glaze.md")
    assert text_of(folder / "pages/Kiln___Which cone%3F.md") == CONES


def test_a_title_follows_a_move_only_if_it_was_the_files_name(memory_of, folder):
    memory = memory_of(
        GRAPH | {"pages/Raku.md": "title:: Raku\n\n- Unlike [[Celadon: a glaze]].\n", "pages/x.md": "- [[Raku]]\n"}
    )
    memory.move("Raku", "Raku ware")
    memory.move("glaze", "celadon")
    assert text_of(folder / "pages/Raku ware.md") == "title:: Raku ware\n\n- Unlike [[Celadon: a glaze]].\n"
    assert text_of(folder / "pages/x.md") == "- [[Raku ware]]\n"


def test_a_new_page_is_an_outline_with_properties(memory):
    text = "Dip once.\nThen wait.\n\n```sh\nfire\n\ncool\n```\n\n* Thin\n  * Very thin"
    saved = memory.remember(text, title="Glazes/Ash", tag=["glaze", "wood ash"], type="recipe", description="Batch #4")
    assert saved.id == "pages/Glazes___Ash"
    assert text_of(saved.path) == (
        'type:: recipe\ndescription:: "Batch #4"\ntags:: glaze, wood ash\n\n'
        "- Dip once.\n  Then wait.\n- ```sh\n  fire\n  \n  cool\n  ```\n- Thin\n  - Very thin\n"
    )


def test_an_edit_changes_one_property_or_adds_one_block(memory, folder):
    memory.edit("Kiln/Cones", set={"type": "Chart", "rating": 5}, unset="tags", append="Cone ten is hotter.")
    expected = CONES.replace("tags:: kiln, [[heat work]]\n", "").replace("[[Reference]]", "Chart\nrating:: 5")
    assert text_of(folder / "pages/Kiln___Cones.md") == expected + "- Cone ten is hotter.\n"
    memory.edit("glaze", unset="title")
    assert text_of(folder / "pages/glaze.md") == "- tags:: Kiln/Cones\n- It is green.\n"
    memory.edit("C# notes", set="status=done")
    assert text_of(folder / "pages/C%23 notes.md") == "status:: done\n\n" + GRAPH["pages/C%23 notes.md"]


def test_a_successor_is_a_page_of_another_name_and_the_two_link_by_name(memory, folder):
    new = memory.remember("Cone six bends at 1220 °C.", title="Kiln/Cones", supersedes="Kiln/Cones")
    assert (new.id, memory.show(new.id).frontmatter["supersedes"]) == ("pages/Kiln___Cones 2", "[[Kiln/Cones]]")
    old = folder / "pages/Kiln___Cones.md"
    old.write_text(old.read_text("utf-8").replace("superseded_by", "superseded-by"), "utf-8")  # as Logseq spells it
    assert memory.show("pages/Kiln___Cones").current == new.id


def test_a_merge_makes_the_other_page_an_alias(memory, folder):
    memory.merge("glaze", "Kiln/Cones")
    assert ids(memory.links("2026_03_04").outgoing)[:4] == ["pages/glaze"] * 4
    assert "\n  alias:: " in text_of(folder / "pages/glaze.md")
    assert memory.show("Witness cones").id == "pages/glaze"


def test_the_graphs_settings_give_its_folders_and_date_formats(memory_of):
    config = '{:pages-directory "notes" :journal/file-name-format "dd-MM-yyyy"'
    config += ' :journal/page-title-format "EEEE, dd.MM.yyyy"}'
    memory = memory_of({"logseq/config.edn": config, "journals/04-03-2026.md": "- Fired.\n"})
    shown = memory.show("04-03-2026")
    assert (shown.title, shown.date) == ("Wednesday, 04.03.2026", "2026-03-04")
    # Without `:file/name-format`, Logseq does not read `___` as a namespace.
    saved = memory.remember("Dip once.", title="Glazes/Ash")
    assert (saved.id, text_of(saved.path)) == ("notes/Glazes___Ash", "title:: Glazes/Ash\n\n- Dip once.\n")


def test_an_export_has_the_properties_as_yaml_and_a_public_one_only_public_pages(memory, folder, tmp_path):
    lay_out(folder, {"pages/Open.md": "visibility:: public\n\n- Come on Sunday.\n"})
    memory.export_okf(output=tmp_path / "all", visibility="private")
    assert "type: Reference\n" in text_of(tmp_path / "all/pages/Kiln___Cones.md")
    memory.export_okf(output=tmp_path / "public", visibility="public")
    assert set(texts(tmp_path / "public/pages")) - {"index.md"} == {"Open.md"}


def test_an_obsidian_vault_that_logseq_once_opened_stays_plain(memory_of):
    vault = {".obsidian/app.json": "{}", "Kiln.md": "A.\n", "Glazes/Ash.md": "B.\n", "pages/contents.md": "-\n"}
    assert memory_of(vault | {"logseq/config.edn": CONFIG}).where().layout == "plain"


def test_a_graph_that_obsidian_also_opens_is_logseqs(memory_of):
    assert memory_of(GRAPH | {".obsidian/app.json": "{}"}).where().layout == "logseq"


def test_elsewhere_a_property_line_is_only_text(memory_of):
    assert memory_of({"a.md": "type:: book\n"}).show("a").type is None


def test_journals_that_hold_only_their_template_are_no_duplicates(memory_of):
    journals = {f"journals/2026_03_0{day}.md": "- Morning pages, and the plan for the day\n" for day in (1, 2)}
    assert memory_of({"logseq/config.edn": CONFIG} | journals).lint().diagnostics == []


def test_a_property_is_set_in_the_files_own_line_ends(memory_of, folder):
    memory = memory_of({"logseq/config.edn": CONFIG, "pages/a.md": "\ufeffType:: book\r\n\r\n- Text\r\n"})
    memory.edit("a", set={"type": "map", "tags": ["x, y", "z"]}, append="More")
    assert text_of(folder / "pages/a.md") == "\ufeffType:: map\r\ntags:: [[x, y]], z\r\n\r\n- Text\r\n- More\r\n"


@pytest.mark.parametrize("given", [{"title": "Mar 21st, 2026"}, {"name": "mar 21st, 2026"}, {"title": "2026-03-21"}])
def test_a_day_names_a_journal(memory, folder, given):
    assert memory.remember("Pruned.", **given).id == "journals/2026_03_21"
    assert text_of(folder / "journals/2026_03_21.md") == "- Pruned.\n"
    with refused(folder, "exists", "append"):
        memory.remember("Watered.", **given)


def test_the_type_journal_starts_todays(memory):
    saved = memory.remember("Frost tonight.", type="journal")
    assert (saved.id, text_of(saved.path)) == (f"journals/{datetime.now().astimezone():%Y_%m_%d}", "- Frost tonight.\n")


def test_tags_keep_their_brackets_and_an_alias_is_no_link(memory_of, folder):
    memory = memory_of(GRAPH | {"pages/Tomato.md": "\ufeffalias:: [[Love apples]]\ntags:: [[veg]]\n\n- Red. #summer\n"})
    assert [(each.target, each.state) for each in memory.links("Tomato").outgoing] == [("veg", "missing")]
    memory.edit("Tomato", set={"tags": ["veg", "red fruit"]})
    assert "\ntags:: [[veg]], [[red fruit]]\n" in text_of(folder / "pages/Tomato.md")


def test_an_export_follows_the_links_of_nested_blocks(memory, tmp_path):
    memory.export_okf(output=tmp_path / "out", visibility="private")
    journal = text_of(tmp_path / "out/journals/2026_03_04.md")
    assert "\t- Checked [kiln/cones](../pages/Kiln___Cones.md) and" in journal
    assert "\t- [The chart](../pages/Kiln___Cones.md), " in journal
    assert "[C# notes](../pages/C%2523%20notes.md)" in journal
    assert "  [[Kiln/Cones]]\n" in journal


def test_a_repository_inside_a_graph_keeps_its_own_memory(folder, monkeypatch):
    subprocess.run(["git", "init", "-q", lay_out(folder, GRAPH) / "code"], check=True)
    monkeypatch.chdir(folder / "code")
    with memfold.open() as memory:
        assert not memory.remember("The client pays late.").path.startswith(str(folder))


def test_settings_with_an_unclosed_string_are_read_in_one_pass(memory_of):
    assert memory_of(GRAPH | {"logseq/config.edn": '"' + '\\"' * 200_000}).recall("green").hits
