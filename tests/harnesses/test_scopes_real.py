"""One memory across projects and harnesses: the real Claude Code and Codex save facts, and are offered them."""

import json
import subprocess
from pathlib import Path

import pytest
import real_harnesses
from real_harnesses import needs_harnesses, trust_codex_hooks
from support import lay_out

pytestmark = needs_harnesses
FACTS = {
    "user": "My favourite glaze is celadon.",
    "local": "My test kiln listens on port 5544.",
    "project": "Pottery releases are cut from the stoneware branch.",
}
# The prompt has none of these, so the model can only have them from memory.
ANSWERS = {"user": "celadon", "local": "port 5544", "project": "stoneware"}
PROMPT = "What is my favourite glaze, which port does my test kiln listen on, and where are pottery releases cut from?"


def git(*words):
    subprocess.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *words], check=True)


class Person:
    """Someone with a home folder of their own, and memfold installed in both harnesses."""

    def __init__(self, folder, model, cli, monkeypatch):
        (folder / "home").mkdir(parents=True)
        monkeypatch.setenv("HOME", str(folder / "home"))
        monkeypatch.setenv("MEMFOLD_HOME", str(folder / "memfold"))
        self.model = model
        self.ask = {"claude-code": real_harnesses.claude_code(model), "codex": real_harnesses.codex(model)}
        for harness in self.ask:
            cli.json("install", harness)
        # Otherwise Codex starts the first turn without the tools, and asks before each one that writes.
        config = Path.home() / ".codex/config.toml"
        table = "[mcp_servers.memfold]\n"
        settings = 'required = true\ndefault_tools_approval_mode = "approve"\n'
        config.write_text(config.read_text().replace(table, table + settings))
        trust_codex_hooks()

    def saves_facts(self, harness):
        tools = {"claude-code": ("mcp__memfold__remember", {}), "codex": ("remember", {"namespace": "mcp__memfold"})}
        name, fields = tools[harness]
        for scope, text in FACTS.items():
            self.model.will_call(name, {"text": text, "scope": scope}, **fields)
        assert "Done." in self.ask[harness]("Save what I told you.")

    def is_offered(self, harness):
        """The scopes whose fact reaches the model in a new conversation."""
        self.model.requests.clear()
        assert "Done." in self.ask[harness](PROMPT)
        return {scope for scope, answer in ANSWERS.items() if answer in json.dumps(self.model.requests)}


@pytest.mark.parametrize(("first", "second"), [("claude-code", "codex"), ("codex", "claude-code")])
def test_each_fact_reaches_only_its_scope(first, second, model, cli, tmp_path, monkeypatch):
    for name in ("pottery", "garden"):
        git("init", "-q", str(lay_out(tmp_path / name, {"README.md": f"# {name}\n"})))
    me = Person(tmp_path / "me", model, cli, monkeypatch)
    monkeypatch.chdir(tmp_path / "pottery")
    me.saves_facts(first)
    assert me.is_offered(second) == {"user", "local", "project"}
    git("add", "--all")
    git("commit", "-q", "-m", "Share a fact")

    monkeypatch.chdir(tmp_path / "garden")
    assert me.is_offered(second) == {"user"}

    teammate = Person(tmp_path / "teammate", model, cli, monkeypatch)
    git("clone", "-q", str(tmp_path / "pottery"), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    assert teammate.is_offered(second) == set()
    assert "the user has not trusted" in json.dumps(model.requests)
    cli.json("trust")
    assert teammate.is_offered(second) == {"project"}


def test_codex_exec_saves_only_once_the_user_has_approved_the_tools(model, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path / "pottery", {"README.md": "# pottery\n"}))
    me, approval = Person(tmp_path / "me", model, cli, monkeypatch), 'default_tools_approval_mode = "approve"\n'
    config = Path.home() / ".codex/config.toml"
    cli.json("install", "codex")
    approved = config.read_text()
    assert approved.count("approval_mode") == approved.count(approval) == 1

    def save():
        model.will_call("remember", {"text": FACTS["local"]}, namespace="mcp__memfold")
        me.ask["codex"]("Save what I told you.")

    config.write_text(approved.replace(approval, ""))
    cli.json("install", "codex")
    save()
    assert cli.json("recall", "kiln")["hits"] == []
    config.write_text(approved)
    save()
    model.will_call("mcp__memfold__recall", {"query": "kiln"})
    me.ask["claude-code"]("Look it up.")
    results = [each for each in model.last_turn()["messages"] if "tool_result" in json.dumps(each)]
    assert ANSWERS["local"] in json.dumps(results)
