"""Cline's memory bank."""

import pytest
from support import lay_out, text_of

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
