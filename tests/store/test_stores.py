"""Finding a store, making one, and the list of known ones."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support import contents, lay_out, refused, said

import memfold

TYPED = "---\ntype: Glaze\n---\nText.\n"


@pytest.mark.parametrize(
    ("files", "layout", "root"),
    [
        ({"MEMORY.md": "- [A](a.md) — hook\n", "a.md": ""}, "claude", ""),
        ({"MEMORY.md": "Thoughts on human memory.\n"}, "plain", ""),
        ({"agent/index.md": "# Agent memory\n"}, "agent-vault", "agent"),
        ({"index.md": '\ufeff---\r\nokf_version: "0.2"\r\n---\r\n'}, "okf", ""),
        ({"index.md": "* [Glazes](glazes/index.md)\n", "glazes/a.md": TYPED}, "okf", ""),
        ({"index.md": "# My blog\n", "post.md": "Hello.\n"}, "plain", ""),
        ({".opensymphony/memory/issues/A-1.md": TYPED}, "okf", ".opensymphony/memory"),
        ({".memfold.toml": 'layout = "plain"', "MEMORY.md": "- [A](a.md)\n"}, "plain", ""),
    ],
)
def test_a_layout_is_recognised_by_its_marker(memory_of, folder, files, layout, root):
    where = memory_of(files).where()
    assert (where.layout, where.path) == (layout, str(folder / root))


def test_the_flag_then_the_variable_then_the_nearest_store_then_the_vault(folder, monkeypatch):
    lay_out(folder, {"flag/a.md": "", "variable/a.md": "", "vault/agent/index.md": "", "bare/a.md": ""})
    lay_out(folder, {"outer/.memfold.toml": "", "outer/inner/.memfold.toml": "", "outer/inner/deep/a.md": ""})
    monkeypatch.setenv("MEMFOLD_STORE", str(folder / "variable"))
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(folder / "vault"))
    monkeypatch.chdir(folder / "outer/inner/deep")

    def check(path, expected, reason):
        where = memfold.open(path).where()
        assert where.path == str(folder / expected)
        assert reason in where.reason

    check(folder / "flag", "flag", "named")
    check(None, "variable", "MEMFOLD_STORE")
    monkeypatch.delenv("MEMFOLD_STORE")
    check(None, "outer/inner", "nearest")
    monkeypatch.chdir(folder / "bare")
    check(None, "vault/agent", "AGENT_MEMORY_VAULT")


def test_a_named_store_that_is_missing_is_never_replaced_by_the_next(folder, monkeypatch):
    monkeypatch.chdir(lay_out(folder, {".memfold.toml": "", "a.md": ""}))
    for path, cause in (("gone", "does not exist"), ("a.md", "not a folder"), ("", "does not exist")):
        with refused(folder, "no-store", cause):
            memfold.open(path)
    monkeypatch.setenv("MEMFOLD_STORE", "gone")
    with refused(folder, "no-store", "make it with `init`"):
        memfold.open()


def test_a_store_that_vanishes_is_not_made_again(memory_of, folder):
    memory = memory_of({"a.md": ""})
    shutil.rmtree(folder)
    with refused(folder.parent, "no-store"):
        memory.remember("Text.")


@pytest.mark.parametrize("settings", ["layout = ", "ignore = 3"])
def test_broken_settings_are_refused_by_name(folder, settings):
    lay_out(folder, {".memfold.toml": settings})
    with refused(folder, "bad-config", r"\.memfold\.toml"):
        memfold.open(folder)


def test_a_stores_own_settings_cannot_widen_its_reach(memory_of, folder):
    private = lay_out(folder.parent / "private", {"diary.md": "Text.\n"})
    (folder / "out").symlink_to(private)
    listed = memory_of({".memfold.toml": f"include = ['out']\n[allow]\n'{folder}' = ['{private}']\n"}).list()
    assert listed.notes == []
    assert "`allow` is not a setting" in said(listed)


def test_a_note_is_not_written_where_it_would_be_ignored(memory_of, folder):
    memory = memory_of({".memfold.toml": 'ignore = ["drafts/"]'})
    with refused(folder, "ignored"):
        memory.remember("Text.", name="drafts/idea")


class TestInit:
    def test_it_makes_the_folder_and_its_parents(self, cli, folder):
        made = cli.json("init", folder / "a" / "b", "--layout", "claude")
        assert (made["layout"], made["changed"]) == ("claude", [str(folder / "a/b/MEMORY.md")])

    def test_a_dry_run_makes_nothing(self, folder):
        planned = memfold.init(folder / "new", layout="okf", dry_run=True)
        assert sorted(Path(path).name for path in planned.changed) == ["index.md", "log.md"]
        assert list(folder.iterdir()) == memfold.open().stores().stores == []

    def test_it_adds_no_log_to_an_existing_bundle(self, folder):
        before = contents(lay_out(folder, {"index.md": "* [A](a.md)\n", "a.md": TYPED}))
        assert memfold.init(folder).layout == "okf"
        assert contents(folder) == before

    def test_it_does_not_turn_one_convention_into_another(self, folder):
        memfold.init(folder, layout="claude")
        with refused(folder, "other-layout", "claude"):
            memfold.init(folder, layout="okf")

    @pytest.mark.parametrize(("layout", "code"), [(None, "bad-usage"), ("wiki", "unknown-layout")])
    def test_a_new_store_needs_a_layout_that_exists(self, folder, layout, code):
        with refused(folder, code, "agent-vault, basic-memory, claude"):
            memfold.init(folder / "new", layout=layout)
        assert list(folder.iterdir()) == []


class TestKnownStores:
    def test_a_store_is_known_once_it_is_read_and_claude_projects_always(self, memory_of, folder, home, cli):
        project = lay_out(home / ".claude/projects/-w-shop/memory", {"a.md": ""})
        memory = memory_of({"a.md": ""})
        assert cli.json("list", "--store", folder)["total"] == 1
        assert [(store.path, store.layout, store.registered) for store in memory.stores().stores] == [
            (str(project), "claude", False),
            (str(folder), "plain", True),
        ]

    def test_removing_one_keeps_its_files(self, folder):
        memory = memfold.open()
        assert [store.path for store in memory.stores(add=lay_out(folder, {"a.md": "A"})).stores] == [str(folder)]
        assert memory.stores(remove=folder).stores == []
        assert contents(folder) == {"a.md": b"A"}
        with refused(folder, "not-found"):
            memory.stores(remove=folder)


def test_a_layout_that_cannot_be_loaded_stops_no_command(cli, folder, tmp_path):
    lay_out(tmp_path, {"broken-1.dist-info/entry_points.txt": "[memfold.layouts]\nbroken = nowhere:Layout\n"})
    run = cli("where", "--store", folder, env={"PYTHONPATH": str(tmp_path)})
    assert (run.status, "the layout `broken` cannot be loaded" in run.err) == (0, True)


class TestProjectMemoryBesideYourOwn:
    @pytest.fixture
    def own(self, cli, folder):
        """The project's Claude Code memory, from before its checkout had a store."""
        lay_out(folder, {".git/HEAD": ""})
        saved = cli.json("remember", "The kiln inspector visits every spring.", cwd=folder)
        cli.json("init", ".opensymphony/memory", "--layout", "okf", cwd=folder)
        return saved["path"]

    def test_it_says_nothing_of_what_has_no_bearing_or_if_the_store_was_named(self, cli, folder, own):
        assert cli.json("recall", "glaze recipes", cwd=folder)["warnings"] == []
        assert cli.json("recall", "kiln inspector", "--store", ".opensymphony/memory", cwd=folder)["warnings"] == []

    def test_the_prompt_hook_offers_it_once(self, cli, folder, own):
        sent = json.dumps({"session_id": "one", "cwd": str(folder), "prompt": "When does the kiln inspector visit?"})
        first, again = (cli("hook", "prompt", stdin=sent).out for _ in range(2))
        assert (Path(own).stem in first, "every spring" in first, "spring" in again) == (True, True, False)

    @pytest.mark.parametrize("fault", ["settings", "catalog"])
    def test_a_fault_in_your_own_fails_nothing(self, cli, folder, own, fault):
        if fault == "settings":
            lay_out(Path(own).parent, {".memfold.toml": "ignore = ["})
        for tables in Path(os.environ["MEMFOLD_HOME"]).glob("cache/catalogs/*claude*/tables.sqlite"):
            tables.write_bytes(b"junk" * 2000 if fault == "catalog" else tables.read_bytes())
        found = cli.json("recall", "when does the kiln inspector visit?", cwd=folder)
        assert [hit["path"] for hit in found["hits"]] == [own] * (fault == "catalog")
        assert ("skipped the store" in str(found["warnings"])) == (fault == "settings")
        assert cli("context", cwd=folder).status == 0
        sent = json.dumps({"session_id": "one", "cwd": str(folder), "prompt": "When does the kiln inspector visit?"})
        assert cli("hook", "prompt", stdin=sent).err == ""
