"""Two `serve` processes, each with a home of its own, over one folder and one engine."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from servers import serving
from support import lay_out


@pytest.fixture
def replicas(engine, server_command, folder, tmp_path, monkeypatch):
    """Start both, and give a client of each."""
    monkeypatch.setenv("MEMFOLD_TOKENS", str(tmp_path / "tokens.json"))
    lay_out(folder, {"kiln.md": "---\nvisibility: public\n---\nThe kiln fires on Fridays.\n"})

    def start(name):
        monkeypatch.setenv("MEMFOLD_HOME", str(tmp_path / name))
        url = engine.url.replace("://", "://potter:s3cret@")
        log = tmp_path / f"{name}.log"
        return running.enter_context(serving(server_command, folder, log, "serve", "--index-url", url))

    with ExitStack() as running:
        servers = [start("first"), start("second")]
        yield [server.client("admin") for server in servers] + [servers[0].client("public")]
    assert all("s3cret" not in server.log.read_text() for server in servers)


def found(client, query):
    response = client.get("/recall", params={"query": query})
    assert response.status_code == 200, response.text
    return [hit["id"] for hit in response.json()["hits"]]


def found_when_back(client, query):
    for _ in range(200):
        if client.get("/recall", params={"query": query}).status_code != 503:
            break
        time.sleep(0.1)
    return found(client, query)


def remember(client, name):
    response = client.post("/notes", json={"text": f"The shelf holds {name}.", "name": name})
    assert response.status_code == 200, response.text
    return response.json()


def test_each_finds_the_others_writes_even_during_a_reindex(replicas, engine):
    def work(number):
        for turn in range(4):
            name = f"jar{number}x{turn}"
            remember(replicas[number % 2], name)
            assert found(replicas[1 - number % 2], name)[0] == name
            if number == 0:
                assert replicas[turn % 2].post("/reindex").status_code == 200

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert found(replicas[0], "kiln") == ["kiln"]
    assert engine.count() == 25


@pytest.mark.parametrize("outage", ["frozen", "killed"])
def test_an_outage_stops_search_alone(replicas, engine, outage):
    first, second, public = replicas
    assert found(first, "kiln") == found(second, "kiln") == ["kiln"]
    with getattr(engine, outage)():
        refusal = first.get("/recall", params={"query": "kiln"})
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "engine-unavailable")
        assert "s3cret" not in refusal.text
        assert "rough check" in remember(first, "jug")["warnings"][0]
        assert "holds jug" in second.get("/notes/jug").json()["body"]
        assert len(second.get("/notes").json()["notes"]) == 2
        assert found(public, "kiln") == ["kiln"]
    assert found_when_back(second, "jug") == found_when_back(first, "jug") == ["jug"]


def test_a_watched_store_sees_what_no_watcher_can(engine, replica, folder, tmp_path):
    """A write through a hard link outside the folder raises no event in it, like one from another machine."""
    lay_out(folder, {f"n{number}.md": f"Tile {number}.\n" for number in range(2001)})
    (tmp_path / "elsewhere.md").hardlink_to(folder / "n0.md")
    memory = replica(engine.url, watch=True)
    for _ in range(4):
        assert memory.recall("tile").hits
        time.sleep(0.2)
    (tmp_path / "elsewhere.md").write_text("Now a teapot.\n")
    time.sleep(1.1)
    assert [hit.id for hit in memory.recall("teapot").hits] == ["n0"]
