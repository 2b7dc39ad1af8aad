import pytest
from reliability.harness import new_store
from support import LAYOUTS, ids, lay_out, refused

import memfold


def reasons(memory, id):
    return {hit.id: hit.reasons for hit in memory.related(id).hits}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_note_on_the_same_subject_is_the_nearest_and_never_the_note_itself(folder, layout):
    with memfold.open(new_store(folder, layout)) as memory:
        kiln = memory.remember("Stoneware fires overnight to cone six.", name="kiln")
        firing = memory.remember("Stoneware cracks when it fires too fast overnight.", name="firing")
        memory.remember("Rent is due monthly.", name="rent")
        assert ids(memory.related(kiln.id).hits) == [firing.id]


def test_links_tags_and_text_each_make_a_neighbour_and_are_given_as_reasons(memory_of):
    files = {
        "kiln.md": "---\ntags: [hot]\n---\nStoneware fires overnight. [[vent]]\n",
        "vent.md": "Opens outward.\n",
        "glaze.md": "Celadon. [[kiln]]\n",
        "fan.md": "Spins. [[vent]]\n",
        "forge.md": "Iron. #hot\n",
        "mugs.md": "Stoneware fires overnight.\n",
        "rent.md": "Due monthly.\n",
    }
    found = reasons(memory_of(files, "plain"), "kiln")
    assert {id: said[0] for id, said in found.items()} == {
        "vent": "linked from here",
        "glaze": "links here",
        "fan": "also links to vent",
        "forge": "tag hot",
        "mugs": "similar text",
    }


def test_a_link_outranks_a_rare_tag_and_that_a_common_one(memory_of):
    files = {f"common-{number}.md": f"---\ntags: [studio]\n---\nItem{number}.\n" for number in range(6)}
    files |= {"kiln.md": "---\ntags: studio, raku\n---\n[[vent]]\n", "vent.md": "Out.\n"}
    memory = memory_of(files | {"tongs.md": "---\ntags: [raku]\n---\nLong.\n"}, "plain")
    hits = memory.related("kiln").hits
    assert ids(hits[:2]) == ["vent", "tongs"]
    assert hits[0].score > hits[1].score > hits[2].score
    assert memory.related("kiln", k=3).hits == hits[:3]


def test_a_superseded_note_is_no_neighbour(memory_of):
    memory = memory_of({"kiln.md": "[[vent]] [[flue]]\n", "vent.md": "Out.\n", "flue.md": "Up.\n"}, "plain")
    memory.remember("Bricked over.", name="wall", supersedes="flue")
    found = reasons(memory, "kiln")
    assert ("vent" in found, "flue" in found) == (True, False)


def test_an_empty_note_has_no_neighbours_and_an_unknown_one_is_refused(memory_of, folder):
    memory = memory_of({"blank.md": "", "rent.md": "Due monthly.\n"}, "plain")
    assert memory.related("blank").hits == []
    with refused(folder, "not-found"):
        memory.related("wheel")


def test_the_command_gives_the_reasons(folder, cli):
    lay_out(folder, {"a.md": "Wet. [[the]]\n", "the.md": "Dry.\n"})
    assert cli("related", "the", "--store", folder).out.startswith("a  links here")
