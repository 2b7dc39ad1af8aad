"""`install` and `uninstall` without a harness's name, and what every install does with past conversations."""

import os
import shlex
import sys
from pathlib import Path

import pytest
from conversation_logs import write_log
from support import contents, lay_out, refused, said

import memfold
from memfold.conversations import settings
from memfold.harnesses.status import find_installations

SETTINGS = {
    "claude-code": {".claude/settings.json": '{"model": "m"}'},
    "codex": {".codex/config.toml": 'model = "m"'},
    "gemini": {".gemini/settings.json": "// mine\n{ }"},
    "cursor": {".cursor/argv.json": "{}"},
    "opencode": {".config/opencode/opencode.jsonc": "{}\n"},
    "openclaw": {".openclaw/openclaw.json": "{a: 1}"},
}
FEED = [("user", "Why does the Hugo build drop the RSS feed?"), ("assistant", "The outputs list lacks it.")]
PNPM = [("user", "From now on use pnpm for installs."), ("assistant", "I will.")]


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on PATH, so that the harnesses of this machine are not found."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def memory():
    with memfold.open() as opened:
        yield opened


@pytest.fixture
def have(home):
    def lay_out_settings(*harnesses):
        for harness in harnesses:
            lay_out(home, SETTINGS[harness])

    return lay_out_settings


@pytest.fixture
def own():
    return Path(os.environ["MEMFOLD_HOME"])


def actions(result):
    return {each.harness: each.action for each in result.harnesses}


def tree(folder):
    return contents(folder), sorted(folder.rglob("*"))


def conversation_state():
    return settings.is_announced(), bool(settings.existing_index_folders())


class TestFindingHarnesses:
    @pytest.mark.parametrize("harness", SETTINGS)
    def test_by_the_settings_folder(self, memory, have, harness):
        have(harness)
        assert actions(memory.install(dry_run=True)) == {harness: "installed"}

    def test_by_a_program_an_empty_folder_or_a_moved_one(self, memory, home, programs, folder, monkeypatch):
        name = "cursor-agent.exe" if sys.platform == "win32" else "cursor-agent"
        (lay_out(programs, {name: ""}) / name).chmod(0o755)
        (home / ".gemini").mkdir()
        monkeypatch.setenv("CODEX_HOME", str(folder))
        assert list(actions(memory.install())) == ["codex", "gemini", "cursor"]

    def test_what_memfold_made_is_no_sign_of_one(self, memory, home):
        memory.remember("Staging runs on port 8443.")
        lay_out(home, {f"{folder}/skills/memfold/SKILL.md": "Old.\n" for folder in (".claude", ".agents", ".openclaw")})
        assert list(home.glob(".claude/projects/*/memory/*.md"))
        with refused(home, "no-harness", "Looked for claude-code, codex.* or name it"):
            memory.install()
        assert conversation_state() == (False, False)
        write_log("claude-code", home, Path.cwd(), FEED)
        assert list(actions(memory.install())) == ["claude-code"]


class TestEveryHarness:
    @pytest.mark.parametrize("scope", ["user", "project"])
    def test_a_dry_run_foretells_it_and_uninstall_takes_it_back(self, memory, home, own, have, scope):
        have(*SETTINGS)
        for harness in SETTINGS:
            write_log(harness, home, Path.cwd(), PNPM)
        before = tree(home), tree(Path.cwd())
        planned = memory.install(scope=scope, dry_run=True)
        assert ((tree(home), tree(Path.cwd())), own.exists(), planned.conversations) == (before, False, None)

        done = memory.install(scope=scope)
        assert (done.harness, done.errors, actions(done)) == (None, 0, dict.fromkeys(SETTINGS, "installed"))
        assert (done.harnesses, conversation_state()) == (planned.harnesses, (True, True))
        assert [each.state for each in find_installations()] == ["installed"] * 6
        assert memory.install(scope=scope).action == "unchanged"

        planned = memory.uninstall(scope=scope, dry_run=True)
        assert conversation_state() == (True, True)
        removed = memory.uninstall(scope=scope)
        assert (removed.harnesses, removed.warnings) == (planned.harnesses, [])
        assert sorted(removed.changed) == sorted(done.changed)
        assert ((tree(home), tree(Path.cwd())), conversation_state()) == (before, (False, False))

    def test_a_store_is_pinned_in_each_until_it_is_unpinned(self, cli, have, folder):
        have("codex", "cursor")
        for flags, store in ((["--store", folder], str(folder)), ([], str(folder)), (["--unpin"], None)):
            result = cli.json("install", *flags)
            assert [each["store"] for each in (result, *result["harnesses"])] == [store] * 3
            assert ("--store" in result["try_next"]) == bool(store)

    def test_broken_settings_stop_only_their_own_harness(self, cli, home, have):
        have("claude-code", "cursor")
        lay_out(home, {".gemini/settings.json": "{ broken"})
        run = cli("install")
        assert (run.status, "failed for gemini" in run.out, "installed for cursor" in run.out) == (1, True, True)
        assert f"gemini was skipped: {home / '.gemini/settings.json'} is not valid JSON" in run.err
        assert contents(home / ".gemini") == {"settings.json": b"{ broken"}

        (home / ".claude.json").write_text('{"memfold"')
        run = cli("uninstall", "--json")
        assert [(each["harness"], each["error_code"]) for each in run.json["harnesses"]] == [
            ("claude-code", "bad-config"),
            ("cursor", None),
        ]
        assert (run.status, conversation_state(), (home / ".agents").exists()) == (1, (False, False), False)

    def test_nothing_is_read_if_every_harness_fails(self, memory, home):
        lay_out(home, {".codex/config.toml": "", ".agents": "not a folder"})
        result = memory.install()
        assert ([each.error_code for each in result.harnesses], result.notice) == (["io-error"], None)
        assert conversation_state() == (False, False)

    def test_uninstall_needs_no_sign_of_the_harness_and_keeps_the_notes(self, cli, memory, home):
        memory.remember("Staging runs on port 8443.")
        before = tree(home)
        memory.install("claude-code")
        memory.install("opencode")
        assert actions(memory.uninstall()) == {"claude-code": "uninstalled", "opencode": "uninstalled"}
        assert tree(home) == before
        assert cli("uninstall").out.splitlines() == ["nothing to remove for any harness, at user scope"]


class TestConversations:
    @pytest.mark.parametrize("words", [[], ["codex"]])
    def test_install_says_what_it_read(self, cli, home, folder, words):
        write_log("claude-code", home, folder, FEED)
        with write_log("claude-code", home, Path.cwd(), PNPM).path.open("a") as log:
            log.write('{"half')
        out = cli("install", *words).out
        assert "memfold reads your agents' past conversations" in out
        assert "claude-code  2 conversations with 4 turns, in 2 projects; skipped 1 damaged or unknown record" in out
        assert "To turn that off, put `conversations = false` in" in out
        assert cli.json("recall", "pnpm")["conversations"]

    def test_none_is_read_when_they_are_turned_off(self, memory, home, own):
        write_log("claude-code", home, Path.cwd(), PNPM)
        memory.suggest()
        lay_out(own, {"config/config.toml": "conversations = false\n"})
        memory.install(dry_run=True)
        assert conversation_state() == (False, True)
        result = memory.install()
        assert ("are turned off" in result.notice, result.conversations) == (True, None)
        assert (" remember " in result.try_next, conversation_state()) == (True, (False, False))

    def test_a_failure_to_index_is_a_warning(self, cli, home):
        write_log("claude-code", home, Path.cwd(), PNPM)
        (index := settings.index_folder()).rmdir()
        index.write_text("not a folder")
        result = cli.json("install")
        assert (result["action"], result["warning_codes"]) == ("installed", ["conversations-skipped"])
        assert (result["conversations"], settings.is_announced()) == (None, True)

    def test_none_is_read_if_the_settings_that_may_turn_them_off_are_broken(self, memory, home, own):
        write_log("claude-code", home, Path.cwd(), PNPM)
        lay_out(own, {"config/config.toml": "conversations = no\n"})
        assert "were not indexed" in said(memory.install())
        assert conversation_state() == (False, False)

    def test_they_are_withdrawn_with_the_last_harness(self, memory):
        memory.install("codex")
        memory.install("gemini")
        memory.install("cursor", scope="project")
        for harness, scope in (("codex", "user"), (None, "project")):
            assert memory.uninstall(harness, scope=scope).notice is None
            assert conversation_state() == (True, True)
        assert "is deleted" in memory.uninstall("gemini").notice
        assert conversation_state() == (False, False)


@pytest.mark.skipif(sys.platform == "win32", reason="the command is quoted for a POSIX shell")
class TestTheCommandToTry:
    @pytest.fixture
    def tried(self, cli):
        def install_and_try():
            program, *words = shlex.split(cli.json("install", "codex")["try_next"])
            assert os.access(program, os.X_OK)
            return words, cli.json(*words)

        return install_and_try

    def test_a_suggestion_comes_first(self, tried, home):
        write_log("claude-code", home, Path.cwd(), FEED + PNPM)
        words, result = tried()
        assert (words, len(result["suggestions"])) == (["suggest"], 1)

    @pytest.mark.parametrize("prompt", [FEED[0][1], "为什么博客的订阅源不见了？"])
    @pytest.mark.parametrize("flags", [[], ["--all"]])
    def test_then_a_search_that_has_a_hit(self, tried, home, folder, prompt, flags):
        write_log("claude-code", home, folder if flags else Path.cwd(), [("user", prompt), ("user", "ok, thanks")])
        (name, _, *given), result = tried()
        assert (name, given) == ("recall", ["--conversations", *flags])
        assert [hit["snippet"] for hit in result["conversations"]] == [prompt]

    def test_then_a_first_note(self, tried):
        words, result = tried()
        assert (words[0], result["action"]) == ("remember", "created")
        assert tried()[0] == ["doctor"]

    def test_where_memory_is_off(self, tried, memory, home, folder):
        write_log("claude-code", home, Path.cwd(), PNPM)
        write_log("claude-code", home, folder, FEED)
        memory.disable()
        assert tried()[0] == ["doctor"]

    def test_it_has_the_bare_name_if_that_is_on_path(self, memory, programs):
        (programs / "memfold").symlink_to(Path(sys.executable).with_name("memfold"))
        assert memory.install("codex").try_next.startswith("memfold remember ")
