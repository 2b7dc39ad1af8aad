"""Each store has an index of its own under any name, and keeps it wherever its folder goes."""

import shutil
from hashlib import blake2b

import pytest
from support import ids, lay_out, said

import memfold

SECRET = "zq7xv9k2"


@pytest.fixture(autouse=True)
def notes(folder):
    lay_out(folder, {"kiln.md": "The kiln fires on Fridays.\n", "safe.md": f"The safe opens with {SECRET}.\n"})


def holds_secret(engine):
    return bool(engine.files_holding(SECRET[1:]))


def uuids(engine):
    found = engine.client.get("/memfold.*/_settings").json()
    return {index: about["settings"]["index"]["uuid"] for index, about in found.items()}


@pytest.mark.parametrize("origin", ["unrelated", "copy"])
def test_two_stores_with_one_name_never_touch_each_others_index(engine, replica, folder, tmp_path, origin):
    first = replica(engine.url)
    assert ids(first.recall("kiln").hits) == ["kiln"]
    before, other = uuids(engine), tmp_path / "other"
    if origin == "copy":
        shutil.copytree(folder, other)
    lay_out(other, {"kiln.md": "The loom is oiled.\n", "safe.md": "Nothing.\n"})
    with memfold.open(other, index_url=engine.url) as second:  # in the same home
        assert (ids(second.recall("loom").hits), second.recall("fridays").hits) == (["kiln"], [])
        second.remember("Wool comes on Mondays.")
        second.reindex()
        second.forget("safe", purge=True)
        assert second.recall("wool").hits
    assert before.items() < uuids(engine).items()
    assert (engine.count("friday"), engine.count("loom"), engine.count()) == (1, 1, 4)


@pytest.mark.parametrize("is_named", [True, False])
def test_a_store_keeps_its_index_at_another_path_and_in_another_home(engine, replica, folder, tmp_path, is_named):
    url = engine.url if is_named else engine.url.rpartition("/")[0]
    assert replica(url).recall("kiln").hits
    before = uuids(engine)
    assert replica(url, folder.rename(tmp_path / "mount")).recall("kiln").hits
    assert uuids(engine) == before
    assert engine.client.get("/memfold.*/_stats").json()["_all"]["primaries"]["indexing"]["index_total"] == 2


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("way", ["renamed", "moved to another disk"])
def test_a_purge_reaches_the_index_from_before_the_folder_moved(engine, folder, tmp_path, is_named, way):
    url, moved = engine.url if is_named else engine.url.rpartition("/")[0], tmp_path / "moved"
    with memfold.open(folder, index_url=url) as memory:
        assert memory.recall(SECRET).hits
    assert holds_secret(engine)
    if way == "renamed":
        folder.rename(moved)
    else:
        shutil.copytree(folder, moved)
        shutil.rmtree(folder)
    with memfold.open(moved, index_url=url) as memory:
        assert "NOT" not in said(memory.forget("safe", purge=True))
    assert not holds_secret(engine)


def test_a_purge_without_the_url_after_a_rename_says_what_it_missed(engine, folder, tmp_path):
    with memfold.open(folder, index_url=engine.url) as memory:
        memory.reindex()
    with memfold.open(folder.rename(tmp_path / "moved")) as memory:
        assert "NOT erased from this store's search engine" in said(memory.forget("safe", purge=True))


def test_a_purge_on_a_machine_without_the_engine_is_finished_by_any_replica(engine, replica):
    first = replica(engine.url)
    assert first.recall(SECRET).hits
    replica(None).forget("safe", purge=True)
    assert replica(engine.url).list().notes
    assert not holds_secret(engine)
    assert first.recall("kiln").hits
    before = uuids(engine)
    assert replica(engine.url).recall("kiln").hits
    assert uuids(engine) == before, "one purge costs one new index, however many replicas learn of it"


@pytest.mark.parametrize("is_named", [True, False])
def test_a_purge_deletes_an_index_from_before_stores_had_ids(engine, folder, tmp_path, is_named):
    name = engine.name if is_named else blake2b(bytes(folder), digest_size=10).hexdigest()
    engine.client.put(f"/memfold.{name}.9/_doc/1?refresh=true", json={"text": SECRET}).raise_for_status()
    with memfold.open(folder) as memory:
        memory.remember("Clay is red.")
    url = engine.url if is_named else engine.url.rpartition("/")[0]
    with memfold.open(folder.rename(tmp_path / "moved"), index_url=url) as memory:
        assert ids(memory.recall(SECRET).hits) == ["safe"]
        memory.forget("safe", purge=True)
    assert not holds_secret(engine)


def test_each_user_has_an_index_of_their_own_until_they_are_erased(engine, folder, dead_url):
    for user, word in (("ada", "quokka"), ("Ada", "wombat")):
        with memfold.open(folder, user=user, index_url=engine.url) as memory:
            memory.remember(f"My pet is a {word}.")
            assert [hit.snippet for hit in memory.recall("pet").hits] == [f"My pet is a {word}."]
    with memfold.open(folder, user="nobody", index_url=engine.url) as memory:
        assert memory.recall("pet").hits == []
    assert len(engine.indexes()) == 2
    with memfold.open(folder, index_url=dead_url) as above, pytest.raises(memfold.MemfoldError, match="be reached"):
        above.users(erase="ada")
    with memfold.open(folder, index_url=engine.url) as above:
        assert len(above.users().users) == 2
        above.users(erase="ada")
    assert (len(engine.indexes()), engine.count("quokka"), engine.count("wombat")) == (1, 0, 1)
    assert memfold.open(folder).users(erase="Ada").warning_codes == ["not-erased"]
