"""`recall --all` ranks every Claude Code project, the agent vault and the known stores together."""

import os
import shutil

import pytest
from support import contents, ids, lay_out, said

import memfold

SHOP = ".claude/projects/-w-shop/memory"
BLOG = ".claude-work/projects/-w-blog/memory"


@pytest.fixture
def everywhere(home, monkeypatch):
    lay_out(
        home,
        {
            f"{SHOP}/port.md": "The shop is on port 8443.\n",
            f"{BLOG}/port.md": "The blog is on port 4000.\n",
            "vault/agent/index.md": "# Agent memory\n",
            "vault/agent/facts/wine.md": "Ana likes port after dinner.\n",
            "notes/harbour.md": "The ferry leaves the port at six.\n",
            "unknown/stray.md": "A port that nobody opened.\n",
        },
    )
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(home / "vault"))
    with memfold.open() as memory:
        memory.stores(add=home / "notes")
        yield memory


def test_each_hit_names_its_store(everywhere, home):
    before = contents(home)
    hits = everywhere.recall("port", all=True).hits
    assert [everywhere.show(hit.id).path for hit in hits] == [hit.path for hit in hits]
    assert {(hit.store, hit.id.rpartition(":")[2]) for hit in hits} == {
        (str(home / SHOP), "port"),
        (str(home / BLOG), "port"),
        (str(home / "vault" / "agent"), "facts/wine"),
        (str(home / "notes"), "harbour"),
    }
    assert ids(everywhere.recall("port").hits) == ["facts/wine"]
    assert contents(home) == before


def test_the_best_hit_wins_whatever_its_store(everywhere, home):
    assert everywhere.recall("which port is the blog on?", all=True).hits[0].path == str(home / BLOG / "port.md")


def test_the_same_note_scores_the_same_in_a_small_store_and_a_large_one(everywhere, home):
    lay_out(home, {f"{SHOP}/filler-{number}.md": "Nothing much.\n" for number in range(30)})
    lay_out(home, {f"{SHOP}/nut.md": "A walnut.\n", f"{BLOG}/nut.md": "A walnut.\n"})
    first, second = everywhere.recall("walnut", all=True).hits
    assert first.score == second.score > 0


def test_new_projects_and_vanished_stores_are_seen_at_once(everywhere, home):
    assert ids(everywhere.recall("ferry", all=True).hits) == ["harbour"]
    shutil.rmtree(home / "notes")
    lay_out(home, {".claude/projects/-w-new/memory/boat.md": "The ferry is late.\n"})
    assert ids(everywhere.recall("ferry", all=True).hits) == ["boat"]


def test_a_profile_outside_the_home_folder_is_searched(everywhere, folder, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(lay_out(folder, {"projects/-w-x/memory/nut.md": "A walnut.\n"})))
    assert ids(everywhere.recall("walnut", all=True).hits) == ["nut"]


def test_a_store_inside_another_gives_each_note_once(everywhere, home):
    everywhere.stores(add=home / "vault" / "agent")
    lay_out(home, {"notes/trips/oslo.md": "A fjord.\n"})
    everywhere.stores(add=home / "notes" / "trips")
    assert [hit.path for hit in everywhere.recall("fjord", all=True).hits] == [str(home / "notes/trips/oslo.md")]


def test_one_broken_store_never_stops_the_rest(everywhere, home):
    lay_out(home, {"notes/.memfold.toml": "not toml ["})
    found = everywhere.recall("ferry shop", all=True)
    assert ids(found.hits) == ["port"]
    assert f"skipped the store {home / 'notes'}" in said(found)


def test_people_are_shown_the_store_too(everywhere, cli):
    assert os.path.normpath(f"~/{BLOG}") in cli("recall", "blog", "--all").out


def test_a_note_that_workspaces_share_is_one_hit(tmp_path):
    lay_out(tmp_path, {"_shared/knowledge/vpn.md": "The VPN drops at midnight.\n"})
    for name in "abc":
        memfold.init(lay_out(tmp_path / name, {"memory/2031-03-04.md": "- Fired.\n"}))
    with memfold.open(tmp_path / "a") as memory:
        assert len(memory.recall("vpn", all=True).hits) == 1


def test_all_over_one_store_is_plain_recall_with_its_aliases_and_tiers(tmp_path):
    memfold.init(tmp_path / "vault", layout="memorb")
    with memfold.open(tmp_path / "vault") as memory:
        memory.orb_glossary("bisque", definition="The first firing.", alias="biscuit")
        saved = memory.remember("The bisque load cracked.")
        assert saved.id in ids(memory.recall("biscuit", all=True).hits)
        assert memory.recall("biscuit", all=True, explain=True).hits == memory.recall("biscuit", explain=True).hits
    files = {"MEMORY.md": "- The old gas kiln is in the shed.\n", "memory/2031-03-04.md": "- Lit the gas kiln early.\n"}
    with memfold.open(lay_out(tmp_path / "workspace", files)) as memory:
        hits = ids(memory.recall("kiln", all=True).hits)
        assert (hits, hits[0].startswith("MEMORY")) == (ids(memory.recall("kiln").hits), True)


def test_a_layout_narrows_the_stores_and_a_named_one_joins_for_that_query(everywhere, home, cli):
    def stores(*flags):
        return {hit["store"] for hit in cli.json("recall", "port", "--all", *flags)["hits"]}

    profiles, diary = {str(home / SHOP), str(home / BLOG)}, home / "unknown"
    cli.json("recall", "port", "--store", diary)
    copy = shutil.copytree(home / SHOP, home / "copy")
    assert cli.json("recall", "port", "--store", copy)["hits"]
    assert stores("--layout", "claude", "--store", diary) == {*profiles, str(diary)}
    assert stores("--layout", "claude") == profiles
    assert stores() > {*profiles, str(diary)}


def test_a_layout_narrows_a_check_of_all_stores(everywhere, home, cli):
    lay_out(home, {"notes/old.md": b"Caf\xe9\n"})
    assert cli("lint", "--all").status == 1
    assert cli("lint", "--all", "--layout", "claude").status == 0
