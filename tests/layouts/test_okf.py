"""Open Knowledge Format bundles: typed concepts, with an index and a log in any folder."""

import pytest
from support import ids, refused, text_of, texts

import memfold

ROOT = '---\nokf_version: "0.1"\n---\n\n# Pottery\n\n* [Glazes](glazes/index.md) - Recipes\n'
GLAZES = "# Glazes\n\n* [Celadon](celadon.md) - Pale green.\n"
LOG = "# Log\n\n## 2021-03-04\n\n* **Create**: Started.\n"
CELADON = (
    "---\ntype: Glaze\ntitle: Celadon\ndescription: Pale green.\ntimestamp: 2021-03-04T09:30:00Z\n"
    "x-studio-shelf: 4  # top\n---\n\nFire in reduction.\n"
)
BUNDLE = {"index.md": ROOT, "log.md": LOG, "glazes/index.md": GLAZES, "glazes/celadon.md": CELADON}
GENERATED = "generated:\n  by: human:ana\n  at: 2021-03-04T09:30:00Z"
CELADON_2 = CELADON.replace("timestamp: 2021-03-04T09:30:00Z", GENERATED)
TENMOKU = {"text": "Apply it thick.", "title": "Tenmoku", "description": "Iron black.", "type": "Glaze"}


def log_with(entry):
    return LOG.replace("## ", f"## <today>\n\n* {entry}\n\n## ")


@pytest.fixture
def memory(memory_of):
    return memory_of(BUNDLE)


def test_a_new_bundle_is_version_0_1(folder):
    memfold.init(folder, layout="okf")
    memfold.open(folder).remember(**TENMOKU, tag=["iron", "dark"], reason="tested")
    assert texts(folder) == {
        "index.md": '---\nokf_version: "0.1"\n---\n\n# Index\n\n## Glaze\n\n* [Tenmoku](tenmoku.md) - Iron black.\n',
        "log.md": "# Log\n\n## <today>\n\n* **Create**: [Tenmoku](tenmoku.md) - tested\n",
        "tenmoku.md": "---\ntype: Glaze\ntitle: Tenmoku\ndescription: Iron black.\ntags: [iron, dark]\n"
        "timestamp: <now>\n---\n\nApply it thick.\n",
    }


def test_a_concept_joins_its_type_and_the_index_that_lists_its_siblings(memory, folder):
    memory.remember(**TENMOKU, reason="tested")
    assert texts(folder) == BUNDLE | {
        "glazes/index.md": GLAZES + "* [Tenmoku](tenmoku.md) - Iron black.\n",
        "log.md": log_with("**Create**: [Tenmoku](glazes/tenmoku.md) - tested"),
        "glazes/tenmoku.md": "---\ntype: Glaze\ntitle: Tenmoku\ndescription: Iron black.\ntimestamp: <now>\n---\n\n"
        "Apply it thick.\n",
    }


def test_an_existing_page_is_replaced_only_on_request(memory, folder):
    with refused(folder, "exists", r"edit\(append=…\).*`overwrite`"):
        memory.remember("Fire in oxidation.", title="Celadon")
    memory.remember("Fire in oxidation.", title="Celadon", description="Jade green.", overwrite=True, reason="retested")
    note = CELADON.replace("reduction", "oxidation").replace("Pale", "Jade").replace("2021-03-04T09:30:00Z", "<now>")
    assert texts(folder) == BUNDLE | {
        "glazes/celadon.md": note,
        "glazes/index.md": GLAZES.replace("Pale", "Jade"),
        "log.md": log_with("**Update**: [Celadon](glazes/celadon.md) - retested"),
    }


def test_forget_removes_the_concept_from_every_index(memory_of, folder):
    other = "* [Shino](shino.md) - White.\n"
    memory = memory_of(
        BUNDLE | {"index.md": ROOT + "* [Favourite](/glazes/celadon.md) - Best\n", "glazes/index.md": GLAZES + other}
    )
    memory.forget("celadon", reason="it crazes")
    assert texts(folder) == {
        "index.md": ROOT,
        "glazes/index.md": "# Glazes\n\n" + other,
        "log.md": log_with("**Delete**: [Celadon](glazes/celadon.md) - it crazes"),
    }


def test_a_nested_log_hears_only_of_its_own_folder(memory_of, folder):
    memory_of(BUNDLE | {"glazes/log.md": LOG, "clays/log.md": LOG}).remember(**TENMOKU, reason="tested")
    assert text_of(folder / "glazes" / "log.md") == log_with("**Create**: [Tenmoku](tenmoku.md) - tested")
    assert text_of(folder / "log.md") == log_with("**Create**: [Tenmoku](glazes/tenmoku.md) - tested")
    assert text_of(folder / "clays" / "log.md") == LOG


@pytest.mark.parametrize("prefix", ["/glazes/", "glazes/", "./glazes/"])
def test_a_root_index_that_lists_the_siblings_is_used_in_its_link_style(memory_of, folder, prefix):
    index = f"# Glazes\n\n- [Celadon]({prefix}celadon.md) — Pale green.\n"
    memory_of({"index.md": index, "glazes/celadon.md": CELADON}).remember(**TENMOKU)
    assert text_of(folder / "index.md") == index + f"- [Tenmoku]({prefix}tenmoku.md) — Iron black.\n"
    assert sorted(texts(folder)) == ["glazes/celadon.md", "glazes/tenmoku.md", "index.md"]


def test_an_alphabetical_index_stays_alphabetical(memory_of, folder):
    lines = [f"* [{name}]({name.lower()}.md) - A glaze.\n" for name in ("Ash", "Celadon", "Oribe", "Shino", "Yellow")]
    memory_of(BUNDLE | {"glazes/index.md": "# Glazes\n\n" + "".join(lines)}).remember(**TENMOKU)
    lines.insert(4, "* [Tenmoku](tenmoku.md) - Iron black.\n")
    assert text_of(folder / "glazes" / "index.md") == "# Glazes\n\n" + "".join(lines)


def test_a_bundle_without_an_index_or_log_is_given_none(memory_of, folder):
    memory_of({"glazes/celadon.md": CELADON}, "okf").remember(**TENMOKU)
    assert sorted(texts(folder)) == ["glazes/celadon.md", "glazes/tenmoku.md"]


def test_every_concept_has_a_type_and_any_type_will_do(memory):
    assert memory.show(memory.remember("Wedge it well.").id).type == "note"
    assert memory.show(memory.remember("Sieve twice.", type="Studio Rule").id).type == "Studio Rule"


def test_indexes_and_logs_are_never_concepts(memory_of):
    assert ids(memory_of(BUNDLE | {"glazes/log.md": LOG}).list().notes) == ["glazes/celadon"]


def test_titles_and_descriptions_are_derived_in_order(memory_of):
    files = {
        "a.md": "---\ntype: x\ntitle: Stated\ndescription: Said so.\n---\n# Heading\n\nA paragraph.\n",
        "b.md": "---\ntype: x\n---\n# Heading\n\nA paragraph.\n\nAnother.\n",
        "c.md": "---\ntype: x\n---\nA paragraph.\n",
    }
    assert [(note.title, note.description) for note in memory_of(files, "okf").list().notes] == [
        ("Stated", "Said so."),
        ("Heading", "A paragraph."),
        ("c", "A paragraph."),
    ]


@pytest.mark.parametrize("root", [ROOT, "# Pottery\n\n* [Glazes](glazes/index.md)\n"], ids=["declared", "undeclared"])
def test_the_whole_bundle_is_found_from_a_subfolder(memory_of, folder, monkeypatch, root):
    memory_of(BUNDLE | {"index.md": root})
    monkeypatch.chdir(folder / "glazes")
    where = memfold.open().where()
    assert (where.path, where.layout) == (str(folder), "okf")


class TestVersions:
    def test_0_1_cites_a_source_in_a_closing_section(self, memory):
        note = memory.remember(**TENMOKU, source="https://example.test/iron")
        assert memory.show(note.id).body == (
            "\nApply it thick.\n\n# Citations\n\n[1] [https://example.test/iron](https://example.test/iron)\n"
        )

    @pytest.mark.parametrize("root", [ROOT.replace("0.1", "0.2"), "# Pottery\n"], ids=["declared", "in use"])
    def test_0_2_gets_generated_and_sources_and_keeps_its_version(self, memory_of, folder, root):
        memory = memory_of(BUNDLE | {"index.md": root, "glazes/celadon.md": CELADON_2})
        assert text_of(memory.remember(**TENMOKU, source="https://example.test/iron").path) == (
            "---\ntype: Glaze\ntitle: Tenmoku\ndescription: Iron black.\n"
            f"generated:\n  by: memfold/{memfold.__version__}\n  at: <now>\n"
            "sources:\n  - resource: https://example.test/iron\n---\n\nApply it thick.\n"
        )
        assert text_of(folder / "index.md") == root

    def test_the_date_is_read_in_both(self, memory_of):
        notes = memory_of({"old.md": CELADON, "new.md": CELADON_2}, "okf").list().notes
        assert [note.date for note in notes] == ["2021-03-04", "2021-03-04"]

    def test_new_text_moves_generated_and_a_cosmetic_edit_does_not(self, memory_of, folder):
        memory = memory_of(BUNDLE | {"index.md": ROOT.replace("0.1", "0.2"), "glazes/celadon.md": CELADON_2})
        memory.edit("celadon", set="x-studio-shelf=5")
        assert text_of(folder / "glazes" / "celadon.md") == CELADON_2.replace("4  # top", "5  # top")
        memory.remember("Fire in oxidation.", title="Celadon", overwrite=True)
        assert f"  by: memfold/{memfold.__version__}\n  at: <now>\n" in text_of(folder / "glazes" / "celadon.md")
