"""After a move by hand, `lint` proposes the repair and `orb relink` makes it."""

import shlex

import pytest
from support import contents, lay_out, refused, said

ACME = "Long-Term/Orgs/AcmeKilns"


@pytest.fixture(autouse=True)
def pages(memory, prepare):
    def build():
        memory.orb_island("Pottery", section="Glazes")
        memory.orb_entity("Ada Quill", kind="person", org="Acme Kilns")
        memory.edit("Ada Quill", append=f"- [[memorbs/{ACME}|Acme]], [[memorbs/{ACME}|Acme]]\n" * 2)
        memory.orb_triage(memory.remember("It was 900.", title="Kiln quote").id, to="Pottery")

    prepare("link-repair", build)


@pytest.fixture
def rename(folder):
    return lambda old, new: (folder / "memorbs" / old).rename(folder / "memorbs" / new)


def broken(memory):
    return memory.lint(code="broken-link").diagnostics


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"{ACME}.md", f"{ACME}-North.md"),
        (f"{ACME}.md", "Long-Term/Orgs/Furnaces.md"),
        (f"{ACME}.md", "Long-Term/Projects/AcmeKilns.md"),
        ("Islands/Pottery/2031-03-04-0915-Kiln-quote.md", "Islands/Pottery/2031-03-04-Price.md"),
    ],
)
def test_one_proposed_command_repairs_every_link(memory, folder, cli, rename, old, new):
    before = contents(folder)
    rename(old, new)
    [command] = {each.command for each in broken(memory)}
    assert cli.json(*shlex.split(command)[1:])["action"] == "relinked"
    assert memory.orb_relink(*shlex.split(command)[3:5]).action == "unchanged"
    assert contents(folder) == {
        path.replace(old, new): data.replace(old[:-3].encode(), new[:-3].encode()) for path, data in before.items()
    }


def test_a_renamed_island_is_found_again(memory, rename):
    rename("Islands/Pottery", "Islands/Ceramics")
    for each in broken(memory):
        memory.orb_relink(*shlex.split(each.command)[3:5])
    assert broken(memory) == []


def test_fix_repairs_only_the_journal(memory, folder, rename):
    rename(f"{ACME}.md", f"{ACME}-North.md")
    assert memory.lint(fix=True).changed == [str(folder / "memorbs/log.md")]


def test_two_likely_pages_are_named_and_neither_is_proposed(memory, rename, put, read):
    put({f"{ACME}-South.md": read(ACME)})
    rename(f"{ACME}.md", f"{ACME}-North.md")
    found = {(each.command, "-North" in each.message, "-South" in each.message) for each in broken(memory)}
    assert found == {(None, True, True)}


def test_another_occasion_is_not_taken_for_a_deleted_event(memory, rename):
    rename("Islands/Pottery/2031-03-04-0915-Kiln-quote.md", "Islands/Pottery/2032-01-01-Kiln-quote.md")
    assert {each.command for each in broken(memory)} == {None}


def test_a_link_to_an_entity_without_a_page_proposes_the_page(memory, cli):
    memory.edit("identity", append="[[memorbs/Long-Term/People/BoThistle|Bo Thistle]]")
    [found] = broken(memory)
    assert cli.json(*shlex.split(found.command)[1:])["id"] == "memorbs/Long-Term/People/BoThistle"
    assert memory.show("BoThistle").title == "Bo Thistle"


def test_links_that_work_or_are_outside_are_left(memory, folder, rename):
    with refused(folder, "exists", "not broken"):
        memory.orb_relink(f"memorbs/{ACME}", "Ada Quill")
    lay_out(folder, {"Diary.md": f"[[memorbs/{ACME}]]\n"})
    rename(f"{ACME}.md", f"{ACME}-North.md")
    assert "Diary.md" in said(memory.orb_relink(f"memorbs/{ACME}", "Acme Kilns"))
    assert (folder / "Diary.md").read_text() == f"[[memorbs/{ACME}]]\n"
