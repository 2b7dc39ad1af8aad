import pytest
from support import contents, refused

HOME = "memorbs/Islands/Pottery"
MOC = f"{HOME}/000-MOC"


def test_an_island_is_a_map_and_flat_sections_linked_from_the_identity(memory, folder, read, events):
    made = memory.orb_island("Pottery", section=["Glazes", "Firing"], description="The craft.", why="Wider than kilns.")
    assert (made.id, made.action) == (MOC, "created")
    assert sorted(contents(folder / HOME)) == ["000-MOC.md", "Firing.md", "Glazes.md"]
    assert read(MOC).startswith("---\ntitle: Pottery\ntags: [island, moc]\ncreated: 2031-03-04\n---\n")
    assert "## Scope\n\nThe craft.\n" in read(MOC)
    assert "## Why this name and shape\n\nWider than kilns.\n" in read(MOC)
    assert f"- [[{HOME}/Glazes|Glazes]]\n- [[{HOME}/Firing|Firing]]\n" in read(MOC)
    assert read(f"{HOME}/Glazes") == (
        "---\ntitle: Glazes\ndate: 2031-03-04\ntags: [island, pottery]\nstatus: active\n---\n\n"
        f"# Glazes\n\n> 入口：[[{MOC}|Pottery]]\n"
    )
    assert f"[[{MOC}|Pottery]]" in read("HQ/identity")
    assert events() == ["island | Pottery"]


def test_asking_again_adds_only_what_is_missing(memory, folder, read):
    memory.orb_island("Pottery", section="Glazes")
    memory.edit(f"{HOME}/Glazes", append="Celadon crazes.")
    before = contents(folder)
    assert memory.orb_island("pottery", section="Glazes").action == "found"
    assert contents(folder) == before
    assert memory.orb_island("Pottery", section=["Glazes", "Firing"]).action == "updated"
    assert "Celadon crazes." in read(f"{HOME}/Glazes")
    assert read(MOC).count("[[") == 2


def test_islands_are_listed_with_their_state(memory):
    memory.orb_island("Pottery")
    memory.orb_island("航海")
    memory.edit(MOC, append="Firing weekly.", section="Current state")
    assert [(each.name, each.state) for each in memory.orb_island().islands] == [
        ("Pottery", "Firing weekly."),
        ("航海", ""),
    ]


def test_another_page_may_carry_the_link(memory, read):
    project = memory.orb_entity("New Studio", kind="project").id
    memory.orb_island("Pottery", linked_from=project)
    assert f"[[{MOC}|Pottery]]" in read(project)
    assert "Pottery" not in read("HQ/identity")


@pytest.mark.parametrize(("name", "section"), [("Craft/Pottery", ()), ("Pottery", "a/b"), ("Pottery", "000-MOC")])
def test_an_island_stays_flat(memory, folder, name, section):
    with refused(folder, "bad-name", "flat"):
        memory.orb_island(name, section=section)


def test_an_island_is_renamed_whole(memory, folder, read):
    memory.orb_island("Pottery", section=["Glazes"], description="The craft.")
    memory.move(MOC, "Ceramics")
    assert not (folder / HOME).exists()
    assert sorted(contents(folder / "memorbs/Islands/Ceramics")) == ["000-MOC.md", "Glazes.md"]
    assert "[[memorbs/Islands/Ceramics/000-MOC" in read("HQ/identity")
    assert memory.lint(code="broken-link").diagnostics == []
