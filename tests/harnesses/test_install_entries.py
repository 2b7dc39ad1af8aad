"""Installed entries keep their store, share memfold's folders with the command line, and are safe to commit."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from support import contents, lay_out, refused, said

from memfold.commands.install import install, uninstall
from memfold.harnesses.entries import installed_commands
from memfold.harnesses.status import find_installations
from memfold.store.session import Call, Session

EACH = pytest.mark.parametrize("harness", ["claude-code", "codex", "gemini", "cursor", "opencode", "openclaw"])
HOOK_FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def add(harness, store=None, layout=None, **options):
    return install(Call(Session(store, layout)), harness, **options)


def read(file):
    return json.loads(Path(file).read_bytes())


def start_hook(file):
    return read(file)["hooks"]["SessionStart"][0]["hooks"][0]


def states():
    return [each.state for each in find_installations()]


def git(*words):
    return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout


class TestTheStoreStays:
    @EACH
    @pytest.mark.parametrize("scope", ["user", "project"])
    def test_until_it_is_unpinned(self, home, folder, harness, scope):
        add(harness, folder, "plain", scope=scope)
        again = add(harness, scope=scope)
        assert (again.changed, again.store, again.layout) == ([], str(folder), "plain")
        assert add(harness, scope=scope, unpin=True).store is None
        written = b"".join((contents(home) | contents(Path.cwd())).values())
        assert os.fsencode(folder) not in written
        assert add(harness, scope=scope).layout is None

    def test_a_layout_belongs_to_its_store(self, folder):
        add("codex", folder, "plain")
        assert add("codex", folder).layout == "plain"
        assert add("codex", None, "okf").store == str(folder)
        assert add("codex", lay_out(Path.cwd(), {"a.md": "A.\n"})).layout is None

    def test_a_store_written_by_hand_reaches_the_hooks(self, home, folder):
        server = {"command": "memfold", "args": ["mcp", f"--store={folder}"]}
        lay_out(home, {".claude.json": json.dumps({"mcpServers": {"memfold": server}})})
        add("claude-code")
        assert {Path(command.option("--store")) for command in installed_commands("claude-code", None)} == {folder}

    def test_a_store_in_each_project_stays_relative_to_the_project(self, home):
        server = {"command": "memfold", "args": ["mcp", "--project-store", "./notes"]}
        lay_out(home, {".claude.json": json.dumps({"mcpServers": {"memfold": server}})})
        add("claude-code")
        assert {command.arguments[-2:] for command in installed_commands("claude-code", None)} == {
            ("--project-store", "./notes")
        }
        assert states() == ["installed"]

    def test_an_edited_plugin_follows_the_store(self, home, folder):
        add("opencode")
        plugin = home / ".config/opencode/plugins/memfold.js"
        plugin.write_bytes(plugin.read_bytes() + b"// mine\n")
        for _ in range(2):
            assert "differs from memfold's" in said(add("opencode", folder))
            assert json.dumps(str(folder)) in plugin.read_text(encoding="utf-8")
            assert plugin.read_bytes().endswith(b"// mine\n")

    def test_entries_that_disagree_are_not_settled_by_a_guess(self, home, folder):
        add("codex", folder)
        lay_out(home, {".codex/config.toml": '[mcp_servers.memfold]\ncommand="memfold"\nargs=["mcp","--store","/b"]'})
        with refused(home, "bad-config", "--unpin"):
            add("codex")

    def test_a_store_that_is_away_is_kept(self, folder):
        add("codex", folder)
        folder.rmdir()
        again = add("codex")
        assert (again.changed, "no longer exists" in said(again)) == ([], True)
        assert "--unpin" in find_installations()[0].detail


def test_the_diff_shows_no_password_from_the_servers_flags(home, folder):
    address = "https://ana:" + "x7Qp2Lm9Vr4T" + "@search.example"
    server = {"command": "memfold", "args": ["mcp", "--index-url", address]}
    lay_out(home, {".claude.json": json.dumps({"mcpServers": {"memfold": server}})})
    diff = add("claude-code", folder, dry_run=True).diff
    assert ("search.example" in diff, "x7Qp2Lm9Vr4T" in diff) == (True, False)
    add("claude-code", folder)
    assert read(home / ".claude.json")["mcpServers"]["memfold"]["args"][-1] == address


class TestVariables:
    def test_an_old_codex_entry_is_mended(self, home, monkeypatch):
        add("codex")
        old = '[mcp_servers.memfold]\ncommand = "memfold"\nargs = ["mcp"]\nenv_vars = ["MEMFOLD_HOME", "MINE"]\n'
        lay_out(home, {".codex/config.toml": old})
        monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
        assert states() == ["outdated"]
        add("codex")
        names = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["memfold"]["env_vars"]
        assert names[:2] == ["MEMFOLD_HOME", "MINE"]
        assert {"XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CODE_PROJECT_DIR_NAME"} < set(names)
        assert states() == ["installed"]

    def test_openclaws_entry_follows_the_shell_and_keeps_its_store(self, home, folder, monkeypatch):
        def env():
            return read(home / ".openclaw/openclaw.json")["mcp"]["servers"]["memfold"]["env"]

        add("openclaw")
        own = {"MEMFOLD_HOME": os.environ["MEMFOLD_HOME"]}
        with monkeypatch.context() as shell:
            shell.setenv("XDG_CACHE_HOME", str(folder))
            shell.setenv("AGENT_MEMORY_VAULT", "vault")
            shell.setenv("MEMFOLD_INDEX_URL", "https://ana:sesame@search.example")
            assert states() == ["outdated"]
            add("openclaw")
        vault = {"AGENT_MEMORY_VAULT": os.path.abspath("vault")}
        assert env() == own | vault | {"XDG_CACHE_HOME": str(folder)}
        assert "XDG_CACHE_HOME is not set" in said(add("openclaw"))
        assert env() == own | vault
        add("openclaw", unpin=True)
        assert env() == own

    @posix
    def test_a_server_with_only_the_entrys_variables_uses_the_same_folders(self, home, folder, monkeypatch):
        monkeypatch.delenv("MEMFOLD_HOME")
        for kind in ("STATE", "CACHE", "CONFIG"):
            monkeypatch.setenv(f"XDG_{kind}_HOME", str(Path.cwd() / kind))
        add("openclaw")
        server, before = read(home / ".openclaw/openclaw.json")["mcp"]["servers"]["memfold"], contents(home)
        words = [server["command"], "remember", "The kiln is electric.", "--store", folder]
        subprocess.run(words, env={"HOME": str(home), **server["env"]}, check=True, capture_output=True)
        assert contents(home) == before
        assert contents(Path("CACHE"))


@pytest.mark.parametrize(("allow", "installed"), [([], []), (["kiln"], ["kiln", "memfold"]), (["memfold"],) * 2])
def test_openclaws_plugin_is_allowed_since_it_guards_the_tools(home, allow, installed):
    file = lay_out(home, {".openclaw/openclaw.json": json.dumps({"plugins": {"allow": allow}})})
    file /= ".openclaw/openclaw.json"
    add("openclaw")
    assert (read(file)["plugins"]["allow"], states()) == (installed, ["installed"])
    uninstall(Call(Session()), "openclaw")
    assert read(file) == {"plugins": {"allow": allow}}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
class TestProjectScope:
    @pytest.fixture(autouse=True)
    def project(self):
        git("init", "-q")
        return lay_out(Path.cwd(), {"my notes/MEMORY.md": "- [Kiln](kiln.md) — firing\n", "src/a.py": ""})

    def staged(self):
        git("add", "-A")
        return "".join(Path(name).read_text(encoding="utf-8") for name in git("ls-files", "-z").split("\0")[:-1])

    @EACH
    @pytest.mark.parametrize("store", [None, "inside", "outside"])
    def test_git_gets_no_path_of_this_machine(self, scratch, home, folder, harness, store):
        add(harness, {None: None, "inside": "my notes", "outside": folder}[store], scope="project")
        staged = self.staged()
        assert scratch.name not in staged
        assert Path(sys.prefix).as_posix() not in staged
        assert ("./my notes" in staged) == (store == "inside")
        assert states() == ["installed"]
        assert add(harness, scope="project").changed == []
        uninstall(Call(Session()), harness, scope="project")
        assert (sorted(os.listdir()), contents(home)) == ([".git", "my notes", "src"], {})

    @posix
    @pytest.mark.parametrize("harness", HOOK_FILES)
    def test_a_clone_uses_its_own_copy_of_the_store(self, project, tmp_path, harness):
        add(harness, "my notes", scope="project")
        clone = Path(shutil.copytree(project, tmp_path / "clone"))
        lay_out(clone, {"my notes/MEMORY.md": "- [Wheel](wheel.md) — wobbles\n"})
        env = os.environ | {"PATH": os.path.dirname(sys.executable)}
        line = start_hook(clone / HOOK_FILES[harness])["command"]
        done = subprocess.run(line, shell=True, cwd=clone / "src", env=env, input=b"{}", capture_output=True)
        assert b"[Wheel]" in done.stdout

    @pytest.mark.slow
    def test_the_server_finds_the_store_from_any_folder_of_the_project(self, project):
        add("claude-code", "my notes", scope="project")
        lay_out(project, {"src/my notes/MEMORY.md": "- [Decoy](decoy.md)\n"})
        arguments = ["-m", "memfold", *read(".mcp.json")["mcpServers"]["memfold"]["args"]]
        server = StdioServerParameters(command=sys.executable, args=arguments, cwd="src", env=dict(os.environ))

        async def context():
            async with stdio_client(server) as streams, ClientSession(*streams) as session:
                await session.initialize()
                return (await session.call_tool("context", {})).content[0].text

        assert "[Kiln]" in asyncio.run(context())

    @posix
    def test_gemini_blocks_no_prompt_of_a_teammate_without_memfold(self, monkeypatch, folder):
        monkeypatch.setenv("PATH", str(folder))
        assert "not on PATH" in said(add("gemini", scope="project"))
        line = read(".gemini/settings.json")["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
        assert subprocess.run(line, shell=True, capture_output=True).returncode == 0

    @pytest.mark.parametrize("harness", ["codex", "gemini", "cursor", "opencode", "openclaw"])
    def test_an_outside_store_is_refused_where_the_file_is_tracked(self, project, folder, harness):
        add(harness, scope="project")
        git("add", "-A")
        with refused(project, "bad-config", "tracked by git"):
            add(harness, folder, scope="project")

    def test_an_outside_store_is_refused_where_git_cannot_say_what_is_tracked(self, project, folder):
        add("codex", scope="project")
        git("add", "-A")
        lay_out(project, {".git/index": "damaged"})
        with refused(project, "bad-config", "may be tracked by git"):
            add("codex", folder, scope="project")

    def test_an_outside_store_is_refused_where_a_nested_repository_tracks_the_file(self, project, folder):
        add("codex", scope="project")
        git("-C", ".codex", "init", "-q")
        git("-C", ".codex", "add", "-A")
        with refused(project, "bad-config", "is tracked by git"):
            add("codex", folder, scope="project")

    @posix
    def test_an_outside_store_is_refused_where_git_would_not_read_the_ignore_rules(self, project, folder):
        lay_out(project, {"ignored": "*.log\n", ".codex/hooks.json": "{}"})
        Path(".codex/.gitignore").symlink_to("../ignored")
        with refused(project, "bad-config", "git does not follow"):
            add("codex", folder, scope="project")

    @pytest.mark.parametrize("step", ["unpin", "uninstall"])
    @pytest.mark.parametrize(
        ("harness", "file"),
        [("opencode", ".opencode/plugins/memfold.js"), ("openclaw", ".openclaw/extensions/memfold/index.js")],
    )
    def test_an_edited_plugin_brings_no_path_into_git(self, scratch, folder, harness, file, step):
        add(harness, folder, scope="project")
        Path(file).write_bytes(Path(file).read_bytes() + b"// mine\n")
        if step == "unpin":
            add(harness, scope="project", unpin=True)
        else:
            uninstall(Call(Session()), harness, scope="project")
        assert scratch.name not in self.staged()
        assert Path(file).read_bytes().endswith(b"// mine\n")

    @pytest.mark.parametrize(
        ("own", "name"),
        [({"env": {"MINE": "1"}}, "env"), ({"args": ["mcp", "--index-url", "https://search.example"]}, "--index-url")],
    )
    def test_the_users_settings_are_not_lost_when_the_entry_moves(self, project, folder, own, name):
        server = {"type": "stdio", "command": "memfold", "args": ["mcp"], "env": {}} | own
        lay_out(project, {".mcp.json": json.dumps({"mcpServers": {"memfold": server}})})
        with refused(project, "bad-config", f"has `{name}` in memfold's server entry, which would be lost"):
            add("claude-code", folder, scope="project")

    def test_unpinning_does_not_share_the_users_local_settings(self, project, folder):
        add("cursor", folder, scope="project")
        file = Path(".cursor/mcp.json")
        server = read(file)["mcpServers"]["memfold"] | {"timeout": 5}
        file.write_text(json.dumps({"mcpServers": {"memfold": server | {"env": {"MEMFOLD_HOME": str(folder)}}}}))
        with refused(project, "bad-config", "has `env` in memfold's server entry, which git could then commit"):
            add("cursor", scope="project", unpin=True)
        file.write_text(json.dumps({"mcpServers": {"memfold": server}}))
        add("cursor", scope="project", unpin=True)
        assert '"timeout": 5' in self.staged()

    def test_claude_code_has_places_of_its_own_for_an_outside_store(self, project, home, folder):
        server = {"command": "/old/memfold", "args": ["mcp", "--store", str(folder), "--read-only"]}
        lay_out(project, {".mcp.json": json.dumps({"mcpServers": {"kiln": {}, "memfold": server}})})
        git("add", "-A")
        add("claude-code")
        add("claude-code", scope="project")
        assert read(".mcp.json") == {"mcpServers": {"kiln": {}}}
        assert folder.as_posix() in start_hook(".claude/settings.local.json")["command"]
        uninstall(Call(Session()), "claude-code")
        [local] = read(home / ".claude.json").pop("projects").values()
        assert local["mcpServers"]["memfold"]["args"] == server["args"]
        assert "mcpServers" not in read(home / ".claude.json")

    def test_an_earlier_entry_with_paths_is_reported_and_mended(self, project):
        store = project / "my notes"
        server = {"command": sys.executable, "args": ["-m", "memfold", "mcp", "--store", str(store)]}
        lay_out(project, {".mcp.json": json.dumps({"mcpServers": {"memfold": server}})})
        assert states() == ["outdated"]
        add("claude-code", scope="project")
        mended = {"command": "memfold", "args": ["mcp", "--project-store", "./my notes"]}
        assert read(".mcp.json") == {"mcpServers": {"memfold": mended}}


@posix
class TestWindowsShells:
    """The entries are written as on Windows, for a program that prints its arguments."""

    @pytest.fixture
    def on_windows(self, monkeypatch, tmp_path):
        def run(place, harness, store=None):
            script = lay_out(tmp_path / place, {"memfold": '#!/bin/sh\nprintf "%s\\n" "$@"\n'}) / "memfold"
            script.chmod(0o755)
            monkeypatch.setattr(sys, "argv", [str(script)])
            monkeypatch.setattr("memfold.harnesses.launch.sys", type("Windows", (), vars(sys) | {"platform": "win32"}))
            add(harness, store)
            return script

        return run

    @pytest.mark.parametrize("harness", ["claude-code", "codex", "gemini", "cursor"])
    @pytest.mark.parametrize("place", ["My Tools", "O'Neil $x (1) ’"])
    def test_the_entries_are_known_again(self, on_windows, home, folder, harness, place):
        script = on_windows(place, harness, folder)
        assert {command.launcher for command in installed_commands(harness, None)} == {(str(script),)}
        assert add(harness).changed == []
        on_windows("tools", harness)
        assert b"&" not in contents(home).get(HOOK_FILES.get(harness, ".cursor/hooks.json"))
        on_windows(place, harness)
        Path(os.environ["MEMFOLD_HOME"], "state/installs/receipts.json").unlink()
        uninstall(Call(Session()), harness)
        assert contents(home) == {}

    def test_claude_code_needs_no_shell(self, on_windows, home):
        script = on_windows("My Tools", "claude-code")
        hook = start_hook(home / HOOK_FILES["claude-code"])
        assert [hook["command"], *hook["args"]] == [str(script), "hook", "session-start", "--harness", "claude-code"]

    @pytest.mark.parametrize("harness", ["codex", "gemini"])
    @pytest.mark.parametrize(("place", "name"), [("My Tools", "my notes"), ("O'Neil ’ $x", "a'b $c"), ("bin", "a b")])
    def test_powershell_runs_the_line(self, on_windows, home, folder, harness, place, name):
        store = lay_out(folder / name, {"a.md": "A.\n"})
        on_windows(place, harness, store)
        line = start_hook(home / HOOK_FILES[harness])["command"]
        assert line.startswith("& '") == (place != "bin")
        pwsh = shutil.which("pwsh") or pytest.skip("needs PowerShell")
        heard = subprocess.run([pwsh, "-NoProfile", "-Command", line], capture_output=True, text=True).stdout
        assert heard.splitlines() == ["hook", "session-start", "--harness", harness, "--store", str(store)]
