"""A name in one Chinese script finds the page that has it in the other."""

import pytest

pytestmark = pytest.mark.parametrize("way", [1, -1], ids=["simplified-first", "traditional-first"])


def test_an_entity_is_not_doubled(memory, way):
    written, asked = ("东门窑业", "東門窯業")[::way]
    org = memory.orb_entity(written, kind="org").id
    assert memory.orb_entity(asked).id == org
    person = memory.orb_entity("Ada Quill", kind="person", org=asked).id
    assert [each.id for each in memory.links(person).outgoing] == [org]


def test_an_island_and_its_sections_are_not_doubled(memory, way):
    (island, section), (asked, again) = (("陶艺", "釉药"), ("陶藝", "釉藥"))[::way]
    made = memory.orb_island(island, section=section)
    found = memory.orb_island(asked, section=again)
    assert (found.action, found.id) == ("found", made.id)


def test_an_orb_is_suggested_and_filed(memory, way):
    (island, title), (to, asked) = (("陶艺", "电窑报价"), ("陶藝", "電窯報價"))[::way]
    memory.orb_island(island)
    memory.remember(f"{to}用。", title=title)
    assert [orb.islands for orb in memory.orb_triage(asked).orbs] == [[island]]
    assert memory.orb_triage(asked, to=to).id.startswith(f"memorbs/Islands/{island}/")


def test_a_term_is_found_and_not_doubled(memory, way):
    written, asked = ("素烧", "素燒")[::way]
    memory.orb_glossary(written, definition="The first firing.")
    assert memory.orb_glossary(asked, alias="bisque").action == "updated"
    assert [each.term for each in memory.orb_glossary(asked).terms] == [written]
    note = memory.remember("The bisque cracked.", title="Cracks").id
    assert note in [hit.id for hit in memory.recall(asked).hits]
