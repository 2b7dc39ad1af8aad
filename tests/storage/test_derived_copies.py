"""The copies of a store's text outside it: a server's public copy, and the file of `reindex --duckdb`."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pytest
from fork_server import NEW_INTERPRETER
from servers import children, reads_proc, serving
from support import contents, lay_out

import memfold
from memfold.storage import homes

HEADER = "---\nvisibility: public\n---\n"


def copies(root):
    return [each for each in homes.catalogs_folder().glob(f"{homes.key_of(root)}-public-*") if each.is_dir()]


def holding(word):
    folders = (Path(os.environ[name]) for name in ("MEMFOLD_HOME", "TMPDIR"))
    return [path for folder in folders for path, data in contents(folder).items() if word in data]


class TestThePublicCopy:
    @pytest.fixture
    def serve(self, server_command, folder, tmp_path):
        page = f"{HEADER}We open at ten.\n\n<private>Zqrate is nine. #zqtag [[gate]]</private>\n"
        lay_out(folder, {"hours.md": page, "gate.md": f"{HEADER}The gate code is zqgate.\n"})
        with ExitStack() as servers:
            logs = (tmp_path / f"{number}.log" for number in range(9))
            yield lambda command=server_command: servers.enter_context(serving(command, folder, next(logs), "serve"))

    def test_it_has_no_private_passage_and_no_text_that_another_process_purged(self, serve, folder, cli):
        api = serve().client("public")
        assert api.get("/recall", params={"query": "zqrate zqtag"}).json()["hits"] == []
        assert not any(word in api.get("/notes/hours").text.lower() for word in ("zq", "gate"))
        assert any("-public-" in path for path in holding(b"zqgate"))
        assert cli("forget", "gate", "--purge", "--store", folder).status == 0
        assert holding(b"zqgate") == []
        assert [note["id"] for note in api.get("/notes").json()["notes"]] == ["hours"]

    def test_it_is_made_again_when_the_whole_cache_is_deleted(self, serve):
        api = serve().client("public")
        api.get("/notes")
        shutil.rmtree(homes.home("cache"))
        assert api.get("/notes/gate").status_code == 200

    @pytest.mark.slow
    def test_a_purge_amid_public_requests_waits_for_none_for_ever(self, serve):
        server = serve()
        api, admin = server.client("public"), server.client("admin")
        with ThreadPoolExecutor(3) as crowd:
            answers = crowd.map(lambda _: api.get("/notes/hours").status_code, range(30))
            assert admin.delete("/notes/gate", params={"purge": True}).status_code == 200
            assert set(answers) == {200}
        assert holding(b"zqgate") == []

    @pytest.mark.slow
    @reads_proc
    def test_a_killed_servers_copy_is_removed_and_a_live_ones_is_not(self, serve, folder):
        live, dead = serve(), serve(NEW_INTERPRETER)
        live.client("public").get("/notes")
        kept = copies(folder)
        dead.client("public").get("/notes")
        for child in children(dead.process.pid):  # it would outlive the server for long enough to delete the copy
            os.kill(child, signal.SIGKILL)
        dead.process.kill()
        dead.process.wait()
        assert len(copies(folder)) == 2
        serve().client("read").get("/notes")
        assert copies(folder) == kept


class TestTheDatabaseFile:
    @pytest.fixture
    def memory(self, memory_of):
        return memory_of({"gate.md": "The gate code is zqgate.\n"})

    @pytest.mark.slow
    def test_each_one_written_is_erased(self, memory, folder):
        for name in ("a.duckdb", "b.duckdb", "a.duckdb"):
            memory.reindex(duckdb=name)
        with duckdb.connect("a.duckdb") as connection:
            assert connection.sql("SELECT id FROM notes").fetchall() == [("gate",)]
        memory.close()
        with memfold.open(folder.rename(folder.with_name("renamed"))) as renamed:
            renamed.forget("gate", purge=True)
        assert os.listdir() == []

    @pytest.mark.slow
    def test_one_with_someones_work_or_another_stores_notes_is_kept(self, memory, folder, tmp_path, cli):
        for name in ("a.duckdb", "b.duckdb"):
            memory.reindex(duckdb=name)
        with duckdb.connect("a.duckdb") as connection:
            connection.execute("CREATE TABLE mine AS SELECT 1")
        cli.json("reindex", "--duckdb", "b.duckdb", "--store", lay_out(tmp_path / "other", {"a.md": "Hello."}))
        assert "a.duckdb may hold the purged text" in str(memory.forget("gate", purge=True).warnings)
        assert sorted(os.listdir()) == ["a.duckdb", "b.duckdb"]
