from support import ids, refused

TABLE = "| Term | Definition | Aliases | Related Entity |\n| :--- | :--- | :--- | :--- |\n"


def rows(result):
    return [(each.term, each.definition, each.aliases, each.entity) for each in result.terms]


def test_a_term_is_added_and_found_by_any_name(memory, read, events):
    assert memory.orb_glossary("bisque", definition="The first firing.", alias="素燒").action == "created"
    assert read("HQ/glossary").endswith("| --- |\n| bisque | The first firing. | 素燒 | |\n")
    for name in ("BISQUE", "素燒", None):
        assert rows(memory.orb_glossary(name)) == [("bisque", "The first firing.", ["素燒"], None)]
    assert memory.orb_glossary("raku").terms == []
    assert events() == []


def test_a_term_keeps_one_row_and_its_bars(memory):
    memory.orb_entity("Acme Kilns", kind="org")
    memory.orb_glossary("cone", definition="Soft | hard,\nby heat.")
    assert memory.orb_glossary("Cone", alias="pyro", entity="Acme Kilns").action == "updated"
    assert memory.orb_glossary("cone", alias="PYRO").action == "unchanged"
    link = "[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]"
    assert rows(memory.orb_glossary()) == [("cone", "Soft | hard, by heat.", ["pyro"], link)]
    assert memory.lint().diagnostics == []
    memory.forget("AcmeKilns")
    assert rows(memory.orb_glossary())[0][3] == link.replace("Long-Term", "Dump")


def test_a_hand_written_row_keeps_its_other_cells(memory, put, read):
    text = TABLE + "| slip |  Wet clay.  | engobe | [[memorbs/HQ/identity|Me]] |\n\nA closing remark.\n"
    put({"HQ/glossary.md": text})
    memory.orb_glossary("slip", alias="slurry")
    assert read("HQ/glossary") == text.replace("engobe", "engobe, slurry")


def test_recall_expands_a_term_to_its_aliases_both_ways(memory):
    chinese = memory.remember("週五素燒。", title="週五").id
    english = memory.remember("The bisque cracked.", title="Cracks").id
    assert ids(memory.recall("bisque").hits) == [english]
    memory.orb_glossary("bisque", definition="The first firing.", alias="素燒")
    for query in ("bisque", "素燒"):
        assert set(ids(memory.recall(query).hits)) == {chinese, english, "memorbs/HQ/glossary"}


def test_a_new_term_needs_a_definition_and_a_shared_alias_is_ambiguous(memory, folder):
    with refused(folder, "bad-usage", "`definition`"):
        memory.orb_glossary("raku", alias="樂燒")
    for term in ("bisque", "raku"):
        memory.orb_glossary(term, definition="A firing.", alias="burn")
    with refused(folder, "ambiguous", "bisque and raku"):
        memory.orb_glossary("burn", definition="Heat.")


def test_a_missing_glossary_is_made_on_first_write(memory, folder):
    (folder / "memorbs/HQ/glossary.md").unlink()
    assert memory.orb_glossary().terms == []
    memory.orb_glossary("slip", definition="Wet clay.")
    assert rows(memory.orb_glossary()) == [("slip", "Wet clay.", [], None)]
