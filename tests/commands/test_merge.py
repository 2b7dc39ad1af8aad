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


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])
@pytest.mark.parametrize(("ends", "lasts"), [(("2031-04-01", None), True), (("2031-04-01", "2031-06-01"), False)])
def test_neither_text_expires_before_its_time(memory, stop_clock, ends, lasts):
    move_to = stop_clock("2031-03-04T12:00:00")
    kiln, van = (memory.remember(text, expires=end).id for text, end in zip(("Kiln.", "Van."), ends, strict=True))
    assert "would have expired on 2031-04-01" in said(memory.merge(kiln, van))
    move_to("2031-05-01T12:00:00")
    assert ids(memory.recall("van").hits) == [kiln]
    move_to("2031-07-01T12:00:00")
    assert bool(memory.recall("van").hits) == lasts


@pytest.mark.parametrize("layout", ["okf"])
def test_citations_stay_last(memory):
    kiln, van = memory.remember("Kiln.", source="Ada").id, memory.remember("Van.", source="Bo").id
    memory.merge(kiln, van)
    assert memory.show(kiln).body.split() == ["Kiln.", "Van.", "#", "Citations", "[1]", "Ada", "[1]", "Bo"]


def test_a_note_that_is_all_description_is_not_lost(memory_of):
    memory = memory_of({"a.md": "Kiln.\n", "b.md": "---\ndescription: The van is old.\n---\n"})
    memory.merge("a", "b")
    assert "The van is old." in memory.show("a").body


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Hot. #x ^a\n- hot (source: A (B)) #xy ^b\n", "- Hot. #x (source: A (B)) #xy ^a\n"),
        ("- One. ^a\n  Two.\n- Three. ^b\n- [[MEMORY#^b|it]]\n", "- One. ^a\n  Two.\n\n  Three.\n- [[MEMORY#^a|it]]\n"),
        ("- Run: ^a\n- ```\n  if a:\n    b\n  ```\n\n  ^b\n", "- Run: ^a\n\n  ```\n  if a:\n    b\n  ```\n"),
    ],
)
def test_an_entry_keeps_its_id_and_shape_and_gains_the_links(memory_of, folder, before, after):
    assert memory_of({"MEMORY.md": before}, "tiered").merge("MEMORY#^a", "MEMORY#^b").id == "MEMORY#^a"
    assert (folder / "MEMORY.md").read_text() == after


@pytest.mark.parametrize("layout", ["tiered"])
def test_an_entry_brings_a_note_its_source_and_its_predecessor(memory):
    old, page = memory.remember("Cold.").id, memory.remember("Hot.", type="domain").id
    memory.merge(page, memory.remember("Warm.", source="Ada", tag="kiln", supersedes=old).id, text="Both.")
    assert ("Ada" in memory.show(page).body, memory.show(page).tags, memory.show(old).current) == (True, ["kiln"], page)


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])
def test_a_new_text_keeps_the_reasons(memory):
    kiln, van = memory.remember("Kiln.", why="Gas is cheap.").id, memory.remember("Van.", how="Drive slowly.").id
    body = memory.show(memory.merge(kiln, van, text="Both.").id).body
    assert [each in body for each in ("Both.", "Gas is cheap.", "Drive slowly.", "Van.")] == [True, True, True, False]
