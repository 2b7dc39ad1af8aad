import json
import os
import shlex
import stat
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import contents, lay_out, refused, said

import memfold
from memfold.commands.install import install, uninstall
from memfold.harnesses.status import find_installations
from memfold.store.session import Call, Session

HARNESSES = ("claude-code", "codex", "gemini", "cursor", "opencode", "openclaw")
SKILL = ".agents/skills/memfold/SKILL.md"
OTHER_HOOK = {"matcher": "startup", "hooks": [{"type": "command", "command": "kiln-watch start"}]}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, modes and shell")


def add(harness, store=None, layout=None, **options):
    return install(Call(Session(store, layout)), harness, **options)


def remove(harness, **options):
    return uninstall(Call(Session()), harness, **options)


def read(file):
    return json.loads(Path(file).read_bytes())


def tree(folder):
    return contents(folder), sorted(folder.rglob("*"))


def lose_receipts():
    Path(os.environ["MEMFOLD_HOME"], "state/installs/receipts.json").unlink()


@pytest.fixture
def started_as(monkeypatch, tmp_path):
    """Have memfold believe that it runs from a script in this folder. The script prints its arguments."""

    def start(folder):
        script = lay_out(tmp_path / folder, {"memfold": '#!/bin/sh\nprintf "%s\\n" "$@"\n'}) / "memfold"
        script.chmod(0o755)
        monkeypatch.setattr(sys, "argv", [str(script)])
        return script

    return start


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("harness", HARNESSES)
def test_a_second_run_changes_nothing_and_uninstall_leaves_no_trace(home, harness, scope):
    inside, outside = (home, Path.cwd()) if scope == "user" else (Path.cwd(), home)
    assert remove(harness, scope=scope).action == "unchanged"
    planned = add(harness, scope=scope, dry_run=True)
    assert tree(inside) == ({}, [])

    done = add(harness, scope=scope)
    installed = contents(inside)
    assert sorted(done.changed) == sorted(planned.changed) == sorted(str(inside / name) for name in installed)
    assert [each[:2] + each[3:4] for each in find_installations()] == [(harness, scope, "installed")]
    assert add(harness, scope=scope).changed == []
    assert sorted(remove(harness, scope=scope, dry_run=True).changed) == sorted(done.changed)
    assert contents(inside) == installed

    assert remove(harness, scope=scope).action == "uninstalled"
    assert tree(inside) == tree(outside) == ({}, [])


class TestWhatIsWritten:
    @pytest.mark.slow
    def test_through_the_command_line(self, cli, home):
        assert "/hooks" in cli("install", "codex").out
        server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["memfold"]
        assert Path(server["command"]).is_absolute()
        assert server["args"] == ["mcp"]
        version = subprocess.run([server["command"], "--version"], capture_output=True, text=True, check=True)
        assert version.stdout == f"memfold {memfold.__version__}\n"
        assert cli.json("uninstall", "codex")["action"] == "uninstalled"

    @pytest.mark.parametrize(
        ("harness", "file", "expected"),
        [
            ("claude-code", ".claude/settings.json", "SessionStart UserPromptSubmit PreCompact StopFailure SessionEnd"),
            ("codex", ".codex/hooks.json", "SessionStart UserPromptSubmit PreCompact SessionEnd"),
            ("gemini", ".gemini/settings.json", "SessionStart BeforeAgent PreCompress SessionEnd"),
        ],
    )
    def test_hooks(self, home, harness, file, expected):
        add(harness)
        hooks = {event: group["hooks"][0] for event, [group] in read(home / file)["hooks"].items()}
        assert list(hooks) == expected.split()
        for hook, verb in zip(hooks.values(), ["session-start", "prompt", *["checkpoint"] * 3], strict=False):
            assert shlex.split(hook["command"])[1:] == ["hook", verb, "--harness", harness]
        assert hooks["SessionEnd"]["timeout"] == {"claude-code": 10, "codex": 3, "gemini": 10_000}[harness]

    def test_cursor_has_no_prompt_hook_and_its_server_is_told_the_project(self, home):
        add("cursor")
        hooks = read(home / ".cursor/hooks.json")
        assert (hooks["version"], list(hooks["hooks"])) == (
            1,
            ["sessionStart", "preCompact", "postToolUseFailure", "sessionEnd"],
        )
        assert hooks["hooks"]["sessionStart"][0]["command"].endswith(" hook session-start --harness cursor")
        assert read(home / ".cursor/mcp.json")["mcpServers"]["memfold"]["args"] == [
            "mcp",
            "--cwd",
            "${workspaceFolder}",
        ]

    @posix
    def test_a_named_store_is_pinned_and_odd_paths_reach_memfold_whole(self, home, started_as):
        script, store = started_as("it's my bin"), lay_out(Path.cwd() / 'Ünï "notes"; `x` & co', {"a.md": "A.\n"})
        add("claude-code", store.name, "plain")
        pins = ["--store", str(store), "--layout", "plain"]
        server = read(home / ".claude.json")["mcpServers"]["memfold"]
        assert server == {"type": "stdio", "command": str(script), "args": ["mcp", *pins]}
        line = read(home / ".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
        heard = subprocess.run(line, shell=True, capture_output=True, text=True, check=True).stdout.splitlines()
        assert heard == ["hook", "session-start", "--harness", "claude-code", *pins]
        assert add("claude-code", store.name, "plain").changed == []

    def test_without_a_script_python_starts_the_package(self, home, monkeypatch, tmp_path):
        monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
        add("opencode")
        words = read(home / ".config/opencode/opencode.json")["mcp"]["memfold"]["command"]
        assert words == [sys.executable, "-P", "-m", "memfold", "mcp"]
        remove("opencode")
        assert tree(home) == ({}, [])

    @pytest.mark.parametrize(
        ("harness", "variable", "files"),
        [
            ("claude-code", "CLAUDE_CONFIG_DIR", {".claude.json", "settings.json", "skills/memfold/SKILL.md"}),
            ("codex", "CODEX_HOME", {"config.toml", "hooks.json", "AGENTS.md"}),
            ("gemini", "GEMINI_CLI_HOME", {".gemini/settings.json", SKILL}),
            ("opencode", "XDG_CONFIG_HOME", {"opencode/opencode.json", "opencode/plugins/memfold.js"}),
            ("openclaw", "OPENCLAW_STATE_DIR", {"openclaw.json", "skills/memfold/SKILL.md"}),
        ],
    )
    def test_a_variable_moves_the_harness_folder(self, monkeypatch, folder, harness, variable, files):
        monkeypatch.setenv(variable, str(folder))
        add(harness)
        assert files <= set(contents(folder))

    def test_openclaws_server_works_in_its_workspace(self, home):
        lay_out(home, {".openclaw/openclaw.json": '{"agents": {"defaults": {"workspace": "~/shed"}}}'})
        assert str(home / "shed") in add("openclaw").steps[-1]
        server = read(home / ".openclaw/openclaw.json")["mcp"]["servers"]["memfold"]
        assert server["args"] == ["mcp", "--cwd", str(home / "shed")]

    def test_the_project_is_the_git_root(self, monkeypatch, folder):
        monkeypatch.chdir(lay_out(folder, {".git/HEAD": "", "src/a.py": ""}) / "src")
        assert str(folder / ".mcp.json") in add("claude-code", scope="project").changed
        assert "--scope project" in remove("claude-code").steps[0]

    def test_the_home_folder_is_no_project(self, monkeypatch, home):
        monkeypatch.chdir(lay_out(home, {".git/HEAD": "", "shed/a.py": ""}))
        with refused(home, "no-project"):
            add("gemini", scope="project")
        monkeypatch.chdir("shed")
        assert str(home / "shed/.gemini/settings.json") in add("gemini", scope="project").changed

    def test_bad_requests(self, home):
        with refused(home, "bad-usage", "claude-code, codex"):
            add("emacs")
        with refused(home, "bad-usage", "user or project"):
            remove("codex", scope="global")
        with refused(home, "no-store"):
            add("codex", "nowhere")


CONFIGS = [
    ("claude-code", ".claude.json", '{"theme":"dark","mcpServers":{"kiln":{"command":"kiln"}}}'),
    ("claude-code", ".claude/settings.json", '\ufeff{\r\n\t"model": "ünï",\r\n\t"n": 1.50\r\n}\r\n'),
    ("gemini", ".gemini/settings.json", '// mine\n{\n    "a": "http://x", /* b */\n    "z": [1] // last\n}'),
    (
        "cursor",
        ".cursor/hooks.json",
        '{\n  "version": 1,\n  "hooks": {\n    "sessionStart": [{"command": "k"}]\n  }\n}\n',
    ),
    ("opencode", ".config/opencode/opencode.jsonc", '{\n  "mcp": {\n    "kiln": {}, // mine\n  },\n}\n'),
    (
        "openclaw",
        ".openclaw/openclaw.json",
        "{\n  a: 'it\\'s', b: [0xFF, .5, +1, NaN,],\n  mcp: {servers: {k: {}}},\n}\n",
    ),
    (
        "codex",
        ".codex/config.toml",
        '# mine\r\n[mcp_servers.kiln]\r\ncommand = "k"  # c\r\n\r\n# next\r\n[tui]\r\nx = nan\r\n',
    ),
    ("codex", ".codex/config.toml", '\ufeffnote = """\n[mcp_servers.memfold]\n"""\nmcp_servers.kiln.command = "k"\n'),
    ("codex", ".codex/AGENTS.md", "# Mine\r\n\r\nBe brief.\r\n"),
]
# Only the receipt can tell how these were spaced, or that they were there at all.
SPARSE_CONFIGS = [
    ("claude-code", ".claude/settings.json", ""),
    ("claude-code", ".claude/settings.json", "{ }"),
    ("claude-code", ".claude/settings.json", '{"hooks": {"SessionStart": [ ]}}'),
    ("gemini", ".gemini/settings.json", "// nothing yet"),
    ("gemini", ".gemini/settings.json", '{"mcpServers": { // none\n}}'),
    ("cursor", ".cursor/hooks.json", '{"hooks": {}}'),
    ("codex", ".codex/config.toml", 'model = "m"'),
    ("codex", ".codex/config.toml", "[mcp_servers]\n"),
    ("codex", ".codex/config.toml", 'mcp_servers = { kiln = { command = "k" } } # mine\n'),
    ("codex", ".codex/AGENTS.md", "Be brief."),
]


def is_subsequence(short, long):
    rest = iter(long)
    return all(each in rest for each in short)


class TestOtherSettings:
    @pytest.mark.parametrize(("harness", "file", "text"), CONFIGS + SPARSE_CONFIGS)
    def test_they_survive_and_the_bytes_come_back(self, home, folder, harness, file, text):
        before = tree(lay_out(home, {file: text}))
        add(harness)
        written = (home / file).read_bytes().decode()
        assert is_subsequence(text.replace(" ", ""), written)
        assert "\r" not in text or "\n" not in written.replace("\r\n", "")
        assert [each.state for each in find_installations()] == ["installed"]
        assert add(harness).changed == []
        add(harness, folder)
        remove(harness)
        assert tree(home) == before

    @pytest.mark.parametrize(("harness", "file", "text"), CONFIGS)
    def test_usual_files_come_back_even_without_the_receipt(self, home, harness, file, text):
        before = contents(lay_out(home, {file: text}))
        add(harness)
        lose_receipts()
        remove(harness)
        assert contents(home) == before

    @pytest.mark.slow
    def test_any_json_keeps_its_values(self, home):
        values = st.recursive(
            st.none() | st.integers() | st.text('/*"\\,}é\n', max_size=4),
            lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=2),
            max_leaves=5,
        )
        servers = st.dictionaries(st.sampled_from("xy"), values)
        file = home / ".gemini/settings.json"
        add("cursor")  # which keeps the skills in place, so that each round writes one file

        @given(st.fixed_dictionaries({}, optional={"a": values, "mcpServers": servers}), st.sampled_from([None, 0, 3]))
        def check(settings, indent):
            lay_out(home, {file: json.dumps(settings, indent=indent)})
            add("gemini")
            file.write_text(file.read_text() + "\n")
            remove("gemini")
            assert read(file) == settings

        check()

    def test_another_tools_start_hook_stays(self, home):
        file = lay_out(home, {".claude/settings.json": json.dumps({"hooks": {"SessionStart": [OTHER_HOOK]}})})
        file /= ".claude/settings.json"
        add("claude-code")
        add("claude-code")
        settings = read(file)
        other, own = settings["hooks"]["SessionStart"]
        assert other == OTHER_HOOK
        chained = {"type": "command", "command": "memfold hook prompt && kiln-watch"}
        own["hooks"].append(chained)
        file.write_text(json.dumps(settings | {"model": "m"}, indent=2))
        remove("claude-code")
        assert read(file) == {"hooks": {"SessionStart": [OTHER_HOOK, {"hooks": [chained]}]}, "model": "m"}

    def test_what_the_user_wrote_after_the_entries_stays(self, home):
        add("codex")
        later = {".codex/config.toml": '\n# the kiln\n[mcp_servers.kiln]\ncommand = "k"\n', ".codex/AGENTS.md": "Hi.\n"}
        for name, text in later.items():
            (home / name).write_bytes((home / name).read_bytes() + text.encode())
        remove("codex")
        assert contents(home) == {name: text.encode() for name, text in later.items()}

    def test_a_comment_beside_the_entry_stays(self, home):
        add("gemini")
        file = home / ".gemini/settings.json"
        file.write_text(file.read_text().replace('"mcpServers": {', '"mcpServers": { // mine'))
        remove("gemini")
        assert file.read_text() == '{\n  "mcpServers": { // mine\n  }\n}\n'

    @posix
    @pytest.mark.parametrize("harness", HARNESSES)
    def test_installing_from_another_path_updates_the_entries(self, home, started_as, harness):
        started_as("old-place")
        add(harness)
        first = contents(home)
        started_as("new-place")
        add(harness)
        assert (
            contents(home) == {name: data.replace(b"old-place", b"new-place") for name, data in first.items()} != first
        )
        remove(harness)
        assert tree(home) == ({}, [])

    def test_the_users_own_options_on_the_entry_stay(self, home, folder):
        mine = '[mcp_servers.memfold]\ncommand = "memfold" # mine\nargs = [\n"mcp", "--read-only"]\nenabled = false\n'
        lay_out(home, {".codex/config.toml": mine})
        add("codex", folder)
        text = (home / ".codex/config.toml").read_text()
        server = tomllib.loads(text)["mcp_servers"]["memfold"]
        assert (server["args"], server["enabled"]) == (["mcp", "--store", str(folder), "--read-only"], False)
        assert " # mine\n" in text

    @pytest.mark.parametrize(
        ("harness", "file"), [("cursor", ".cursor/mcp.json"), ("openclaw", ".openclaw/openclaw.json")]
    )
    def test_a_cwd_that_the_user_set_stays(self, home, folder, harness, file):
        def arguments(settings):
            return (settings.get("mcpServers") or settings["mcp"]["servers"])["memfold"]["args"]

        add(harness)
        settings = read(home / file)
        arguments(settings)[2] = "/srv/shed"
        lay_out(home, {file: json.dumps(settings)})
        assert [each.state for each in find_installations()] == ["installed"]
        for store in (folder, None):
            add(harness, store)
            assert arguments(read(home / file)) == ["mcp", "--cwd", "/srv/shed", "--store", str(folder)]

    def test_a_cwd_that_install_chose_follows_openclaws_workspace(self, home):
        add("openclaw")
        file = home / ".openclaw/openclaw.json"
        for name in ("shed", "barn"):
            file.write_text(json.dumps(read(file) | {"agents": {"defaults": {"workspace": f"~/{name}"}}}))
            assert [each.state for each in find_installations()] == ["outdated"]
            add("openclaw")
            assert read(file)["mcp"]["servers"]["memfold"]["args"] == ["mcp", "--cwd", str(home / name)]

    @pytest.mark.parametrize("indent", [None, 2])
    def test_neither_the_diff_nor_an_error_shows_other_settings(self, home, indent):
        lay_out(home, {".gemini/settings.json": json.dumps({"mcpServers": {}, "key": "open-sesame"}, indent=indent)})
        diff = add("gemini", dry_run=True).diff
        assert "@@ mcpServers.memfold @@\n+" in diff
        add("gemini")
        assert "sesame" not in diff + remove("gemini", dry_run=True).diff
        lay_out(home, {".gemini/settings.json": '{"key": "open-sesame" oops}'})
        with refused(home, "bad-config", "line 1 column 23") as caught:
            add("gemini")
        assert "sesame" not in caught.value.message


class TestRefusals:
    @pytest.mark.parametrize(
        ("harness", "file", "text", "cause"),
        [
            ("claude-code", ".claude/settings.json", '{"a": 1,}', "not valid JSON"),
            ("claude-code", ".claude/settings.json", '{"a": 1} // mine', "not valid JSON"),
            ("claude-code", ".claude/settings.json", '{"a": [', "not valid JSON"),
            ("claude-code", ".claude/settings.json", "[]", "an object at its top level"),
            ("claude-code", ".claude/settings.json", '{"hooks": null}', "an object at `hooks`"),
            ("claude-code", ".claude/settings.json", '{"hooks": {"SessionEnd": {}}}', "a list at `hooks.SessionEnd`"),
            ("claude-code", ".claude/settings.json", "{}".encode("utf-16"), "not UTF-8"),
            ("claude-code", ".claude/settings.json/inner", "", "not a file"),
            ("claude-code", ".claude.json", '{"mcpServers": {"memfold": {"url": "u"}}}', "does not run `memfold mcp`"),
            pytest.param("gemini", ".gemini/settings.json", "[" * 5000, "not valid JSON", id="deep"),
            ("openclaw", ".openclaw/openclaw.json", "{a: 1 /* open", "not valid JSON5"),
            ("codex", ".codex/config.toml", "model = ", "not valid TOML"),
            ("codex", ".codex/config.toml", "[[mcp_servers]]\n", "an object at `mcp_servers`"),
            ("codex", ".codex/AGENTS.md", "<!-- BEGIN memfold -->\nMine.\n", "marker"),
        ],
    )
    def test_a_bad_file_stops_everything(self, home, harness, file, text, cause):
        with refused(lay_out(home, {file: text}), "bad-config", cause):
            add(harness)

    def test_it_stops_uninstall_too(self, home):
        add("codex")
        (home / ".codex/hooks.json").write_text((home / ".codex/hooks.json").read_text()[:-3])
        with refused(home, "bad-config", "hooks.json"):
            remove("codex")

    def test_a_failed_write_takes_back_the_earlier_ones(self, home):
        before = tree(lay_out(home, {".codex/config.toml": 'model = "m"\n', ".agents": "not a folder"}))
        with refused(home, "io-error"):
            add("codex")
        assert tree(home) == before

    def test_a_read_only_file(self, home, unprivileged_cli):
        before = tree(lay_out(home, {".claude/settings.json": "{}"}))
        (home / ".claude/settings.json").chmod(0o444)
        run = unprivileged_cli("install", "claude-code")
        assert (run.status, "is read-only" in run.err, tree(home)) == (1, True, before)

    def test_with_nowhere_to_keep_the_receipt_it_works_and_warns(self, home, monkeypatch, folder):
        monkeypatch.setenv("MEMFOLD_HOME", str(lay_out(folder, {"file": ""}) / "file"))
        assert "cannot be written" in said(add("gemini"))
        remove("gemini")
        assert contents(home) == {}


@posix
class TestLinksAndModes:
    def test_a_linked_dotfile_stays_a_link_with_its_mode(self, home, folder):
        target, link = lay_out(folder, {"claude.json": "{}\n"}) / "claude.json", home / ".claude.json"
        target.chmod(0o640)
        link.symlink_to(target)
        for step, servers in ((add, ["mcpServers"]), (remove, [])):
            step("claude-code")
            assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode), list(read(target))) == (
                True,
                0o640,
                servers,
            )

    def test_a_new_settings_file_is_private(self, home):
        add("claude-code")
        assert stat.S_IMODE((home / ".claude.json").stat().st_mode) == 0o600

    def test_a_projects_link_cannot_lead_a_write_outside(self, folder):
        Path("AGENTS.md").symlink_to(lay_out(folder, {"profile": "mine\n"}) / "profile")
        with refused(folder, "bad-config", "links outside the project"):
            add("codex", scope="project")

    def test_skills_shared_through_a_link(self, home):
        add("codex")
        (home / ".claude").mkdir()
        (home / ".claude/skills").symlink_to(home / ".agents/skills")
        add("claude-code")
        remove("claude-code")
        assert (home / SKILL).exists()


class TestSkills:
    def test_they_stay_until_the_last_harness_that_reads_them_goes(self, home):
        add("codex")
        add("gemini")
        assert "gemini" in said(remove("codex"))
        shipped = Path(memfold.__file__).parent / "skills"
        assert contents(home / ".agents/skills") == contents(shipped) != {}
        remove("gemini")
        assert tree(home) == ({}, [])

    def test_one_that_the_user_changed_is_kept(self, home):
        add("codex")
        lay_out(home, {SKILL: "Mine.\n"})
        for step in (add, remove):
            assert f"kept {home / SKILL}" in said(step("codex"))
        assert contents(home) == {SKILL: b"Mine.\n"}

    def test_one_from_an_earlier_version_is_replaced(self, home, monkeypatch, folder):
        with monkeypatch.context() as earlier:
            earlier.setattr("memfold.harnesses.known._PACKAGE", lay_out(folder, {"skills/memfold/SKILL.md": "Old.\n"}))
            add("codex")
        assert (home / SKILL).read_text() == "Old.\n"
        assert add("codex").warnings == []
        assert (home / SKILL).read_text().startswith("---\nname: memfold\n")


class TestInstructions:
    def test_they_go_in_the_file_that_codex_reads(self):
        project = lay_out(Path.cwd(), {"AGENTS.md": "Shared.\n", "AGENTS.override.md": "Mine.\n"})
        add("codex", scope="project")
        assert (project / "AGENTS.md").read_text() == "Shared.\n"
        assert (project / "AGENTS.override.md").read_text().startswith("Mine.\n\n<!-- BEGIN memfold -->\n")

    @pytest.mark.parametrize("harness", HARNESSES)
    @pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
    def test_no_new_file_hides_another(self, harness, name):
        project = lay_out(Path.cwd(), {name: "Shared.\n"})
        add(harness, scope="project")
        assert [file.name for file in project.glob("*.md")] == [name]

    def test_a_block_beyond_what_codex_reads_is_reported(self, home):
        lay_out(home, {".codex/AGENTS.md": "Rule.\n" * 6000})
        assert "32,768 bytes" in said(add("codex"))


class TestStatus:
    @posix
    @pytest.mark.parametrize("gone", ["program", "store"])
    def test_a_path_that_vanished(self, started_as, folder, gone):
        script = started_as("bin")
        add("opencode", folder)
        script.unlink() if gone == "program" else folder.rmdir()
        [found] = find_installations()
        assert found.state == "stale-path"
        assert found.detail.startswith(f"{script if gone == 'program' else folder} no longer exists")
        assert (f"--store {folder}" in found.detail) == (gone == "program")

    def test_a_skill_from_an_earlier_version_is_out_of_date_and_an_edited_one_is_not(self, home, monkeypatch):
        with monkeypatch.context() as earlier:
            earlier.setattr("memfold.harnesses.known._packaged_text", lambda path: "Old.\n")
            add("claude-code")
        before, [found] = contents(home), find_installations()
        assert (found.state, found.path) == ("outdated", home / ".claude/skills/memfold/SKILL.md")
        assert found.detail.startswith(f"out of date: {Path('~/.claude/skills/memfold/SKILL.md')}, ")
        assert found.detail.endswith(". Run `memfold install claude-code`.")
        assert contents(home) == before
        add("claude-code")
        found.path.write_text("Mine.\n")
        assert [each.state for each in find_installations()] == ["installed"]

    @posix
    def test_entries_that_start_another_copy_are_out_of_date_but_a_link_is_no_other_copy(self, started_as):
        old = started_as("old")
        add("codex")
        new = started_as("new")
        [found] = find_installations()
        assert (found.state, f"another copy of memfold, {old}," in found.detail) == ("outdated", True)
        new.unlink()
        new.symlink_to(old)
        assert [each.state for each in find_installations()] == ["installed"]

    def test_a_missing_part_and_a_broken_file(self, home):
        add("claude-code")
        (home / ".claude/settings.json").unlink()
        lay_out(home, {".codex/config.toml": "[mcp_servers.memfold\n", ".cursor/mcp.json": "{ not ours"})
        assert [(each.harness, each.state, each.path.name) for each in find_installations()] == [
            ("claude-code", "partial", "settings.json"),
            ("codex", "unreadable", "config.toml"),
        ]


def test_the_api_does_not_load_the_editors():
    code = "import sys, memfold.api; print([name for name in sys.modules if 'tomlkit' in name or 'harnesses' in name])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
