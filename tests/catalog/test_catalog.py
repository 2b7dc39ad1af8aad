"""The catalog is a cache outside the store. Results stay right when it is damaged, deleted or read-only."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import contents, deletes_open_files, ids, lay_out, needs_modes, said

import memfold

NOTES = {"kiln.md": "The kiln fires to cone six.\n", "glaze.md": "Glaze goes in the kiln dry.\n"}


@pytest.fixture
def own_home():
    return Path(os.environ["MEMFOLD_HOME"])


@pytest.fixture
def built(folder, own_home):
    """The cache folder, with a catalog that nobody has open."""
    with memfold.open(lay_out(folder, NOTES)) as memory:
        memory.list()
    return own_home / "cache"


@pytest.mark.parametrize("junk", [b"junk" * 500, b""], ids=["junk", "emptied"])
@pytest.mark.parametrize("part", ["*", "*.sqlite", "meta.json", "*.idx", "*.term"])
def test_a_damaged_catalog_is_rebuilt_and_says_so(built, folder, part, junk):
    damaged = [file for file in built.rglob(part) if file.is_file()]
    assert damaged
    for file in damaged:
        file.write_bytes(junk)
    with memfold.open(folder) as memory:
        found = memory.recall("cone")
        assert ids(found.hits) == ["kiln"]
        assert "rebuilt" in said(found)
        assert memory.recall("cone").warnings == []


def test_small_writes_never_merge_the_whole_text_index_and_lose_no_note(memory_of, own_home):
    memory = memory_of({f"pot-{number}.md": f"Pot {number} is raw.\n" for number in range(250)}, "plain")
    memory.list()
    [first_segment] = own_home.rglob("*.term")
    for number in range(12):
        memory.remember(f"Bowl {number} is glazed.", name=f"bowl-{number}")
        memory.edit(f"bowl-{number // 2}", append="It is fired.")
    memory.forget("bowl-0")
    assert first_segment.exists()
    assert sorted(ids(memory.recall("glazed", k=50).hits)) == sorted(f"bowl-{number}" for number in range(1, 12))
    assert sorted(ids(memory.recall("fired", k=50).hits)) == [f"bowl-{number}" for number in range(1, 6)]


def test_a_write_on_a_damaged_catalog_happens_once(built, folder):
    for file in filter(Path.is_file, list(built.rglob("*"))):
        file.write_bytes(b"junk" * 500)
    with memfold.open(folder) as memory:
        memory.edit("kiln", append="Vent it.")
    assert (folder / "kiln.md").read_text() == "The kiln fires to cone six.\n\nVent it.\n"


@deletes_open_files
def test_the_catalog_can_be_deleted_under_an_open_store(memory_of, own_home):
    memory = memory_of(NOTES)
    before = memory.recall("kiln").hits
    shutil.rmtree(own_home)
    assert memory.recall("kiln").hits == before
    assert ids(before) == ["kiln", "glaze"]


def test_a_query_with_no_hits_rebuilds_nothing(built, folder):
    def written():
        return {file: file.stat().st_mtime_ns for part in ("*.sqlite", "meta.json") for file in built.rglob(part)}

    before = written()
    with memfold.open(folder) as memory:
        assert memory.recall("zeppelin").hits == []
    assert written() == before != {}


def test_many_edits_leave_the_same_answers_as_a_rebuild(memory_of, folder):
    memory = memory_of(NOTES)
    for turn in range(6):
        lay_out(folder, {f"log-{turn % 3}.md": f"---\ndate: 2021-03-0{turn + 1}\n---\n" + "Kiln firing. " * turn})
        memory.recall("kiln")
    memory.forget("log-1")
    kept_fresh = memory.list().notes, sorted(ids(memory.recall("kiln firing").hits))
    assert memory.reindex().note_count == 4
    assert (memory.list().notes, sorted(ids(memory.recall("kiln firing").hits))) == kept_fresh


def test_one_folder_read_under_two_layouts_gives_each_its_own_answer(memory_of):
    files = {"MEMORY.md": "- [Oven](kiln.md)\n", "kiln.md": "Hot.\n"}
    assert [note.title for note in memory_of(files, "claude").list().notes] == ["Oven"]
    assert [note.title for note in memory_of({}, "plain").list().notes] == ["MEMORY", "kiln"]


@needs_modes
def test_the_catalog_is_private_to_the_user(built):
    assert stat.S_IMODE(built.stat().st_mode) == 0o700


def test_by_default_it_is_in_the_platforms_folders_under_home(folder, home, monkeypatch):
    monkeypatch.delenv("MEMFOLD_HOME")
    with memfold.open(lay_out(folder, NOTES)) as memory:
        assert ids(memory.recall("cone").hits) == ["kiln"]
    assert len(list(home.glob("**/memfold/**/catalogs"))) == 1
    assert sorted(contents(folder)) == ["glaze.md", "kiln.md"]


@pytest.mark.parametrize("was_used", [False, True], ids=["never used", "used before"])
def test_a_read_only_home_costs_only_a_warning(folder, own_home, unprivileged_cli, was_used):
    own_home.mkdir()
    with memfold.open(lay_out(folder, NOTES)) as memory:
        if was_used:
            memory.edit("glaze", append="Always.")
    folders = [own_home, *filter(Path.is_dir, own_home.rglob("*"))]
    for each in folders:
        each.chmod(0o500)
    saved = unprivileged_cli("remember", "A walnut.", "--store", folder)
    found = unprivileged_cli.json("recall", "walnut", "--store", folder)
    undone = unprivileged_cli.json("undo", "--store", folder)
    for each in folders:
        each.chmod(0o700)
    assert (saved.status, undone["id"]) == (0, "a-walnut")
    assert [hit["id"] for hit in found["hits"]] == ["a-walnut"]
    assert "MEMFOLD_HOME" in found["warnings"][0]
    assert [stat.S_IMODE(each.stat().st_mode) for each in Path(os.environ["TMPDIR"]).iterdir()] == [0o700]


def test_a_search_of_an_unchanged_store_does_not_import_the_parser(built, folder):
    command = [sys.executable, "-X", "importtime", "-m", "memfold", "recall", "cone", "--store", folder]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "cone six" in run.stdout
    assert "memfold.search.ranking" in run.stderr
    assert "memfold.catalog.parser" not in run.stderr
    assert "_hashlib" not in run.stderr
