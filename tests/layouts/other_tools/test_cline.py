"""Cline's memory bank."""

import subprocess

import pytest
from support import lay_out, refused, said, text_of

import memfold

BANK = {
    "progress.md": "# Progress\n\nThe timer works.\n",
    "activeContext.md": "# Active Context\n\nWiring the relay. See [the plan](features/relay.md).\n",
    "projectBrief.md": "# Project Brief\n\nA controller for a kiln.\n",
    "features/relay.md": "# Relay\n\nSolid state.\n",
}


@pytest.mark.parametrize("name", ["memory-bank", "cline_docs", "anything"])
def test_the_core_pages_are_the_context_in_their_order(folder, name):
    with memfold.open(lay_out(folder / name, BANK)) as memory:
        assert memory.where().layout == "cline"
        context = memory.context()
        assert context.included == ["projectBrief", "activeContext", "progress"]
        assert context.text.endswith(": features/relay\n")
        assert memory.lint().diagnostics == []


def test_a_project_with_such_pages_at_its_root_is_no_store(folder, monkeypatch):
    monkeypatch.chdir(lay_out(folder, BANK))
    with memfold.open() as memory:
        assert memory.where().layout == "claude"


def test_a_new_page_has_a_header_only_for_the_fields_given(folder):
    with memfold.open(lay_out(folder / "memory-bank", BANK)) as memory:
        assert text_of(memory.remember("# Testing\n\nUse a lamp.").path) == "# Testing\n\nUse a lamp.\n"
        saved = memory.remember("Type K.", title="Probe", tag="parts")
        assert text_of(saved.path) == "---\ntags: [parts]\n---\n\n# Probe\n\nType K.\n"
        memory.remember("Type S.", title="Probe", overwrite=True)
        assert text_of(saved.path) == "---\ntags: [parts]\n---\n\n# Probe\n\nType S.\n"


@pytest.mark.parametrize("name", ["memory-bank", "cline_docs", ".serena/memories"])
def test_a_repositorys_only_store_takes_the_teams_facts_and_no_private_one(folder, monkeypatch, name):
    bank = lay_out(folder / name, BANK)
    subprocess.run(["git", "init", "-q", folder], check=True)
    monkeypatch.chdir(folder)
    with memfold.open() as memory:
        assert not memory.remember("My desk is by the door.").path.startswith(str(folder))
        assert memory.remember("Relays are ordered in tens.", scope="project").path.startswith(str(bank))
    monkeypatch.chdir(bank)
    with memfold.open() as memory, refused(bank, "private-text"):
        memory.remember("I may resign.", visibility="private")


def test_a_folder_that_only_has_the_name_takes_no_facts(folder, monkeypatch):
    subprocess.run(["git", "init", "-q", lay_out(folder, {"memory-bank/driver.c": ""})], check=True)
    monkeypatch.chdir(folder)
    with memfold.open() as memory:
        assert ".agents" in memory.remember("Relays are ordered in tens.", scope="project").path


def test_no_advice_removes_a_core_page_and_removing_one_is_warned_of(folder):
    same = "The controller keeps the kiln at 900 degrees for an hour.\n"
    with memfold.open(lay_out(folder / "memory-bank", BANK | {"progress.md": same, "techContext.md": same})) as memory:
        assert memory.lint().diagnostics == memory.review().diagnostics == []
        assert "reads progress.md by that name" in said(memory.move("progress", "status"))
        assert "reads projectBrief.md by that name" in said(memory.forget("projectBrief"))


def test_a_link_may_start_at_the_projects_root(folder):
    page = {"techContext.md": "See [it](src/a.ts), [the notes](README.md) and [this](gone.md).\n"}
    with memfold.open(lay_out(folder / "memory-bank", BANK | page)) as memory:
        assert ["gone.md" in each.message for each in memory.lint().diagnostics] == [True]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("last", "footer"),
    [
        ("", "\n---\n*Last updated: 2026-12-01*\n"),
        ("", "\n---\n\n## Risks\n"),
        ("", "\n**Last Updated**: 2026-12-01\n"),
        ("", "\n***\n\n_Read this first._\n"),
        ("\n---\n\n1. Later\n", ""),
        ("\n```\n\n---\n```\n\n1. Later\n", ""),
    ],
)
def test_an_addition_to_a_section_goes_above_its_footer(folder, newline, last, footer):
    start = f"# Progress\n\n## Next\n1. Wire it\n{last}"
    bank = lay_out(folder / "memory-bank", BANK | {"progress.md": (start + footer).replace("\n", newline)})
    with memfold.open(bank) as memory:
        memory.edit("progress", append="2. Fire it", section="Next")
    assert text_of(bank / "progress.md") == f"{start}2. Fire it\n{footer}".replace("\n", newline)
