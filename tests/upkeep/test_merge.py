"""`merge`: two facts become one."""

import pytest
from support import contents, ids, refused, said


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])
@pytest.mark.parametrize("text", [None, "The kiln fires to cone six overnight."])
def test_both_sources_and_tags_are_kept_in_one_change(memory, folder, text):
    first = memory.remember("It fires to cone six.", title="Kiln", tag="heat", source="https://a.example/1")
    second = memory.remember("It runs overnight.", title="Oven", tag="night", source="https://b.example/2")
    before = contents(folder)
    assert memory.merge(first.id, second.id, into=first.id, text=text).id == first.id
    shown = memory.show(first.id)
    assert sorted(shown.tags) == ["heat", "night"]
    assert all(
        each in f"{shown.frontmatter} {shown.body}" for each in ("a.example/1", "b.example/2", "six", "overnight")
    )
    assert ids(memory.recall("overnight").hits) == [first.id]
    assert memory.lint().diagnostics == []
    memory.undo()
    assert contents(folder) == before


def test_links_and_names_lead_to_the_kept_note(memory_of, folder):
    memory = memory_of(
        {
            "kiln.md": "---\r\naliases: furnace # old\r\nowner: ada\r\n---\r\nCone six.\r\n",
            "shed/oven.md": "---\naliases: [stove]\nowner: bo\nrating: 1.10\n---\n# Big oven\n\n"
            "See [the rota](rota.md).\n",
            "shed/rota.md": "[[oven|it]], [x](oven.md#top) and `[[oven]]`.\n",
        }
    )
    assert "`owner`" in said(memory.merge("oven", "kiln", into="kiln"))
    assert contents(folder) == {
        "kiln.md": b"---\r\naliases: [furnace, stove, Big oven, oven] # old\r\nowner: ada\r\nrating: 1.10\r\n---\r\n"
        b"Cone six.\r\n\r\nSee [the rota](shed/rota.md).\r\n",
        "shed/rota.md": b"[[kiln|it]], [x](../kiln.md#top) and `[[oven]]`.\n",
    }
    assert memory.show("stove").id == memory.show("Big oven").id == "kiln"


def test_private_text_does_not_become_public(memory_of):
    memory = memory_of({"a.md": "---\nvisibility: public\n---\nOpen.\n", "b.md": "The bid.\n"})
    assert "now private" in said(memory.merge("a", "b"))
    assert memory.show("a").frontmatter["visibility"] == "private"


@pytest.mark.parametrize("layout", ["memorb"])
def test_memorb_merges_entities_and_never_events(memory, folder):
    first, second = (memory.orb_entity(name, kind="org").id for name in ("Acme Kilns", "Acme Ltd"))
    memory.merge(first, second)
    assert memory.orb_entity("Acme Ltd").id == first
    events = [memory.remember(text).id for text in ("Called.", "Called again.")]
    with refused(folder, "bad-merge"):
        memory.merge(*events)


@pytest.mark.parametrize(
    ("second", "into", "code"), [("a", None, "bad-usage"), ("b", "c", "bad-usage"), ("c", None, "bad-merge")]
)
def test_it_needs_two_current_notes(memory_of, folder, second, into, code):
    memory = memory_of({"a.md": "A.\n", "b.md": "B.\n", "c.md": "---\nexpires: 2021-01-01\n---\nC.\n"})
    with refused(folder, code):
        memory.merge("a", second, into=into)
