"""The harnesses' own programs read what install wrote."""

import json
from pathlib import Path

import pytest
import real_harnesses
from real_harnesses import codex_server, needs_harnesses, run
from support import lay_out

import memfold

pytestmark = needs_harnesses
SCOPES = pytest.mark.parametrize("scope", ["user", "project"])
QUESTION = "Which cone does the kiln fire to?"


@pytest.fixture
def memory(tmp_path):
    store = tmp_path / "my notes"
    memfold.init(store, layout="claude")
    lay_out(Path.cwd(), {".git/HEAD": "ref: refs/heads/main\n"})
    with memfold.open(store) as opened:
        opened.remember("The kiln fires to cone six.", title="Kiln firing")
        yield opened


def assert_given_memory(model):
    """The index is in the system prompt, and the recalled note beside the user's words."""
    messages = model.last_turn()["messages"]
    system, user = (json.dumps([each for each in messages if each["role"] == role]) for role in ("system", "user"))
    assert "Kiln firing" in system
    assert "cone six" in user


@SCOPES
def test_claude_code(memory, home, scope):
    trust = {"projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}}}
    approval = {"enabledMcpjsonServers": ["memfold"]}
    lay_out(home, {".claude.json": json.dumps(trust), ".claude/settings.json": json.dumps(approval)})
    memory.install("claude-code", scope=scope)
    assert "Connected" in run("claude", "mcp", "list")
    run("claude", "--init-only", "--debug-file", str(home / "debug.log"))
    assert "Kiln firing" in (home / "debug.log").read_text()
    memory.uninstall("claude-code", scope=scope)
    assert "No MCP servers" in run("claude", "mcp", "list")


@SCOPES
def test_codex(memory, home, scope):
    lay_out(home, {".codex/config.toml": f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n'})
    memory.install("codex", scope=scope)
    assert '"name": "memfold"' in run("codex", "mcp", "list", "--json")
    prompt = run("codex", "debug", "prompt-input")
    assert "BEGIN memfold" in prompt
    assert "memfold-tiered" in prompt

    with codex_server() as ask:
        [listed] = ask("hooks/list", cwds=[str(Path.cwd())])["data"]
    assert (len(listed["hooks"]), listed["warnings"], listed["errors"]) == (4, [], [])


@SCOPES
def test_gemini(memory, home, scope):
    lay_out(home, {".gemini/trustedFolders.json": json.dumps({str(Path.cwd()): "TRUST_FOLDER"})})
    memory.install("gemini", scope=scope)
    assert "- Connected" in run("gemini", "mcp", "list")  # it waits only 5 s, so a busy machine can fail this
    assert "memfold-tiered" in run("gemini", "skills", "list")


def test_gemini_keeps_the_first_prompt_on_resume(memory, model):
    ask = real_harnesses.gemini(model)
    memory.install("gemini")
    assert "Done." in ask("say hello")
    assert "[Kiln firing]" in json.dumps(model.requests[-1]["contents"])
    assert "Done." in ask("go on", "--resume", "latest")
    assert "say hello" in json.dumps(model.requests[-1]["contents"])


@SCOPES
def test_opencode(memory, scope):
    memory.install("opencode", scope=scope)
    assert "connected" in run("opencode", "mcp", "list")
    assert "memfold-tiered" in run("opencode", "debug", "skill")
    assert "plugins/memfold.js" in run("opencode", "debug", "config")
    memory.uninstall("opencode", scope=scope)
    assert "No MCP servers" in run("opencode", "mcp", "list")


def test_opencode_gives_the_model_its_memory(memory, model):
    ask = real_harnesses.opencode(model)
    memory.install("opencode")
    assert "Done." in ask(QUESTION)
    assert_given_memory(model)


def test_openclaw_gives_the_model_its_memory(memory, model):
    ask = real_harnesses.openclaw(model)
    memory.install("openclaw")
    assert "Done." in ask(QUESTION)
    assert_given_memory(model)


def test_openclaws_tools_serve_a_new_workspace_and_no_group(model, home, folder, monkeypatch):
    ask = real_harnesses.openclaw(model)
    monkeypatch.setenv("MEMFOLD_HOME", "")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    memfold.open().install("openclaw")
    monkeypatch.delenv("XDG_STATE_HOME")  # as for a gateway that runs as a service
    # OpenClaw offers MCP tools through a tool of its own.
    model.will_call("tool_call", {"id": "memfold__remember", "args": {"text": "The kiln fires to cone six."}})
    assert "Done." in ask("Save that.")
    assert "cone six" in (home / ".openclaw/workspace/MEMORY.md").read_text()
    assert not (home / ".local/state/memfold").exists()
    model.will_call("tool_call", {"id": "memfold__recall", "args": {"query": "kiln"}})
    assert "Done." in ask("Look it up.", "--session-key", "agent:main:irc:group:7")
    last = json.dumps(model.requests[-1])
    assert ("not known to be a private chat" in last, "cone six" in last) == (True, False)


def test_openclaw(memory, home):
    (home / ".openclaw/workspace").mkdir(parents=True)
    memory.install("openclaw")
    assert "Config valid" in run("openclaw", "config", "validate")
    assert "memfold: ok" in run("openclaw", "mcp", "doctor", "memfold", "--probe")
    plugin = run("openclaw", "plugins", "inspect", "memfold", "--runtime", "--json")
    assert '"status": "loaded"' in plugin
    assert '"name": "before_prompt_build"' in plugin
    assert "memfold-tiered" in run("openclaw", "skills", "list", "--json")
