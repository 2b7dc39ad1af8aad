"""A new OpenClaw workspace is a store before it holds any memory."""

from pathlib import Path

import pytest
from support import contents, lay_out

import memfold

NEW = {f"{name}.md": f"# {name}\n" for name in ("AGENTS", "SOUL", "IDENTITY", "USER", "BOOTSTRAP")} | {".git/HEAD": ""}


def where():
    with memfold.open() as memory:
        found = memory.where()
    return Path(found.path), found.layout


@pytest.mark.parametrize("more", [{}, {"MEMORY.md": "# Memory\n"}, {"MEMORY.md": "- See [the rules](AGENTS.md).\n"}])
def test_it_is_flat_tiered_and_takes_the_writes(folder, home, monkeypatch, more):
    monkeypatch.chdir(lay_out(folder, NEW | more | {"skills/a/SKILL.md": "A.\n"}) / "skills")
    assert where() == (folder, "tiered")
    with memfold.open() as memory:
        memory.remember("We fire the kiln on Mondays.", type="decision")
        memory.remember("Relined the kiln.", type="daily")
    assert "on Mondays" in (folder / "MEMORY.md").read_text()
    assert [file.read_text().count("Relined") for file in folder.glob("memory/*.md")] == [1]
    assert contents(home) == {}


def test_the_default_workspace_needs_no_files(home, monkeypatch):
    (home / ".openclaw/workspace").mkdir(parents=True)
    monkeypatch.chdir(home / ".openclaw/workspace")
    assert where() == (Path.cwd(), "tiered")


@pytest.mark.parametrize("names", [["AGENTS"], ["AGENTS", "SOUL"], ["AGENTS", "USER", "IDENTITY"]])
def test_a_repository_with_instruction_files_is_no_workspace(folder, monkeypatch, names):
    monkeypatch.chdir(lay_out(folder / "workspace", {f"{name}.md": "Be brief.\n" for name in names}))
    assert where()[1] == "claude"


def test_another_store_in_a_workspace_stays_the_store(folder, monkeypatch):
    memfold.init(folder, layout="agent-vault")
    monkeypatch.chdir(lay_out(folder, NEW))
    assert where() == (folder / "agent", "agent-vault")
