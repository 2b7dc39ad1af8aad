"""Any Markdown folder or Obsidian vault. It is given no index and no log."""

import pytest
from support import ids, refused, text_of, texts

import memfold


def test_remember_update_and_forget_touch_one_file(memory_of, folder):
    memory = memory_of({})
    memory.remember("Prune in February.", title="Apple trees", tag="garden")
    header = "---\ntitle: Apple trees\ntags: [garden]\ncreated: <today>\n"
    assert texts(folder) == {"apple-trees.md": header + "---\n\nPrune in February.\n"}
    memory.remember("Prune in March.", title="Apple trees", overwrite=True)
    assert texts(folder) == {"apple-trees.md": header + "updated: <today>\n---\n\nPrune in March.\n"}
    memory.forget("Apple trees")
    assert texts(folder) == {}


def test_a_page_is_replaced_only_on_request_and_keeps_its_heading(memory_of, folder):
    memory = memory_of({"orchard.md": "# Apple trees\n\nYears of notes.\n"})
    with refused(folder, "exists", r"edit\(append=…\).*`overwrite`"):
        memory.remember("Prune in March.", title="apple trees")
    memory.remember("Prune in March.", title="apple trees", overwrite=True)
    assert texts(folder) == {"orchard.md": "# Apple trees\n\nPrune in March.\n"}


def test_a_persons_own_index_and_log_are_ordinary_notes(memory_of, folder):
    own = {"index.md": "# Home\n\n- [Pears](pears.md)\n", "log.md": "Dug a bed.\n", "pears.md": "Pick early.\n"}
    memory = memory_of(own)
    assert ids(memory.list().notes) == ["index", "log", "pears"]
    assert memory.remember("Prune in March.", title="Apples").changed == [str(folder / "apples.md")]


@pytest.mark.parametrize(
    ("siblings", "expected"),
    [
        (["pear-trees", "soft-fruit"], "apple-trees.md"),
        (["pear_trees", "soft_fruit"], "apple_trees.md"),
        (["Pear trees", "Soft fruit"], "Apple trees.md"),
        (["2021-03-04-pear-trees", "2021-03-05-soft-fruit"], "<today>-apple-trees.md"),
    ],
)
def test_a_new_note_is_named_like_its_siblings(memory_of, folder, siblings, expected):
    note = memory_of({f"{stem}.md": "Text.\n" for stem in siblings}).remember("Prune.", title="Apple trees")
    day = memfold.open(folder).show(note.id).frontmatter["created"]
    assert note.path == str(folder / expected.replace("<today>", day))


def test_a_new_note_joins_the_others_of_its_type(memory_of):
    memory = memory_of({f"people/{name}.md": "---\ntype: person\n---\n" for name in ("ana", "bo")})
    assert memory.remember("Keeps bees.", title="Cy", type="Person").id == "people/cy"
    assert memory.show("cy").type == "person"


def test_a_name_may_choose_a_folder(memory_of, folder):
    memory_of({}).remember("Prune in March.", name="garden/trees/apples.md")
    assert list(texts(folder)) == ["garden/trees/apples.md"]


def test_obsidian_aliases_and_wikilinks_name_a_note(memory_of):
    memory = memory_of({"Trees/Malus.md": "---\naliases:\n  - Apple\n---\nPrune in March.\n"})
    assert memory.show("apple").id == memory.show("[[Malus]]").id == "Trees/Malus"


def test_a_template_ranks_below_a_note_and_its_placeholder_is_no_title(memory_of):
    memory = memory_of({"Templates/Tree.md": "# {{title}}\n\nRootstock:\n", "Malus.md": "Its rootstock is dwarf.\n"})
    assert [hit.title for hit in memory.recall("rootstock").hits] == ["Malus", "Tree"]


def test_init_adopts_a_folder_with_one_settings_file(memory_of, folder):
    memory_of({"pears.md": "Pick early."})
    memfold.init(folder, layout="plain")
    assert sorted(texts(folder)) == [".memfold.toml", "pears.md"]
    assert text_of(folder / ".memfold.toml") == 'layout = "plain"\n'
