import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from support import contents, lay_out, refused, said

import memfold
from memfold.sql.tables import TABLES


@pytest.fixture
def memory(folder):
    """A bundle that memfold's own writes made, so that its catalog grew step by step."""
    memfold.init(folder, layout="okf")
    with memfold.open(folder) as memory:
        memory.remember("The kiln fires to cone five.", title="Old firing", tag="kiln")
        memory.remember("The kiln fires to cone six.", title="Firing", tag="kiln", supersedes="Old firing")
        memory.remember("Ash glaze suits the [kiln](/firing.md).", title="Glaze", source="https://acme.example/ash")
        memory.remember("Sell the kiln.", title="Sale")
        memory.move("Firing", "studio/firing")
        memory.edit("Glaze", append="Sieve it twice. #kiln")
        memory.forget("Sale")
        yield memory


def answers(memory, word):
    notes = memory.list(archived=True).notes
    results = [memory.recall(word, k=50), memory.list(), memory.context()]
    results += [ask(note.id) for note in notes for ask in (memory.links, memory.related)]
    results += [memory.sql(f"FROM {table.name} ORDER BY ALL") for table in TABLES]
    assert results[0].hits
    return notes, results


class TestFromOkf:
    def check_rebuild(self, memory, folder, word):
        before, files = answers(memory, word), contents(folder)
        memory.close()
        shutil.rmtree(os.environ["MEMFOLD_HOME"])
        with memfold.open(folder) as anew:
            result = anew.reindex(from_okf=True)
            assert (result.note_count, result.warnings) == (len(before[0]), [])
            assert anew.history().changes == []
            assert answers(anew, word) == before
        assert contents(folder) == files

    @pytest.mark.slow
    def test_every_query_answers_the_same_without_catalog_and_history(self, memory, folder):
        assert memory.history().changes
        self.check_rebuild(memory, folder, "kiln")

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("name", "bundle"),
        [pytest.param("okf-0.1-samples", "ga4", marks=pytest.mark.slow), ("okf-0.2-samples", "acme_retail")],
    )
    def test_so_does_a_real_bundle(self, vault, name, bundle):
        folder = vault(name) / bundle
        with memfold.open(folder) as memory:
            assert memory.sql("FROM citations").rows
            self.check_rebuild(memory, folder, "revenue")

    @pytest.mark.parametrize("layout", ["plain", "claude", "tiered", "memorb", "agent-vault"])
    def test_a_store_that_is_no_bundle_is_rebuilt_and_told_so(self, folder, layout):
        memfold.init(folder, layout=layout)
        with memfold.open(folder, layout=layout) as memory:
            memory.remember("The kiln fires to cone six.", title="Kiln")
            result = memory.reindex(from_okf=True)
            assert ("not an OKF bundle" in said(result)) == (layout != "agent-vault")
            assert result.note_count == memory.list().total > 0


class TestDatabaseFile:
    @pytest.mark.slow
    def test_another_tool_finds_what_sql_does(self, cli, memory, folder):
        file = Path("Wren's memory.duckdb").resolve()
        assert cli("reindex", "--duckdb", file.name, "--store", folder).out.endswith(f"wrote {file}\n")
        assert os.listdir() == [file.name]
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        with duckdb.connect(file, read_only=True) as database:
            for table in TABLES:
                query = f"SELECT COLUMNS(*)::VARCHAR FROM {table.name} ORDER BY ALL"
                assert list(map(list, database.execute(query).fetchall())) == memory.sql(query).rows

    @pytest.mark.slow
    def test_its_own_file_is_renewed_while_a_reader_keeps_the_old(self, cli, memory, folder):
        first = memory.reindex(duckdb="out.duckdb")
        memory.remember("Sweep the shed.")
        with duckdb.connect(first.duckdb, read_only=True) as reader:
            cli.json("reindex", "--duckdb", "out.duckdb", "--store", folder)
            assert reader.execute("SELECT count(*) FROM notes").fetchall() == [(first.note_count,)]
        with duckdb.connect(first.duckdb, read_only=True) as reader:
            assert reader.execute("SELECT count(*) FROM notes").fetchall() == [(first.note_count + 1,)]

    @pytest.mark.parametrize(
        ("files", "name", "code"),
        [
            ({"out.duckdb": "Someone's text."}, "out.duckdb", "exists"),
            ({"out.duckdb": b"12345678DUCK and no more"}, "out.duckdb", "exists"),
            ({"out.duckdb.wal": "changes"}, "out.duckdb", "exists"),
            ({"out/a.txt": ""}, "out", "exists"),
            ({}, "", "exists"),
            ({}, "none/out.duckdb", "not-found"),
            ({}, "out.md", "bad-name"),
        ],
    )
    def test_a_place_that_is_taken_or_unfit_is_refused(self, memory, files, name, code):
        with refused(lay_out(Path.cwd(), files), code):
            memory.reindex(duckdb=name)

    @pytest.mark.slow
    @pytest.mark.parametrize(("ours", "kind"), [(False, "TABLE"), (True, "TABLE"), (True, "VIEW")])
    def test_a_database_with_someones_work_is_kept(self, memory, ours, kind):
        if ours:
            memory.reindex(duckdb="out.duckdb")
        with duckdb.connect("out.duckdb") as database:
            database.execute(f"CREATE {kind} {'mine' if ours else 'notes'} AS SELECT 1 AS id")
        with refused(Path.cwd(), "exists", "did not write"):
            memory.reindex(duckdb="out.duckdb")

    @pytest.mark.slow
    def test_a_file_that_is_open_for_writing_is_kept(self, cli, memory, folder):
        memory.reindex(duckdb="out.duckdb")
        with duckdb.connect("out.duckdb"):
            run = cli("reindex", "--duckdb", "out.duckdb", "--store", folder)
        assert (run.status, "Close the program" in run.err) == (1, True)

    @pytest.mark.slow
    def test_a_failed_write_leaves_the_earlier_file(self, memory, folder):
        memory.reindex(duckdb="out.duckdb")
        before = contents(Path.cwd())
        # Room for the catalog's files, and not for the database.
        limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))"
        script = f"{limit}; from memfold.cli.entry import run; run()"
        words = ["reindex", "--duckdb", "out.duckdb", "--store", folder]
        run = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
        assert (run.returncode, "out.duckdb cannot be written" in run.stderr) == (1, True), run.stderr
        assert (contents(Path.cwd()), os.listdir()) == (before, ["out.duckdb"])
