"""A project is known by its repository, and memory can be turned off for it."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from mcp_clients import tools_of
from support import contents, ids, lay_out, refused, said

import memfold


def claude_folder(home, project):
    return home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project)) / "memory"


def copy_and_delete(old, new):
    """As a move to another disk does."""
    shutil.copytree(old, new, copy_function=shutil.copyfile)
    shutil.rmtree(old)


@pytest.mark.parametrize("move", [Path.rename, copy_and_delete])
def test_a_moved_project_keeps_its_memory_and_claude_code_finds_it(memory, code, shop, home, cli, monkeypatch, move):
    monkeypatch.chdir(code.root)
    (code.root / "work").mkdir()
    move(shop, market := code.root / "work" / "market")
    found = cli.json("recall", "staging", cwd=market)
    assert ([hit["scope"] for hit in found["hits"]], found["warning_codes"]) == (["local"], ["memory-moved"])
    assert "5544" in (claude_folder(home, market) / "MEMORY.md").read_text()
    moved = code.enter(market)
    assert moved.recall("staging").warnings == []
    assert [moved.undo().scope for _ in range(3)] == ["project", "local", "user"]


def test_a_project_that_memfold_only_read_is_followed_too(code, shop, home, hook):
    lay_out(claude_folder(home, shop), {"MEMORY.md": "- [Port](port.md) — 5544\n", "port.md": "Port 5544.\n"})
    code.enter(shop).recall("port")
    memfold.open().close()
    shop.rename(code.root / "market")
    assert "5544" in hook("session-start", harness="claude-code")
    assert "5544" not in hook("session-start", harness="claude-code")


def test_notes_at_both_paths_are_read_until_they_are_merged(memory, code, shop, home, cli):
    market = shop.rename(code.root / "market")
    lay_out(claude_folder(home, market), {"MEMORY.md": "- [New](new.md) — New.\n", "new.md": "Staging is new.\n"})
    found = cli.json("recall", "staging", cwd=market)
    assert {hit["id"] for hit in found["hits"]} == {"staging", "new"}
    command = re.search("`memfold (adopt .*)`", found["warnings"][0])[1]
    assert cli.json(*shlex.split(command), cwd=market)["note_count"] == 1
    moved = code.enter(market)
    assert (set(moved.context(scope="local").included), moved.recall("staging").warnings) == ({"new", "staging"}, [])
    assert "5544" in (claude_folder(home, market) / "MEMORY.md").read_text()


def test_a_project_inside_another_takes_its_own_memory_and_no_other(memory, code, shop):
    inner = code.repository("shop/inner")
    code.enter(inner).remember("A walnut.", name="nut")
    moved = code.enter(inner.rename(code.root / "apart"))
    assert (ids(moved.list(scope="local").notes), ids(memory.list(scope="local").notes)) == (["nut"], ["staging"])


def test_a_folder_that_another_project_shares_is_not_taken(code):
    first, second = code.repository("a-b"), code.repository("a_b")
    code.enter(first).list()
    code.enter(second).remember("A walnut.", name="nut")
    code.enter(first.rename(code.root / "c")).list()
    assert ids(code.enter(second).list().notes) == ["nut"]


def test_a_link_at_the_old_path_is_no_new_project(memory, code, shop):
    shop.symlink_to(market := shop.rename(code.root / "market"))
    assert ids(code.enter(market).recall("staging").hits) == ["staging"]


def test_memory_that_is_all_in_its_index_is_followed(code, shop, home):
    lay_out(claude_folder(home, shop), {"MEMORY.md": "# Memory\n\n- Staging is on port 5544.\n"})
    code.enter(shop).list()
    assert "5544" in code.enter(shop.rename(code.root / "market")).context().text


@pytest.mark.parametrize("is_known", [True, False])
def test_a_memory_folder_that_is_a_link_leaves_its_target_in_place(code, shop, home, folder, is_known):
    old = claude_folder(home, shop)
    old.parent.mkdir(parents=True)
    old.symlink_to(lay_out(folder, {"port.md": "Port 5544.\n"}))
    if is_known:
        code.enter(shop).list()
    moved = code.enter(shop.rename(code.root / "market"))
    if not is_known:
        moved.adopt(moved.adopt().stranded[0])
    assert [hit.path for hit in moved.recall("port").hits] == [str(folder / "port.md")]


def test_a_project_is_told_when_its_notes_stay_with_another(memory, code, shop, cli):
    (code.root / "elsewhere").mkdir()
    market = shop.rename(code.root / "elsewhere" / "market")
    code.enter(code.repository("shop")).remember("A walnut.")
    assert "memory-left-behind" in cli.json("recall", "staging", cwd=market)["warning_codes"]


class TestAdoptingBesideNewNotes:
    @pytest.fixture
    def old(self, code, home):
        index = "# Shop\n\nAsk Ann first.\n\n- [Port](deep/port.md) — the port\n"
        return lay_out(claude_folder(home, code.root / "gone"), {"MEMORY.md": index, "deep/port.md": "Port 1.\n"})

    def test_the_whole_index_comes_along_and_nothing_is_left(self, memory, old):
        assert memory.adopt(old).warnings == []
        assert all(text in memory.context().text for text in ("Ask Ann first.", "the port", "5544"))
        assert memory.adopt().stranded == []

    def test_a_note_whose_name_is_taken_stays_with_its_line(self, memory, old):
        lay_out(old, {"staging.md": "Old.\n", "MEMORY.md": "- [Old staging](staging.md)\n- [Port](deep/port.md)\n"})
        assert memory.adopt(old).warning_codes == ["name-taken"]
        assert contents(old) == {"staging.md": b"Old.\n", "MEMORY.md": b"- [Old staging](staging.md)\n"}
        assert "Old staging" not in memory.context().text

    def test_an_adopted_note_can_be_purged(self, memory, old):
        memory.adopt(old)
        memory.forget("port", purge=True)
        assert [change for change in memfold.open(old).history().changes if "Port 1." in change.diff] == []


def test_a_commit_does_not_change_the_project_in_a_read_only_home(code, shop, home, unprivileged_cli):
    memfold.init(shop, layout="claude")
    shutil.rmtree(state := home.parent / "memfold/state")
    state.mkdir(0o500)
    unprivileged_cli.json("remember", "A walnut.", "--name", "nut", cwd=shop)
    code.commit(shop)
    assert unprivileged_cli.json("undo", cwd=shop)["id"] == "nut"


def test_a_new_project_at_the_old_path_does_not_get_the_notes(memory, code, shop):
    market = shop.rename(code.root / "market")
    code.repository("shop")
    assert ids(code.enter(market).recall("staging").hits) == ["staging"]
    assert code.enter(shop).recall("staging").hits == []


@pytest.mark.parametrize("start", ["clone", "copy"])
@pytest.mark.parametrize("has_commits", [False, True])
def test_projects_from_one_template_stay_apart(code, monkeypatch, start, has_commits):
    template = code.repository("template")
    first, second = (
        code.clone(template, name) if start == "clone" else shutil.copytree(template, code.root / name) for name in "ab"
    )
    for project in (first, second) if has_commits else ():
        code.commit(project)
    code.enter(first).remember("A walnut.")
    monkeypatch.chdir(code.root)
    shutil.rmtree(first)
    assert code.enter(second).recall("walnut").hits == []


def test_a_copy_stays_apart_while_the_original_is_there(memory, code, shop):
    assert code.enter(shutil.copytree(shop, code.root / "copy")).recall("staging").hits == []
    assert ids(memory.recall("staging").hits) == ["staging"]


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_stranded_folder_is_named_with_the_command_that_adopts_it(code, home, cli, is_repository):
    old = lay_out(claude_folder(home, code.root / "shop"), {"MEMORY.md": "- [Port](port.md)\n", "port.md": "Port 1.\n"})
    in_use = lay_out(claude_folder(home, code.repository("blog")), {"other.md": "Port 2.\n"})
    market = code.repository("market") if is_repository else lay_out(code.root / "market", {"a.txt": ""})
    [warning] = [each for each in cli.json("recall", "port", cwd=market)["warnings"] if "adopt" in each]
    [item] = [each for each in cli.json("doctor", cwd=market)["diagnostics"] if each["code"] == "stranded-memory"]
    command = f"memfold adopt {shlex.quote(str(old))}"
    assert (command in warning, command in item["message"]) == (True, True)
    with refused(home, "not-stranded"):
        code.enter(market).adopt(in_use)
    cli.json(*shlex.split(command)[1:], cwd=market)
    assert ids(code.enter(market).recall("port").hits) == ["port"]
    assert (claude_folder(home, market) / "port.md").exists()


def test_worktrees_share_memory_and_each_checks_its_own_files(code, shop):
    code.commit(lay_out(shop, {"src/cart.py": ""}))
    code.git(shop, "worktree", "add", branch := code.root / "branch")
    code.enter(shop).remember("The walnut total is in `src/cart.py`.", name="total")
    code.git(branch, "rm", "src/cart.py")
    code.commit(branch)
    for folder, missing in ((shop, []), (branch, ["src/cart.py"])):
        memory = code.enter(folder)
        assert [hit.missing_paths for hit in memory.recall("walnut").hits] == [missing]
        assert len(memory.review(code="missing-path").diagnostics) == len(missing)
    assert memory.undo().id == "total"


class TestDisable:
    def test_hooks_are_silent_and_tools_say_that_it_is_off(self, memory, code, shop, home, hook):
        store = shop / ".agents/memory"
        with tools_of(None) as call, tools_of(store) as pinned:
            assert "Claude Code" in said(memory.disable())
            before = contents(home)
            assert hook("session-start") + hook("prompt", prompt="how short should answers be?") == ""
            assert hook("session-start", "--store", store) == ""
            errors = [call("recall", query="staging"), call("remember", text="New."), pinned("list")]
            assert {each["error"]["code"] for each in errors} == {"disabled"}
            with refused(shop, "disabled"):
                memory.recall("staging")
            assert (memory.where().disabled, contents(home)) == (True, before)
            memory.enable()
            assert ("5544" in hook("session-start"), len(call("recall", query="staging")["hits"])) == (True, 1)

    def test_it_covers_the_projects_worktrees_and_new_name_and_no_other(self, memory, code, shop):
        memory.disable()
        assert not code.enter(code.repository("blog")).where().disabled
        market = shop.rename(code.root / "market")
        code.git(market, "worktree", "add", code.root / "branch")
        assert [code.enter(each).where().disabled for each in (code.root / "branch", market)] == [True, True]

    def test_outside_a_repository_it_covers_the_subfolders(self, code, folder):
        code.enter(lay_out(folder, {"deep/a.txt": ""})).disable()
        deep = code.enter(folder / "deep")
        assert deep.where().disabled
        deep.enable()
        assert not code.enter(folder).where().disabled


def test_a_new_project_that_is_used_first_does_not_get_the_renamed_ones_notes(memory, code, shop, cli):
    old = shop.rename(code.root / "shop-old")
    first = cli.json("recall", "staging", cwd=code.repository("shop"))
    assert (first["hits"], first["warning_codes"]) == ([], ["memory-moved"])
    code.enter(shop).remember("The new shop has a queue.")
    found = code.enter(old).recall("staging queue")
    assert ([hit.id for hit in found.hits], found.warnings) == (["staging"], [])


def test_recall_all_skips_a_project_in_which_memory_is_off(memory, code, shop, cli):
    other = code.repository("other")
    cli.json("disable", cwd=shop)
    assert cli.json("recall", "staging releases", "--all", cwd=other)["hits"] == []
    cli.json("enable", cwd=shop)
    assert len(cli.json("recall", "staging releases", "--all", cwd=other)["hits"]) == 2
