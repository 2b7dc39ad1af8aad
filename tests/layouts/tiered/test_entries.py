"""Showing, changing and removing one entry of a file that holds many."""

import os
from pathlib import Path

import pytest
from support import contents, ids, refused

DAY = "memory/60-daily/2031-03-03"
FACTS = "# Memory\n\n## Durable facts\n- Odile throws.\n- Cones are in bin 4. ^cones\n- Bram glazes.\n"
ODD_TEXTS = [
    "heron\n\n## Operating state\n\nmore",
    "# heron",
    "heron\n```sh\n# fire\n- slowly\n```",
    "```\nheron\n```",
    "heron\n```\nnever closed",
    "heron ^cones",
    "heron\n---\nmore",
    "- heron\n- otter",
    "heron <!-- never closed",
    "heron %% never closed",
    "| heron |\n|---|\n| grey |",
    "Retracts entry `cones`: heron",
    "heron 蒼鷺 🐦",
]


@pytest.mark.parametrize(
    "block",
    [
        "- A heron.\n  - Grey.\n",
        "1. A heron.\n",
        "A heron\nstood there.\n",
        "| bird |\n|---|\n| heron |\n",
        "```\n# heron\n\n- grey\n```\n",
    ],
)
def test_each_kind_of_block_is_an_entry(workspace, read, block):
    memory = workspace({"MEMORY.md": f"# Memory\n\nBefore.\n\n{block}\nAfter.\n"})
    (hit,) = memory.recall("heron").hits
    assert memory.show(hit.id).body == block
    memory.forget(hit.id)
    assert read("MEMORY.md") == "# Memory\n\nBefore.\n\nAfter.\n"


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_a_write_changes_only_its_entry(workspace, read, mark, newline):
    def spelled(text):
        return mark + text.replace("\n", newline)

    memory = workspace({"MEMORY.md": spelled(FACTS)})
    assert memory.edit("MEMORY#^cones", replace=("bin 4", "bin 5")).id == "MEMORY#^cones"
    assert read("MEMORY.md") == spelled(FACTS.replace("bin 4", "bin 5"))
    memory.remember("Cleo packs.\nOn Fridays.")
    memory.forget("MEMORY#^cones")
    assert read("MEMORY.md") == spelled(
        FACTS.replace("- Cones are in bin 4. ^cones\n", "") + "- Cleo packs.\n  On Fridays.\n"
    )


def test_the_first_entry_goes_and_the_byte_order_mark_stays(workspace, read):
    workspace({"MEMORY.md": "\ufeff- Bin 4. ^cones\n- Bram glazes.\n"}).forget("MEMORY#^cones")
    assert read("MEMORY.md") == "\ufeff- Bram glazes.\n"


@pytest.mark.parametrize("title", [None, "Bird"])
@pytest.mark.parametrize("text", ODD_TEXTS)
def test_odd_text_stays_one_entry(workspace, read, text, title):
    memory = workspace({"MEMORY.md": FACTS + "\n## Operating state\n- Kiln is lit. ^kiln\n"})
    before = read("MEMORY.md")
    saved = memory.remember(text, title=title)
    assert ids(memory.recall("heron").hits) == [saved.id]
    assert ids(memory.list(type="state").notes) == ["MEMORY#^kiln"]
    assert ids(memory.recall("bin").hits) == ["MEMORY#^cones"]
    assert memory.remember(text, title=title).action == "unchanged"
    memory.forget(saved.id)
    assert read("MEMORY.md") == before


def test_code_in_an_entry_is_kept_as_given(memory, read):
    assert memory.remember("Run:\n```\ngit log main ^draft\n```", title="Log").id == "MEMORY#^log"
    assert "  git log main ^draft\n" in read("MEMORY.md")


def test_a_caret_in_hand_written_code_is_no_id(workspace, read):
    memory = workspace({"MEMORY.md": "- Run:\n  ```\n  git log main ^draft\n  ```\n"})
    memory.edit(memory.recall("git").hits[0].id, replace=("Run", "Try"))
    assert read("MEMORY.md") == "- Try:\n  ```\n  git log main ^draft\n  ```\n"


def test_an_edit_keeps_the_id_of_a_nested_item(workspace, read):
    text = "- Stock ^stock\n  - Cones ^cones\n  - Tongs\n"
    workspace({"MEMORY.md": text}).edit("MEMORY#^stock", replace=("Tongs", "Ribs"))
    assert read("MEMORY.md") == text.replace("Tongs", "Ribs")


@pytest.mark.parametrize("block", ["Bin 4.\n", "* Bin 4.\n", "2. Bin 4.\n", "- [ ] Bin 4.\n", "- Bin 4.\n\t- Top.\n"])
def test_an_edit_keeps_the_form_and_gives_the_new_id(workspace, read, block):
    memory = workspace({"MEMORY.md": block})
    edited = memory.edit(memory.recall("bin").hits[0].id, replace=("4", "5"))
    assert read("MEMORY.md") == memory.show(edited.id).body == block.replace("4", "5")


def test_append_stays_within_the_entry(workspace):
    memory = workspace({"MEMORY.md": FACTS})
    memory.edit("MEMORY#^cones", append="Top shelf.")
    assert ids(memory.recall("shelf").hits) == ["MEMORY#^cones"]


def test_a_stale_hash_is_refused(workspace, folder):
    memory = workspace({"MEMORY.md": FACTS})
    seen = memory.show("MEMORY#^cones").hash
    memory.edit("MEMORY#^cones", replace=("4", "5"), if_hash=seen)
    with refused(folder, "stale-hash"):
        memory.forget("MEMORY#^cones", if_hash=seen)


def test_superseding_replaces_the_entry(workspace, read):
    workspace({"MEMORY.md": FACTS}).remember("Cones are in the loft.", name="loft", supersedes="MEMORY#^cones")
    new = "- Cones are in the loft. (since 2031-03-04; supersedes [[memory/99-archive/2031-10-memory#^cones]]) ^loft\n"
    assert read("MEMORY.md") == FACTS.replace("- Cones are in bin 4. ^cones\n", "") + new


def test_tags_source_and_expiry_are_in_the_text(memory, clock):
    saved = memory.remember("Ice on the pond.", tag="yard", source="Odile", expires="2031-03-06")
    assert memory.show(saved.id).body == "- Ice on the pond. (source: Odile) (expires 2031-03-06) #yard\n"
    assert ids(memory.recall("ice", tag="yard").hits) == [saved.id]
    clock("2031-03-07T09:00")
    assert memory.recall("ice").hits == []


def test_a_daily_entry_is_retired_by_appending(workspace, folder, read):
    memory = workspace({f"{DAY}.md": "- A heron. ^bird\n"})
    assert memory.forget(f"{DAY}#^bird", reason="a stork").action == "retired"
    assert read(f"{DAY}.md") == "- A heron. ^bird\n- Retracts entry `bird` (“A heron.”): a stork (2031-03-04)\n"
    assert memory.recall("heron").hits == []
    assert ids(memory.recall("heron", archived=True).hits)[0] == f"{DAY}#^bird"
    with refused(folder, "archived"):
        memory.forget(f"{DAY}#^bird")


def test_a_daily_entry_is_corrected_by_appending(workspace, read):
    memory = workspace({f"{DAY}.md": "- A grey heron. ^bird\n"})
    edited = memory.edit(f"{DAY}#^bird", replace=("grey", "white"))
    retraction = "- Retracts entry `bird` (“A grey heron.”): corrected below (2031-03-04)"
    assert read(f"{DAY}.md") == f"- A grey heron. ^bird\n{retraction}\n- A white heron.\n"
    assert ids(memory.recall("heron").hits) == [edited.id]


@pytest.mark.parametrize("purge", [False, True])
@pytest.mark.parametrize("name", ["MEMORY", DAY])
def test_a_whole_file_is_not_forgotten(workspace, folder, name, purge):
    memory = workspace({f"{name}.md": FACTS})
    with refused(folder, "many-facts", "one entry"):
        memory.forget(name, purge=purge)


def test_an_unknown_entry_is_not_taken_for_its_file(workspace, folder):
    memory = workspace({"MEMORY.md": FACTS})
    with refused(folder, "not-found"):
        memory.edit("MEMORY#^tongs", append="Top shelf.")


def test_an_ambiguous_title_names_the_choices(workspace, folder):
    memory = workspace({"MEMORY.md": "- **Key:** Shed. ^shed\n- **Key:** Loft. ^loft\n"})
    with refused(folder, "ambiguous", r"(?=.*\^shed)(?=.*\^loft)"):
        memory.forget("Key")


@pytest.mark.parametrize("kind", ["fact", "state", "daily"])
def test_a_purged_entry_is_nowhere(memory, folder, kind):
    secret = memory.remember("The safe opens to quillwort.", type=kind)
    kept = memory.remember("Bram glazes.", type=kind)
    assert ids(memory.recall("quillwort").hits) == [secret.id]
    memory.forget(secret.id, purge=True)
    everything = contents(folder) | contents(Path(os.environ["MEMFOLD_HOME"]))
    assert [name for name, content in everything.items() if b"quillwort" in content] == []
    assert ids(memory.recall("glazes").hits) == [kept.id]


def test_purging_a_retired_entry_does_not_retire_its_twin(workspace):
    memory = workspace({f"{DAY}.md": "- A heron.\n- Swept.\n- A heron.\n"})
    first = min(ids(memory.recall("heron").hits))
    memory.forget(first)
    memory.forget(first, purge=True)
    assert len(memory.recall("heron").hits) == 1


@pytest.mark.parametrize("how", ["closed", "archived"])
def test_a_purge_finds_the_copy_made_when_an_entry_left(memory, folder, how):
    saved = memory.remember("The gate code is zqx4417.", type="state", title="Gate")
    if how == "closed":
        memory.forget(saved.id, reason="done")
    else:
        memory.weekly(plan={"basis": memory.weekly().basis, "summary": "Quiet.", "archive": [saved.id]})
    assert any(b"zqx4417" in data for data in contents(folder).values())
    memory.forget(saved.id, purge=True)
    for place in (folder, Path(os.environ["MEMFOLD_HOME"])):
        assert [name for name, data in contents(place).items() if b"zqx4417" in data] == []


@pytest.mark.parametrize("naming", [{"title": "Budget"}, {"name": "budget"}])
@pytest.mark.parametrize(("text", "keeps_title"), [("Budget is 700 euros.", True), ("Spend 700 euros.", False)])
def test_the_name_of_a_superseded_entry_updates_its_successor(memory, naming, text, keeps_title):
    memory.remember("Budget is 500 euros.", title="Budget")
    second = memory.remember("Budget is 600 euros.", supersedes="Budget")
    third = memory.remember(text, supersedes=second.id)
    assert (memory.show(third.id).title == "Budget") == keeps_title
    saved = memory.remember("Budget is 900 euros.", **naming)
    assert (saved.action, saved.id) == ("updated", third.id)
    assert [hit.id for hit in memory.recall("euros").hits] == [third.id]
