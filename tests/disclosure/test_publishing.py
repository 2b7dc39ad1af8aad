"""What leaves the store carries no secret, no draft, no private name, no forgotten title and no formula."""

import csv
import io
from pathlib import Path

import pytest
from support import contents, lay_out, refused, said

import memfold

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
HEADER = "---\nvisibility: public\n---\n"


def export(memory, visibility="public", **options):
    result = memory.export_okf(visibility=visibility, output="out", **options)
    return result, {path: data.decode(errors="replace") for path, data in contents(Path("out")).items()}


class TestSecrets:
    @pytest.mark.parametrize(
        "page",
        [
            f"{HEADER}Use {TOKEN} to deploy.",
            HEADER + TOKEN.replace("_", "\\_"),
            f"{HEADER}# {TOKEN}\n\n```\nTOKEN={TOKEN}\n```",
            f"{HEADER}{'word ' * 12}{'x' * 68}/?t={TOKEN}",
            f"{HEADER}[dashboard](https://kim:a1B2c3D4e5@example.org/)",
            f"---\nvisibility: public\ndescription: Use {TOKEN}\ntags: [{TOKEN}]\npassword: a1B2c3D4\n---\nHello.",
        ],
    )
    def test_one_in_a_public_note_is_redacted(self, memory_of, page):
        result, files = export(memory_of({"deploy.md": page}))
        assert "a1b2" not in str(files).lower()
        assert "deploy.md" in files
        assert "redacted a secret in deploy.md" in said(result)

    @pytest.mark.parametrize(
        "files",
        [
            {"page.md": HEADER + "[settings](deploy.env)", "deploy.env": f"A=1\nB={TOKEN}"},
            {f"{TOKEN}.md": HEADER + "Hello."},
        ],
    )
    def test_one_that_cannot_be_redacted_stops_the_export_and_is_not_printed(self, memory_of, files):
        with refused(Path.cwd(), "private-leak", "a secret") as caught:
            export(memory_of(files))
        assert "a1B2" not in caught.value.message

    @pytest.mark.parametrize(
        ("layout", "okf"), [("claude", False), ("agent-vault", False), ("okf", False), ("okf", True)]
    )
    @pytest.mark.parametrize(
        "note",
        [
            f"---\ntype: project\ntitle: Key {TOKEN}\ndescription: Use {TOKEN}\n---\nHello.\n",
            f"---\ntype: project\n---\n{'猫' * 130}:{TOKEN}\n",
            "---\ntype: project\ndescription: Log in with a1B2c3D4\n---\npassword: a1B2c3D4\n",
        ],
    )
    def test_lint_fix_lists_a_note_without_its_secret(self, folder, layout, okf, note):
        memfold.init(folder, layout=layout)
        with memfold.open(folder) as memory:
            root = Path(memory.where().path)
            lay_out(root, {"facts/deploy.md" if layout != "claude" else "deploy.md": note})
            memory.lint(fix=True, okf=okf)
            derived = b"".join(data for path, data in contents(root).items() if "deploy" not in path).decode()
            assert "deploy.md" in derived
            assert "a1B2" not in derived + memory.context().text
            assert "a1B2" not in "".join(
                text for path, text in export(memory, "private")[1].items() if "deploy" not in path
            )

    @pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf"])
    def test_one_that_was_let_in_reaches_no_index(self, folder, layout):
        memfold.init(folder, layout=layout)
        with memfold.open(folder) as memory:
            memory.remember("Hello.", name="one", description=f"Use {TOKEN}", allow_secret=True)
            memory.edit(memory.remember("Bye.", name="two").id, set=f"description=Try {TOKEN}", allow_secret=True)
            [index] = [data for path, data in contents(folder).items() if path.endswith(("index.md", "MEMORY.md"))]
        assert (index.count(b"[redacted"), b"a1B2" in index) == (2, False)

    def test_context_redacts_a_hand_written_index(self, memory_of):
        memory = memory_of({"MEMORY.md": f"- [Deploy](deploy.md) — {TOKEN}\n", "deploy.md": "Hello.\n"})
        assert memory.context().text == "- [Deploy](deploy.md) — [redacted GitHub token]\n"


class TestDrafts:
    @pytest.mark.parametrize(
        "note",
        [
            *(
                f"---\n{field}\n---\nzq"
                for field in (
                    *("publish: false", 'publish: "false"', "Publish: No", "publish: later", "published: false"),
                    *("draft: true", "draft: yes", "DRAFT: 'True'", "dg-publish: false", "public: false"),
                    *("metadata:\n  draft: true", "title: Not: YAML\ndraft: true", "visibility: public\ndraft: true"),
                    *("status: draft", "tags: [private]", "confidential: true"),
                )
            ),
            "---\r\ndraft: true\r\n---\r\nzq",
            "+++\ndraft = true\n+++\nzq",
            '{\n  "draft": true\n}\nzq',
            "---\npublish: false\n---\nzq".encode("utf-16"),
            "---\nprivate: # ask Kim\n  true\n---\nzq",
            "%% a comment %%\n---\ndraft: true\n---\nzq",
            ';;;\n"draft": true\n;;;\nzq',
            "---\ntitle: Two headers\n---\n+++\ndraft = true\n+++\nzq",
            "zq [private:: true]",
            "zq (publish:: false)",
            "public:: false\n\n- zq",
        ],
    )
    def test_a_pattern_does_not_publish_one(self, memory_of, note):
        result, files = export(memory_of({"pub/open.md": "Hello.\n", "pub/later.md": note}), public_path="pub/")
        assert "later" not in str(files)
        assert "pub/later.md" in said(result)

    @pytest.mark.parametrize("field", ["draft: false", "publish: true", "published: 2031-03-04", "draft:\ntitle: A"])
    def test_what_withholds_nothing(self, memory_of, field):
        assert export(memory_of({"a.md": f"---\n{field}\n---\nHello."}), public_path="*")[0].note_count == 1

    def test_sql_agrees(self, memory_of):
        memory = memory_of({"a.md": "---\nvisibility: public\ndraft: true\n---\n", "b.md": HEADER})
        assert memory.sql("SELECT visibility FROM notes ORDER BY id").rows == [["private"], ["public"]]

    def test_a_merge_does_not_publish_one(self, memory_of):
        memory = memory_of({"a.md": "Hello.\n", "b.md": "---\ndraft: true\n---\nzq\n", "c.md": "Bye.\n"})
        memory.merge("a", "b")
        assert "zq" not in str(export(memory, public_path="*")[1])


class TestPrivateNames:
    @pytest.mark.parametrize(
        ("title", "text"),
        [
            ("Layoff plan", "[layoff plan](https://example.com)"),
            ("Layoff plan", "The layoff plan is ready."),
            ("Meeting notes", "See [the meeting notes](https://example.com) now."),
            ("Meeting notes", "![meeting notes](https://example.com/a.png)"),
            ("Meeting notes", '<a href="https://example.com">our meeting notes</a>'),
            ("Meeting notes", "- meeting notes"),
            ("Layoffs", "See [layoffs](https://example.com)."),
        ],
    )
    def test_one_in_lower_case_is_found(self, memory_of, title, text):
        memory = memory_of({"page.md": f"{HEADER}Hello.\n\n{text}\n", "x1.md": f"---\ntitle: {title}\n---\n"})
        with refused(Path.cwd(), "private-leak", "page.md:6"):
            export(memory)

    def test_everyday_words_in_a_sentence_only_warn(self, memory_of):
        memory = memory_of({"page.md": f"{HEADER}Bring meeting notes along.\n", "Meeting notes.md": ""})
        assert "`Meeting notes`" in said(export(memory)[0])


@pytest.mark.parametrize("layout", ["agent-vault", "okf"])
class TestAForgottenNotesLog:
    @pytest.fixture
    def memory(self, folder, layout):
        memfold.init(folder, layout=layout)
        with memfold.open(folder) as memory:
            memory.remember("The ferry leaves at nine.", visibility="public", reason="from the timetable")
            id = memory.remember("The user has asthma.", name="health", visibility="public").id
            memory.edit(id, append="Mild.", reason="asthma is mild")
            memory.forget(memory.move(id, "lungs").id, reason="asthma is private")
            assert "asthma" in str(contents(folder))
            yield memory

    def test_no_reading_gives_it(self, memory, cli, folder):
        for query in ("asthma", "user", "log", "ferry", "forgotten private"):
            assert "asthma" not in str([vars(hit) for hit in memory.recall(query).hits])
        assert "asthma" not in memory.context().text + str(memory.sql("SELECT * FROM notes, links").rows)
        assert "asthma" not in cli("hook", "session-start", "--store", folder, stdin="{}").out

    @pytest.mark.parametrize("visibility", ["public", "private"])
    def test_no_export_has_it(self, memory, visibility):
        files = export(memory, visibility)[1]
        assert not any(word in str(files) for word in ("asthma", "lungs", "health"))
        assert "ferry" in files["log.md"]

    def test_a_new_note_at_its_path_keeps_only_its_own_entries(self, memory):
        memory.remember("The user runs.", name="lungs", reason="said so")
        log = export(memory, "private")[1]["log.md"]
        assert ("asthma" in log, "said so" in log, "timetable" in log) == (False, True, True)


def test_csv_holds_no_formula_and_numbers_stay_numbers(cli, folder):
    titles = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "plain - text"]
    lay_out(folder, {f"{number}.md": f"---\ntitle: '{title}'\n---\n" for number, title in enumerate(titles)})
    query = (
        """SELECT title AS "=x", -5, -0.5, -1.2345678901234567890123, chr(9) || '=1', ' =1' FROM notes ORDER BY id"""
    )
    head, *rows = csv.reader(io.StringIO(cli("sql", query, "--csv", "--store", folder).out))
    assert [head[0], *(row[0] for row in rows)] == ["'=x", "'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "plain - text"]
    assert rows[0][1:] == ["-5", "-0.5", "-1.2345678901234567890123", "'\t=1", "' =1"]
