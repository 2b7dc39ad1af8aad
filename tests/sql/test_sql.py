import csv
import io
import json
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp_clients import tools_of
from support import contents, lay_out, refused

import memfold
from memfold.sql.tables import TABLES

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "sql.md").read_text(encoding="utf-8")
KILN = """---
type: guide
title: Firing the kiln
description: How to fire.
timestamp: 2021-03-04T09:00:00Z
visibility: public
tags: [Pottery, heat]
cone: 6
shelves: {top: [bowls, "007"]}
---
Use the [glaze](/glaze.md), [[Nowhere]] and [a shop](https://acme.example/kilns). #safety

# Citations

[1] [Kiln manual](https://acme.example/manual#firing)
[2] Ada Quill, in a call
"""
GLAZE = """---
type: recipe
status: archived
sources:
- {id: book, resource: https://acme.example/glazes, title: Glaze book}
- resource: /kiln.md
---
# Ash glaze

Two parts ash.
"""
BUNDLE = {
    "index.md": '---\nokf_version: "0.1"\n---\n# Index\n',
    "log.md": "# Log\n",
    "kiln.md": KILN,
    "glaze.md": GLAZE,
}
CAPSULE = """---
type: issue-capsule
opensymphony:
  scope_refs:
    - {kind: project, id: 007, label: Studio}
    - not a ref
  source_refs:
    - {kind: github_pr, id: "31", url: "https://git.example/pull/31"}
source_refs:
  github_prs: [github:pr:31, github:pr:32]
---
"""
LEGACY_CAPSULE = """---
type: issue-capsule
issue: KILN-7
title: Reline it
milestone: Spring
areas: [kiln]
linear_url: https://tracker.example/KILN-7
prs: [{number: 31, url: "https://git.example/pull/31"}]
source_refs:
  linear_issue: linear:KILN-7
  github_prs: [github:pr:31]
  linear_workpad_comment: linear:comment:c1
---
"""
# A background job inherits an ignored SIGINT, and Python then installs no handler for it.
INTERRUPTIBLE_CLI = (
    "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
    " runpy.run_module('memfold', run_name='__main__')"
)
ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000), notes"


@pytest.fixture
def memory(memory_of):
    return memory_of(BUNDLE)


class TestTables:
    def test_notes(self, memory):
        result = memory.sql("FROM notes ORDER BY id")
        glaze, kiln = (dict(zip(result.columns, row, strict=True)) for row in result.rows)
        assert kiln == {
            "id": "kiln",
            "path": "kiln.md",
            "title": "Firing the kiln",
            "description": "How to fire.",
            "type": "guide",
            "date": "2021-03-04",
            "dated": True,
            "valid_from": None,
            "valid_until": None,
            "current": True,
            "visibility": "public",
            "frontmatter": memory.show("kiln").frontmatter,
            "body": KILN.split("---\n")[2],
        }
        derived = [glaze[name] for name in ("title", "description", "dated", "current", "visibility")]
        assert derived == ["Ash glaze", "Two parts ash.", False, False, "private"]

    def test_a_private_mark_wins_and_an_expired_note_is_not_current(self, memory_of):
        header = "visibility: public\nopensymphony: {visibility: private}\nexpires: 2001-02-03T04:00:00Z"
        rows = (
            memory_of({"a.md": f"---\n{header}\n---\n"}).sql("SELECT visibility, current, valid_until FROM notes").rows
        )
        assert rows == [["private", False, "2001-02-03"]]

    def test_tags(self, memory):
        assert memory.sql("FROM tags ORDER BY tag").rows == [["kiln", tag] for tag in ("heat", "pottery", "safety")]

    def test_links(self, memory):
        assert memory.sql("FROM links WHERE line < 12 ORDER BY note_id, target").rows == [
            ["glaze", "/kiln.md", "kiln", "resolved", "field", 6],
            ["kiln", "/glaze.md", "glaze", "resolved", "markdown", 11],
            ["kiln", "Nowhere", None, "missing", "wiki", 11],
            ["kiln", "https://acme.example/kilns", None, "external", "url", 11],
        ]

    def test_citations_of_both_versions(self, memory):
        assert memory.sql("FROM citations ORDER BY note_id, position").rows == [
            ["glaze", 1, "Glaze book", "https://acme.example/glazes"],
            ["glaze", 2, "/kiln.md", "/kiln.md"],
            ["kiln", 1, "Kiln manual", "https://acme.example/manual#firing"],
            ["kiln", 2, "Ada Quill, in a call", None],
        ]

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            ("## citations\n- https://a.example/x_(y).\n", [["https://a.example/x_(y).", "https://a.example/x_(y)"]]),
            ("# Citations\n1. [A\n   book](a.md)\n* [2] [B](<b c.md>)\n", [["A book", "a.md"], ["B", "b c.md"]]),
            (
                "# Citations\n- [[Kiln|The kiln]]\n\nProse.\n## Web\n- B\n# Next\n- C\n",
                [["The kiln", "Kiln"], ["B", None]],
            ),
            ("# Citations\n- A <!-- aside -->\n```\n- B\n```\n<!--\n- C\n-->\n", [["A", None]]),
            ("```\n# Citations\n- A\n```\n", []),
            ("---\nsources: a.md\n---\n# Citations\n[1] [A](a.md)\n", [["a.md", "a.md"]]),
            ("---\nsources: [null, [], {id: x}, {title: A talk}]\n---\n", [["A talk", None]]),
        ],
    )
    def test_citations_as_people_write_them(self, memory_of, text, expected):
        assert memory_of({"a.md": text}).sql("SELECT label, target FROM citations ORDER BY position").rows == expected

    def test_refs_in_lists_and_in_the_legacy_mapping(self, memory_of):
        odd = "---\nopensymphony: [1]\nsource_refs: {a: {b: c}}\nscope_refs: 3\n---\n"
        memory = memory_of({"new.md": CAPSULE, "old.md": LEGACY_CAPSULE, "odd.md": odd})
        assert memory.sql("FROM scope_refs ORDER BY ALL").rows == [
            ["new", "project", "007", "Studio", None],
            ["old", "area", "kiln", None, None],
            ["old", "milestone", "Spring", "Spring", None],
            ["old", "work_item", "KILN-7", "Reline it", None],
        ]
        assert memory.sql("SELECT note_id, kind, id, url FROM source_refs ORDER BY ALL").rows == [
            ["new", "github_pr", "31", "https://git.example/pull/31"],
            ["new", "github_pr", "32", None],
            ["old", "github_pr", "31", "https://git.example/pull/31"],
            ["old", "linear_issue", "KILN-7", "https://tracker.example/KILN-7"],
            ["old", "linear_workpad_comment", "linear:comment:c1", None],
        ]

    @pytest.mark.slow
    def test_files_as_windows_saves_them_give_the_same_rows(self, memory_of, folder):
        files = BUNDLE | {"new.md": CAPSULE, "old.md": LEGACY_CAPSULE}
        memory = memory_of(files)
        clean = [memory.sql(f"FROM {table.name}").rows for table in TABLES]
        lay_out(folder, {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()})
        assert all(clean[:6])  # the others are for project memory
        assert [memory.sql(f"FROM {table.name}").rows for table in TABLES] == clean

    def test_damaged_and_large_notes_are_rows_too(self, memory_of):
        files = {
            "a.md": b"caf\xe9 \0 '); --",
            "b.md": "---\ntitle: a: b\nbad: [\n---\n",
            "c.md": "",
            "d.md": "ash " * 600_000,
        }
        rows = (
            memory_of(files).sql("SELECT body[:20], length(body), frontmatter ->> 'title' FROM notes ORDER BY id").rows
        )
        assert rows == [
            ["caf\ufffd \0 '); --", 13, None],
            ["", 0, "a: b"],
            ["", 0, None],
            ["ash " * 5, 2_400_000, None],
        ]

    @pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "memorb", "tiered"])
    def test_every_layout_has_the_notes_that_list_gives(self, folder, layout):
        memfold.init(folder, layout=layout)
        with memfold.open(folder, layout=layout) as memory:
            memory.remember("The kiln fires to cone six.", title="Kiln")
            listed = sorted([note.id, note.title, note.date] for note in memory.list(archived=True).notes)
            assert sorted(memory.sql("SELECT id, title, date FROM notes").rows) == listed
            assert memory.sql("SELECT id FROM notes WHERE body LIKE '%cone six%'").rows

    def test_an_edit_by_another_program_is_seen(self, memory, folder):
        assert memory.sql("SELECT count(*) FROM tags").rows == [[3]]
        (folder / "kiln.md").unlink()
        lay_out(folder, {"shed.md": "A #shed.\n"})
        assert memory.sql("FROM tags").rows == [["shed", "shed"]]

    @pytest.mark.parametrize(
        "query",
        [
            "SELECT COLUMNS('^bo') FROM notes",
            "SELECT #13 FROM notes",
            "SELECT notes FROM notes",
            "SELECT N FROM main.Notes n",
            "SELECT to_json(n) FROM notes n",
            'SELECT "BODY" FROM "NOTES"',
            "SELECT m FROM notes n(a, b, c, d, e, f, g, h, i, j, k, l, m)",
            "WITH n AS (FROM notes) SELECT n FROM n",
            "SELECT max FROM (SUMMARIZE notes)",
            "SELECT (SELECT max(body) FROM notes)",
        ],
    )
    def test_a_column_is_filled_however_it_is_reached(self, memory_of, query):
        assert "cone six" in str(memory_of({"a.md": "---\ndescription: A\n---\ncone six"}).sql(query).rows)

    def test_a_natural_join_compares_columns_that_it_does_not_name(self, memory):
        assert memory.sql("SELECT count(*) FROM links NATURAL JOIN citations").rows == [[2]]


class TestValues:
    def test_every_type_is_strict_json(self, cli, memory, folder):
        run = cli("sql", "FROM test_all_types()", "--json", "--store", folder)
        result = json.loads(run.out, parse_constant=pytest.fail)
        assert [len(row) for row in result["rows"]] == [len(result["columns"])] * 3

    def test_values_keep_their_meaning(self, memory):
        values = {
            "1.50": 1.5,
            "12345678901234567890.123": "12345678901234567890.123",
            "2::HUGEINT << 100": 2 << 100,
            "['nan'::DOUBLE, '-inf']": ["NaN", "-Infinity"],
            "'nan'::JSON": "nan",
            "TIMESTAMP '2031-03-04 09:00'": "2031-03-04 09:00:00",
            "INTERVAL 2 DAY": "2 days",
            "{'a': MAP {1: DATE '2031-03-04'}}": {"a": {"1": "2031-03-04"}},
            "'[1]'": "[1]",
            "NULL": None,
        }
        result = memory.sql("SELECT " + ", ".join(f"{each} AS same" for each in values))
        assert (result.columns, result.rows) == (["same"] * len(values), [list(values.values())])

    def test_semicolons_and_comments_may_surround_it(self, memory):
        assert memory.sql("-- first;\nSELECT '窯窯;' ; -- done").rows == [["窯窯;"]]

    def test_a_pivot_with_its_values(self, memory):
        assert memory.sql("PIVOT tags ON tag IN ('heat', 'clay') USING count(*)").rows == [["kiln", 1, 0]]


class TestReadOnly:
    @pytest.mark.parametrize(
        "query",
        [
            "DELETE FROM notes",
            "CREATE TABLE mine AS SELECT 1",
            "COPY notes TO 'out.csv'",
            "EXPORT DATABASE 'out'",
            "ATTACH 'out.duckdb'",
            "INSTALL './none.duckdb_extension'",
            "LOAD './none.duckdb_extension'",
            "SET enable_external_access = true",
            "PRAGMA enable_profiling",
            "EXPLAIN ANALYZE COPY notes TO 'out.csv'",
            "SELECT 1; COPY notes TO 'out.csv'",
            "WITH gone AS (DELETE FROM notes RETURNING id) FROM gone",
            "FROM read_text('mine.csv')",
            "SELECT (SELECT count(*) FROM GLOB('*'))",
            "FROM query('SELECT 1')",
            "FROM enable_logging()",
            "FROM 'mine.csv'",
            "FROM '.tmp/mine.csv'",
            "DESCRIBE 'mine.csv'",
        ],
    )
    def test_nothing_but_the_tables_is_in_reach(self, memory, home, query):
        before = contents(lay_out(Path.cwd(), {"mine.csv": "word\nmarker\n", ".tmp/mine.csv": "word\nmarker\n"}))
        with pytest.raises(memfold.MemfoldError) as caught:
            memory.sql(query)
        assert caught.value.code in ("not-a-query", "bad-sql")
        assert "marker" not in caught.value.message
        assert (contents(Path.cwd()), contents(home)) == (before, {})

    def test_the_network_and_extensions_are_off_and_the_settings_locked(self, memory):
        names = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
        settings = ", ".join(f"current_setting('{name}')" for name in (*names, "lock_configuration"))
        assert memory.sql(f"SELECT {settings}").rows == [[False, False, False, True]]

    @pytest.mark.slow
    def test_a_writer_and_other_queries_run_beside_a_long_one(self, cli, memory, folder):
        command = [sys.executable, "-c", INTERRUPTIBLE_CLI, "sql", ENDLESS, "--store", folder]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as endless:
            try:
                with ThreadPoolExecutor() as pool:
                    counts = pool.map(lambda _: cli.json("sql", "SELECT count(*) FROM tags", "--store", folder), "ab")
                    assert [count["rows"] for count in counts] == [[[3]], [[3]]]
                time.sleep(0.5)
                assert memory.remember("Sweep the shed.").changed
                assert memory.reindex().note_count == 3
                assert endless.poll() is None
                endless.send_signal(signal.SIGINT)
                assert b"Traceback" not in endless.communicate(timeout=20)[1]
                assert endless.returncode == 130
            finally:
                endless.kill()


class TestSecrets:
    SECRET = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    TOKEN = "ghp_" + SECRET

    @pytest.mark.parametrize(
        "files",
        [
            {"a.md": f"# Deploy {TOKEN}\n\nUse {TOKEN} at [the host](https://a.example/?key={TOKEN}).\n"},
            {"a.md": f"---\ntitle: {TOKEN}\ntype: {TOKEN}\ntags: [{TOKEN}]\nsources: [{TOKEN}]\n---\n"},
            {"a.md": f"---\ntype: issue-capsule\nissue: K-1\nprs: [{{number: 1, title: Use {TOKEN}}}]\n---\n"},
            {"a.md": f'---\ndeploy: "\\x67hp_{SECRET}"\n---\n'},
            {"a.md": "word " * 25 + f"{TOKEN} and more.\n"},
            {f"{TOKEN}.md": "A.\n", "b.md": "B.\n"},
        ],
        ids=["text", "header", "capsule", "escaped", "cut", "name"],
    )
    def test_a_model_cannot_read_one_in_pieces(self, memory_of, folder, files):
        query = " UNION ALL ".join(f"SELECT reverse(lower(t::VARCHAR)) FROM {table.name} t" for table in TABLES)
        piece = self.SECRET[:8].lower()[::-1]
        assert piece in str(memory_of(files).sql(query).rows)
        with tools_of(folder, all_tools=True) as call:
            rows = str(call("sql", query=query)["rows"])
        assert (piece in rows, "redacted"[::-1] in rows) == (False, True)

    @pytest.mark.slow
    def test_a_model_gets_the_same_rows_where_there_is_none(self, memory, folder):
        with tools_of(folder, all_tools=True) as call:
            for table in TABLES:
                assert call("sql", query=f"FROM {table.name}")["rows"] == memory.sql(f"FROM {table.name}").rows


class TestBadInput:
    def test_two_statements_are_named_as_the_cause(self, memory, folder):
        with refused(folder, "not-a-query", "2 statements"):
            memory.sql("SELECT 1; SELECT 2")

    @pytest.mark.parametrize(
        ("query", "cause"),
        [
            ("SELEC 1", "SELEC"),
            ("FROM kilns", "kilns"),
            ("SELECT hue\nFROM notes", "hue"),
            ("SELECT id::INT FROM notes", "glaze"),
        ],
    )
    def test_bad_sql_names_the_cause_and_the_tables(self, memory, folder, query, cause):
        with refused(folder, "bad-sql", f"{cause}.*notes, tags, links, citations, scope_refs, source_refs"):
            memory.sql(query)

    @pytest.mark.parametrize(
        ("query", "code"),
        [
            (" \n", "bad-usage"),
            ("-- nothing", "not-a-query"),
            ("SELECT 1" + " " * 10_000, "over-limit"),
            ("SELECT NULL FROM range(1000000000000)", "over-limit"),
            ("SELECT " + "CASE " * 15 + "1" + " WHEN 1 THEN 1 WHEN 2 THEN 2 END" * 15, "over-limit"),
        ],
        ids=["empty", "comment", "long", "endless", "doubling"],
    )
    def test_no_query_or_one_past_a_limit(self, memory, folder, query, code):
        with refused(folder, code):
            memory.sql(query)

    def test_duckdb_is_needed_only_by_a_query(self, memory, folder):
        script = f"""
import sys, memfold
memory = memfold.open({str(folder)!r})
memory.reindex()
assert "duckdb" not in sys.modules
sys.modules["duckdb"] = None
for call in (lambda: memory.sql("SELECT 1"), lambda: memory.reindex(duckdb="out.duckdb")):
    try:
        call()
    except memfold.MemfoldError as error:
        print(error.code, ".[sql]" in error.message)
"""
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "missing-extra True\n" * 2


class TestOutput:
    def test_a_table(self, cli, memory, folder):
        query = "FROM (VALUES ('窯', 6, [1]), (e'a\\nb', 1200, NULL)) AS t(name, cone, more)"
        assert cli("sql", "-", "--store", folder, stdin="\ufeff" + query).out.splitlines() == [
            "name  cone  more",
            "窯       6  [1]",
            "a b   1200  null",
            "2 rows",
        ]

    def test_a_table_is_bounded_and_says_so(self, cli, memory, folder):
        lines = cli("sql", "SELECT repeat('ash ', 999) FROM range(1500)", "--store", folder).out.splitlines()
        assert (len(lines), lines[-1]) == (102, "1,500 rows; 100 shown, long values cut, all with --csv or --json")
        assert max(map(len, lines)) <= 200

    def test_csv_is_whole(self, cli, memory, folder):
        query = "SELECT body, NULL AS nothing, ['a\"b'] AS list FROM notes, range(150) WHERE id = 'kiln'"
        rows = list(csv.reader(io.StringIO(cli("sql", query, "--csv", "--store", folder).out)))
        assert rows == [["body", "nothing", "list"], *[[KILN.split("---\n")[2], "", '["a\\"b"]']] * 150]


class TestManual:
    def test_it_describes_the_tables_as_they_are_declared(self):
        reference = (DOCS / "sql-tables.md").read_text(encoding="utf-8")
        assert re.findall(r"^## `(\w+)`", reference, re.MULTILINE) == [table.name for table in TABLES]
        for table in TABLES:
            rows = "".join(f"| `{name}` | {type} | {meaning} |\n" for name, type, meaning in table.columns)
            heading = f"## `{table.name}`\n\n{table.meaning}\n\n| column | type | meaning |\n|---|---|---|\n"
            assert f"{heading}{rows}\n" in f"{reference}\n"

    @pytest.mark.slow
    def test_a_query_finds_those_tables(self, memory):
        assert memory.sql("SHOW TABLES").rows == sorted([table.name] for table in TABLES)
        for table in TABLES:
            described = [row[:2] for row in memory.sql(f"DESCRIBE {table.name}").rows]
            assert described == [[column.name, column.type] for column in table.columns]

    def test_its_examples_find_something(self, memory_of):
        memory = memory_of(BUNDLE | {"shed.md": "---\nstatus: draft\n---\n"})
        examples = re.findall(r"^SELECT .*;$", MANUAL, re.MULTILINE)
        assert examples
        assert all(memory.sql(example).rows for example in examples)


@pytest.mark.slow
@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM range(1000000000000) a, range(1000000) b WHERE a.range + b.range < 0",
        # One call of a function, which DuckDB cannot interrupt.
        "SELECT levenshtein(repeat('a', 2000000), repeat('b', 2000000))",
    ],
)
def test_a_query_is_stopped_at_its_time_limit(cli, folder, query):
    run = cli("sql", query, "--timeout", "1", "--store", folder, "--json")
    assert (run.status, run.json["error"]["code"]) == (1, "timed-out")
    assert cli("sql", "SELECT 1", "--timeout", "0", "--store", folder).status == 2
