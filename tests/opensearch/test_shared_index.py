"""The text index in a real OpenSearch, through the API and the command line."""

import pytest
from opensearchpy import OpenSearch
from support import ids, lay_out, said

import memfold

NOTES = {
    "kiln.md": "---\ntype: project\ntags: [studio]\ndate: 2026-03-04\n---\nThe kiln fires on Fridays at cone six.\n",
    "glaze.md": "---\ntype: reference\n---\n# Celadon glaze\n\nFire the celadon slowly. See COE-12 and getUserById.\n",
    "clay.md": "---\ntype: reference\ntags: [studio]\n---\nClay comes on Mondays, and dries beside the kiln.\n",
    "old.md": "---\nexpires: 2020-01-01\n---\nThe old kiln fired on Tuesdays.\n",
    "茶.md": "乌龙茶放在窑旁边的架子上。\n",
}
QUESTIONS = [
    ("when is the kiln fired?", {}),
    ("kiln", {"type": "reference"}),
    ("kiln", {"tag": "studio", "k": 1}),
    ("kiln", {"archived": True}),
    ("kiln in March 2026", {}),
    ('"cone six" kiln', {}),
    ("celadn", {}),
    ("cela", {}),
    ("COE-12", {}),
    ("user id", {}),
    ("乌龙茶在哪里", {}),
    ("text:* OR (kiln) \\ /fri.*/", {}),
    ("zeppelin", {}),
]


@pytest.fixture(autouse=True)
def notes(folder):
    lay_out(folder, NOTES)


def test_answers_and_scores_are_those_of_the_local_index(engine, replica, folder):
    shared, local = replica(engine.url), replica(None)

    def answers(memory):
        found = [memory.recall(question, **options).hits for question, options in QUESTIONS]
        return [[(hit.id, hit.score) for hit in hits] for hits in [*found, memory.related("kiln").hits]]

    assert answers(shared) == answers(local)
    assert sum(map(bool, answers(shared))) >= len(QUESTIONS) - 1
    shared.edit("kiln", replace=("Fridays", "Sundays"))
    shared.move("glaze", "recipes/celadon")
    (folder / "clay.md").unlink()
    assert answers(shared) == answers(local)
    assert (engine.count(), engine.count("friday"), engine.count("sunday")) == (4, 0, 1)


def test_counts_stay_right_when_most_notes_are_replaced(engine, replica, folder, monkeypatch):
    monkeypatch.setattr("memfold.opensearch.engine._PAGE_SIZE", 30)  # as if there were over 10,000
    shared, local = replica(engine.url), replica(None)
    for word in ("amber", "amber basalt"):
        lay_out(folder, {f"n{number}.md": f"Tile {number} is {word}.\n" for number in range(80)})
        found = [[(hit.id, hit.score) for hit in each.recall("amber 7", k=80).hits] for each in (shared, local)]
        assert found[0] == found[1]
        assert len(found[0]) == 80
    assert engine.count("basalt") == 80


def test_the_flag_and_the_variable_choose_the_engine(engine, cli, folder):
    assert cli.json("reindex", "--store", folder, "--index-url", engine.url)["note_count"] == engine.count() == 5
    cli.json("remember", "The wheel squeaks.", "--store", folder, env={"MEMFOLD_INDEX_URL": engine.url})
    assert engine.count("squeak") == 1
    assert cli.json("recall", "celadon", "--store", folder, "--index-url", engine.url)["hits"][0]["id"] == "glaze"


def test_stores_that_name_no_index_get_one_each(engine, replica, tmp_path):
    url = engine.url.rpartition("/")[0]
    first, second = replica(url), replica(url, lay_out(tmp_path / "other", {"loom.md": "A loom, and no kiln.\n"}))
    assert (ids(first.recall("celadon").hits), ids(second.recall("kiln").hits)) == (["glaze"], ["loom"])
    assert engine.client.get("/memfold.*/_count").json()["count"] == 6


def test_replicas_share_documents_wherever_the_folder_is_mounted(engine, replica, folder, tmp_path):
    assert ids(replica(engine.url).recall("celadon").hits) == ["glaze"]
    assert ids(replica(engine.url, folder.rename(tmp_path / "mount")).recall("celadon").hits) == ["glaze"]
    assert len(engine.indexes()) == 1
    statistics = engine.client.get(f"/{engine.indexes()[0]}/_stats").json()["_all"]["primaries"]
    assert statistics["indexing"]["index_total"] == 5


def test_a_repeat_of_another_replicas_fact_is_recognised(engine, replica):
    first, second = replica(engine.url), replica(engine.url)
    saved = first.remember("The wheel squeaks above ninety turns a minute.")
    again = second.remember("The wheel squeaks above ninety turns a minute.")
    assert (again.id, again.action, again.warnings) == (saved.id, "unchanged", [])


@pytest.mark.parametrize("meanwhile", ["edit", "forget", "purge"])
def test_a_slow_replica_cannot_bring_back_old_text(engine, replica, folder, monkeypatch, meanwhile):
    slow, quick = replica(engine.url), replica(engine.url)
    assert slow.recall("kiln").hits
    (folder / "kiln.md").write_text("The kiln is stale.\n")
    bulk, refresh, sent, seen = OpenSearch.bulk, type(OpenSearch().indices).refresh, [], []

    def delayed(client, *arguments, **options):
        """The slow replica's request reaches the engine after the other's whole write."""
        if not sent:
            sent.append(client)
            if meanwhile == "edit":
                quick.edit("kiln", replace=("stale", "fresh"))
            else:
                quick.forget("kiln", purge=meanwhile == "purge")
                quick.recall("clay")
            monkeypatch.setenv("MEMFOLD_HOME", str(slow.home))
        answer = bulk(client, *arguments, **options)
        if client is sent[0]:
            refresh(client.indices, index=engine.indexes()[0])
            seen.append(engine.count("stale"))
        return answer

    monkeypatch.setattr(OpenSearch, "bulk", delayed)
    slow.recall("kiln")
    assert seen[0] == 0
    assert not slow.recall("stale").hits
    assert ids(slow.recall("fresh").hits) == ["kiln"] * (meanwhile == "edit")


@pytest.mark.parametrize("loss", ["deleted", "emptied", "one note", "alias", "stray"])
def test_a_damaged_index_is_repaired_before_the_next_answer(engine, replica, loss):
    memory = replica(engine.url)
    before = memory.recall("kiln celadon").hits
    (index,) = engine.indexes()
    if loss == "deleted":
        done = engine.client.delete(f"/{index}")
    elif loss == "alias":
        done = engine.client.delete(f"/{index}/_alias/_all")
    elif loss == "stray":
        done = engine.client.put(f"/{index}/_doc/7?refresh=true", json={"note": 7, "version": 7, "text": "kiln"})
    else:
        query = {"match_all": {}} if loss == "emptied" else {"term": {"text": "celadon"}}
        done = engine.client.post(f"/{index}/_delete_by_query?refresh=true", json={"query": query})
    done.raise_for_status()
    assert memory.recall("kiln celadon").hits == before
    assert engine.count() == 5


def test_reindex_takes_shards_from_the_clusters_template(engine, replica):
    first, second = replica(engine.url), replica(engine.url)
    before = first.recall("kiln").hits
    template = {"index_patterns": [f"memfold.{engine.name}.*"], "template": {"settings": {"number_of_shards": 3}}}
    engine.client.put(f"/_index_template/{engine.name}", json=template).raise_for_status()
    second.reindex()
    assert len(engine.client.get(f"/{engine.indexes()[0]}/_search_shards").json()["shards"]) == 3
    assert first.recall("kiln").hits == before


def test_a_read_only_index_fails_a_search_and_no_write(engine, replica):
    memory = replica(engine.url)
    memory.reindex()
    settings = f"/{engine.indexes()[0]}/_settings"
    engine.client.put(settings, json={"blocks.write": True}).raise_for_status()
    assert "once search is back" in said(memory.remember("The wheel squeaks.", name="wheel"))
    with pytest.raises(memfold.MemfoldError, match="cluster_block_exception"):
        memory.recall("wheel")


def test_a_purge_leaves_nothing_in_the_engines_files(engine, replica):
    first, second = replica(engine.url), replica(engine.url)
    first.remember("The safe opens with zq7xv9k2.", name="safe")
    assert second.recall("zq7xv9k2").hits
    assert engine.files_holding("q7xv9k2")
    assert "NOT" not in said(first.forget("safe", purge=True))
    assert not second.recall("zq7xv9k2").hits
    assert ids(first.recall("celadon").hits) == ["glaze"]
    assert not engine.files_holding("q7xv9k2")


@pytest.mark.parametrize("has_url", [True, False])
def test_a_purge_that_missed_the_engine_says_so_and_is_finished_later(engine, folder, dead_url, has_url):
    with memfold.open(folder, index_url=engine.url) as memory:
        memory.remember("The safe opens with zq7xv9k2.", name="safe")
    with memfold.open(folder, index_url=dead_url if has_url else None) as memory:
        assert "NOT" in said(memory.forget("safe", purge=True))
    with memfold.open(folder, index_url=engine.url) as memory:
        assert ids(memory.recall("celadon").hits) == ["glaze"]
        assert not engine.files_holding("q7xv9k2")
        assert not memory.edit("kiln", append="It is blue.").warnings
