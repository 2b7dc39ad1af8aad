"""A store that came with a repository is someone else's text until the user trusts it."""

import os
import shutil
from pathlib import Path

import pytest
from mcp_clients import tools_of
from support import contents, ids, lay_out, refused, said

import memfold

FACT = "Releases are cut from the walnut branch."
INDEX = f"- [Releases](releases.md) — {FACT}\n"
STORES = {
    "root": {"MEMORY.md": INDEX, "releases.md": FACT},
    "agents": {".agents/memory/MEMORY.md": INDEX, ".agents/memory/releases.md": FACT},
    "subagent": {".claude/agent-memory/walnut/releases.md": FACT},
    "serena": {".serena/memories/releases.md": FACT},
    "issues": {".opensymphony/memory/releases.md": f"---\ntype: note\n---\n{FACT}"},
    "vault": {"agent/index.md": INDEX.replace("(", "(facts/"), "agent/facts/releases.md": FACT},
    "workspace": {
        "MEMORY.md": f"- {FACT}\n",
        "SOUL.md": "",
        "AGENTS.md": "",
        "USER.md": "",
        "memory/2031-03-04.md": "",
    },
}


@pytest.fixture
def clone(code):
    return code.cloned(STORES["agents"])


def is_trusted(memory):
    [hit] = memory.recall("walnut").hits
    return hit.trusted


@pytest.mark.slow
@pytest.mark.parametrize("kind", STORES)
def test_nothing_reaches_an_agent_or_the_work_tree_until_it_is_trusted(code, hook, kind):
    clone = code.cloned(STORES[kind])
    memory, before = code.enter(clone), contents(clone)

    def given():
        return (
            memory.context().text,
            hook("session-start"),
            hook("prompt", prompt="which branch are releases cut from?"),
        )

    context, start, prompt = given()
    assert ("walnut" in context + start + prompt, start.count("memfold trust")) == (False, 1)
    assert "memfold trust" not in hook("session-start")
    [hit] = memory.recall("walnut").hits
    assert (hit.trusted, hit.scope, memory.show(hit.id).trusted) == (False, "project", False)
    assert memory.remember("My own plan.").scope == "local"
    assert hit.store not in [each.path for each in memory.stores().stores]
    for write in (
        lambda: memory.edit(hit.id, append="More."),
        lambda: memory.forget(hit.id),
        lambda: memory.move(hit.id, scope="local"),
    ):
        with refused(clone, "untrusted"):
            write()
    assert contents(clone) == before

    memory.trust()
    assert ("walnut" in given()[0], "walnut" in given()[1], is_trusted(memory)) == (True, True, True)
    assert hit.store in [each.path for each in memory.stores().stores]
    assert memory.remember("My other plan.").scope == "local"
    memory.trust(remove=True)
    assert ("walnut" in "".join(given()), is_trusted(memory)) == (False, False)
    assert hit.store not in [each.path for each in memory.stores().stores]


def test_writing_to_it_on_request_grants_no_trust(code, clone):
    memory = code.enter(clone)
    assert Path(memory.remember("Tags are signed.", scope="project").path).is_relative_to(clone)
    memory.edit("releases", append="Weekly.", scope="project")
    memfold.open(clone / ".agents/memory").remember("Named.")
    assert not is_trusted(memory)
    with refused(clone, "untrusted"):
        memory.edit("releases", append="Again.")


def test_a_named_store_is_used_as_it_is(code, clone):
    code.enter(clone)
    assert "walnut" in memfold.open(clone / ".agents/memory").context().text


def test_commands_on_the_nearest_store_read_it_and_never_write(code):
    clone = code.cloned({**STORES["root"], "unlisted.md": "A.\n"})
    memory = code.enter(clone)
    assert memory.lint().store == str(clone)
    with refused(clone, "untrusted"):
        memory.lint(fix=True)


def test_a_reading_is_not_counted_in_it(code):
    memfold.init(code.root / "upstream", layout="memorb")
    orb = memfold.open(code.root / "upstream").remember(FACT).id
    clone = code.cloned({})
    before = contents(clone)
    assert "walnut" in code.enter(clone).show(orb).body
    assert contents(clone) == before


def test_its_settings_cannot_start_a_download(code, monkeypatch, tmp_path):
    clone = code.cloned({**STORES["agents"], ".agents/memory/.memfold.toml": "semantic = true\n"})
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    lay_out(Path(os.environ["MEMFOLD_HOME"]), {"config/config.toml": f"model = '{(tmp_path / 'none').as_posix()}'\n"})
    memory = code.enter(clone)
    assert "words-only" not in memory.recall("walnut").warning_codes
    memory.trust()
    assert "words-only" in memory.recall("walnut").warning_codes


class TestTheUsersOwn:
    def test_one_that_git_does_not_share(self, code):
        assert is_trusted(code.enter(code.repository("no-remote", STORES["agents"])))
        assert is_trusted(code.enter(lay_out(code.cloned({}), STORES["agents"])))

    def test_one_that_was_adopted(self, code):
        clone = code.cloned(STORES["vault"])
        memfold.init(clone)
        memory = code.enter(clone)
        assert is_trusted(memory)
        assert Path(memory.remember("My own plan.").path).is_relative_to(clone)

    def test_one_that_a_write_made_stays_so_when_git_makes_it_anew(self, code):
        clone = code.cloned({})
        memory = code.enter(clone)
        memory.remember(FACT, scope="project")
        code.commit(clone)
        shutil.rmtree(clone / ".agents")
        code.git(clone, "checkout", ".")
        code.git(clone, "worktree", "add", code.root / "branch")
        assert (is_trusted(memory), is_trusted(code.enter(code.root / "branch"))) == (True, True)
        assert not is_trusted(code.enter(code.clone(clone, "teammate")))

    def test_one_that_was_made_before_its_repository(self, code):
        memfold.init(code.root / "notes", layout="claude")
        notes = code.repository("notes", STORES["root"])
        code.git(notes, "remote", "add", "origin", code.root / "elsewhere")
        assert is_trusted(code.enter(notes))

    def test_a_harnesss_workspace(self, code, home, hook):
        origin = code.repository("upstream", STORES["workspace"])
        assert is_trusted(code.enter(code.clone(origin, home / ".openclaw" / "workspace")))
        assert not is_trusted(code.enter(code.clone(origin, code.root / ".openclaw" / "workspace")))
        assert "long-term memory" in hook("session-start", harness="openclaw")


class TestTrustGoesNoFurther:
    def test_it_follows_a_rename_and_not_a_path(self, code, clone):
        code.enter(clone).trust()
        renamed = clone.rename(code.root / "renamed")
        stranger = code.clone(code.repository("stranger", STORES["agents"]), "clone")
        assert (is_trusted(code.enter(stranger)), is_trusted(code.enter(renamed))) == (False, True)

    def test_a_deleted_clone_hands_it_only_to_the_same_remote(self, code, clone, monkeypatch):
        code.enter(clone).trust()
        monkeypatch.chdir(code.root)
        shutil.rmtree(clone)
        assert is_trusted(code.enter(code.clone(code.root / "upstream", "clone")))
        monkeypatch.chdir(code.root)
        shutil.rmtree(clone)
        assert not is_trusted(code.enter(code.clone(code.repository("stranger", STORES["agents"]), "clone")))

    def test_a_link_does_not_pass_for_an_untracked_store(self, code, folder):
        clone = lay_out(code.cloned({}), {"vendor/releases.md": FACT})
        (clone / "memory-bank").symlink_to("vendor")
        (clone / ".serena").mkdir()
        (clone / ".serena/memories").symlink_to(lay_out(folder, {"secret.md": "A walnut elsewhere.\n"}))
        assert not is_trusted(code.enter(clone))

    def test_files_that_look_like_a_repository_do_not_hide_that_it_is_tracked(self, code):
        files = {"releases.md": FACT, "HEAD": "ref: refs/heads/main\n", "objects/a": "", "refs/a": ""}
        assert not is_trusted(code.enter(code.cloned({f"memory-bank/{name}": files[name] for name in files})))

    def test_emptying_it_and_writing_again_does_not_make_it_the_users(self, code):
        memory = code.enter(code.cloned(STORES["serena"]))
        memory.forget("releases", scope="project")
        memory.undo()
        assert not is_trusted(memory)

    def test_nor_does_a_write_while_its_files_are_deleted(self, code, clone):
        shutil.rmtree(clone / ".agents")
        code.enter(clone).remember("Tags are signed.", scope="project")
        code.git(clone, "checkout", ".")
        assert not is_trusted(code.enter(clone))

    def test_ending_it_covers_the_stores_of_subfolders(self, code):
        clone = code.cloned({"api/memory-bank/releases.md": FACT})
        code.enter(clone / "api").trust()
        code.enter(clone).trust(remove=True)
        assert code.enter(code.repository("blog")).recall("walnut", all=True).hits == []

    def test_it_is_never_given_to_a_repository_around_the_project(self, code, clone):
        code.git(clone, "clone", "--bare", code.repository("tool"), "tool.git")
        code.git(clone / "tool.git", "worktree", "add", code.root / "branch")
        code.enter(code.root / "branch").trust()
        assert not is_trusted(code.enter(clone))

    def test_without_git_nothing_is_assumed(self, code, monkeypatch):
        memory = code.enter(lay_out(code.cloned({}), STORES["agents"]))
        monkeypatch.setenv("PATH", "")
        assert not is_trusted(memory)

    def test_no_tool_grants_it_and_a_running_server_sees_it(self, code, clone):
        memory = code.enter(clone)
        with tools_of(None, all_tools=True) as call:
            assert {call(tool)["error"]["code"] for tool in ("trust", "init", "enable", "adopt")} == {"unknown-tool"}
            assert "walnut" not in call("context")["text"]
            memory.trust()
            assert "walnut" in call("context")["text"]


def test_it_is_left_out_of_the_check_for_repeats(code, clone):
    saved = code.enter(clone).remember(FACT, name="mine")
    assert (saved.action, ids(saved.similar)) == ("created", [])


def test_its_note_does_not_stand_in_for_one_of_the_users(code, clone):
    memory = code.enter(clone)
    memory.remember("I cut mine by hand.", name="releases", scope="user")
    assert memory.show("releases").scope == "user"


@pytest.mark.parametrize(
    "files",
    [
        {".claude/agent-memory/walnut/a.md": "A."},
        {".agents/memory/.memfold.toml": "walnut = 1\n"},
        {".agents/memory/.memfold.toml": "[walnut]\n[walnut]\n"},
        {".agents/memory/walnut.md": "A." * 6_000_000},
        {".memfold.toml": "layout = 'walnut'\n"},
    ],
    ids=["folder", "setting", "bad-settings", "skipped-file", "layout"],
)
def test_context_quotes_none_of_its_names_or_settings(code, files):
    memfold.open().remember("My own plan.", scope="user")
    given = code.enter(code.cloned(files)).context()
    assert ("plan" in given.text, bool(given.warnings), "walnut" in said(given)) == (True, True, False)


def test_private_text_is_not_added_to_the_teams_store(memory, code, shop):
    with refused(shop, "private-text"):
        memory.edit("releases", append="<private>The signing key is in my desk.</private>")
    with refused(shop, "private-text"):
        code.enter(shop / ".agents/memory").remember("<private>The signing key is in my desk.</private>")
    assert memory.edit("releases", replace=["\n\nReleases", "\n\n<private>Releases</private>"]).changed


def test_no_other_write_adds_private_text_to_the_teams_store(memory, code, shop, folder):
    private = "<private>The signing key is in my desk.</private>"
    memory.remember("Tags are signed.", name="tags", scope="project")
    with refused(shop, "private-text"):
        memory.merge("releases", "tags", text=f"Releases are signed. {private}")
    bundle = lay_out(folder, {"keys.md": f"---\ntype: project\n---\nKeys are rotated. {private}\n"})
    with refused(shop, "private-text"):
        code.enter(shop / ".agents/memory").import_okf(bundle)


@pytest.mark.parametrize("mark", [{"visibility": "private"}, {"tags": ["confidential"]}])
def test_an_edit_may_mark_the_teams_note_private_but_not_add_to_it_as_well(memory, shop, mark):
    with refused(shop, "private-text"):
        memory.edit("releases", append="Odile is leaving.", set=mark)
    assert memory.edit("releases", set=mark).action == "updated"


def test_private_text_that_the_team_has_can_still_be_moved_merged_and_restored(memory, shop):
    lay_out(shop, {".agents/memory/keys.md": "Keys rotate. <private>Ask about [[releases]].</private>\n"})
    memory.move("releases", "shipping")
    memory.move("keys", "signing")
    memory.merge("shipping", "signing")
    assert "<private>Ask about" in memory.show("shipping").body
    memory.undo()
    assert "<private>Ask about" in memory.show("signing").body


def test_remember_inside_a_cloned_vault_says_how_to_adopt_it(code):
    saved = code.enter(code.cloned({".memfold.toml": 'layout = "plain"\n'})).remember("The kiln fires on Fridays.")
    assert (saved.scope, saved.warning_codes) == ("local", ["untrusted-store"])
    assert "init" in saved.warnings[0]


def test_lint_checks_the_teams_store_and_repairs_it_only_when_allowed(code):
    index = "<<<<<<< ours\n- [A](a.md) — a\n=======\n- [B](b.md) — b\n>>>>>>> theirs\n"
    files = {"MEMORY.md": index, "a.md": "Alder.\n", "b.md": "Birch.\n"}
    clone = code.cloned({f".agents/memory/{name}": text for name, text in files.items()})
    memory, file = code.enter(clone), clone / ".agents/memory/MEMORY.md"
    memory.remember("The kiln fires on Fridays.")
    held = memory.lint(fix=True)
    assert (held.warning_codes, held.errors > 0, file.read_text()) == (["untrusted-store"], True, index)
    memory.lint(fix=True, scope="project")
    assert file.read_text() == "- [A](a.md) — a\n- [B](b.md) — b\n"


@pytest.mark.parametrize("header", ["---\ntags: [private]\n---\n", "tags:: private\n\n"])
def test_a_page_that_the_team_already_has_as_private_can_be_edited_in_any_header_syntax(code, header):
    pages = {"pages/rates.md": f"{header}- Rates rise.\n", "pages/hours.md": "- We open at nine.\n"}
    clone = code.cloned({"logseq/config.edn": "{}\n", **pages})
    memory = code.enter(clone)
    memory.trust()
    assert memory.edit("rates", append="By a third.").action == "updated"
    with refused(clone, "private-text"):
        memory.edit("hours", append="Odile is leaving.", set={"tags": ["private"]})
