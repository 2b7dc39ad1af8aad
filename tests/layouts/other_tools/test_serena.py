"""Serena's memories, in `.serena/memories`."""

import pytest
from support import ids, lay_out, refused, said, text_of

import memfold

MEMORIES = {
    "core.md": "# Core\n\nFor the compiler, read `mem:build/tools`. House style is in `mem:global/style`.\n",
    "build/tools.md": "# Build tools\n\nThe linker is mold. Back to `mem:core`, not to `mem::take`.\n",
    "build/toolsets.md": "Unlike mem:build/tools, this is about `mem:build/toolsets`.\n",
    "memory_maintenance.md": "# Memory Maintenance\n\nA reference looks like `mem:frontend/core`. Mind the linker.\n",
}


@pytest.fixture
def root(folder):
    return lay_out(folder / ".serena/memories", MEMORIES)


@pytest.fixture
def memory(root):
    with memfold.open(root) as memory:
        yield memory


def test_references_are_links_from_the_root(memory):
    assert memory.where().layout == "serena"
    assert [(each.id, each.state) for each in memory.links("core").outgoing] == [
        ("build/tools", "resolved"),
        (None, "external"),
    ]
    assert ids(memory.links("build/tools").outgoing) == ["core"]
    assert ids(memory.links("build/tools").incoming) == ["build/toolsets", "core"]


def test_a_move_rewrites_references_with_the_whole_path(memory, root):
    memory.move("build/tools", "dev/compilers and linkers")
    assert text_of(root / "core.md") == MEMORIES["core.md"].replace("build/tools", "dev/compilers_and_linkers")
    assert text_of(root / "build/toolsets.md").startswith(
        "Unlike mem:dev/compilers_and_linkers, this is about `mem:build/toolsets`"
    )
    assert text_of(root / "dev/compilers_and_linkers.md") == MEMORIES["build/tools.md"]


def test_only_the_stock_page_may_have_references_that_lead_nowhere(memory, root):
    assert memory.lint().diagnostics == []
    assert ids(memory.recall("linker").hits) == ["build/tools", "memory_maintenance"]
    lay_out(root, {"build/ci.md": "A name alone is not enough: `mem:tools`.\n"})
    assert [each.code for each in memory.lint().diagnostics] == ["broken-link"]


def test_a_new_memory_has_a_heading_and_no_header(memory):
    assert (
        text_of(memory.remember("Run make.", title="Suggested commands").path) == "# Suggested commands\n\nRun make.\n"
    )


def test_the_context_is_the_core_memory_and_the_names_of_the_rest(memory):
    context = memory.context()
    assert context.included == ["core"]
    assert "build/tools, build/toolsets, memory_maintenance" in context.text


def test_a_reference_names_a_note_from_any_folder_of_the_project(root, folder, monkeypatch):
    monkeypatch.chdir(lay_out(folder, {".git/HEAD": "", "src/main.c": ""}) / "src")
    with memfold.open() as memory:
        memory.remember("Keep answers short.", scope="user")
        assert memory.show("mem:build/tools").title == "Build tools"


def test_serenas_settings_protect_and_hide_memories(memory, root, folder):
    settings = (
        'read_only_memory_patterns:\n# ours\n- "core"\n\nignored_memory_patterns: ["build/tools.+"]\nlanguage: c\n'
    )
    lay_out(folder, {".serena/project.yml": settings})
    with refused(folder, "outside-store", "read-only"):
        memory.edit("core", append="More.")
    assert "core.md cannot be rewritten" in said(memory.move("build/tools", "tools"))
    assert text_of(root / "core.md") == MEMORIES["core.md"]
    assert ids(memory.list().notes) == ["core", "memory_maintenance", "tools"]


def test_the_global_memories_are_searched_with_all(home, memory):
    lay_out(
        home / ".serena/memories/global",
        {"style.md": "Indent with tabs. See `mem:global/names`.\n", "names.md": "Short.\n"},
    )
    assert [hit.title for hit in memory.recall("tabs", all=True).hits] == ["style"]
    with memfold.open(home / ".serena/memories") as shared:
        assert ids(shared.links("global/style").outgoing) == ["global/names"]


def test_a_folder_that_was_adopted_as_plain_stays_plain(root, folder, monkeypatch):
    lay_out(root, {".memfold.toml": 'layout = "plain"\n'})
    monkeypatch.chdir(folder)
    with memfold.open() as memory:
        assert [each.layout for each in memory.where().scopes if each.scope == "project"] == ["plain"]


@pytest.mark.parametrize(("visibility", "second"), [("private", "[plans](plans.md)"), ("public", "(private)")])
def test_an_export_turns_references_into_standard_links(folder, tmp_path, visibility, second):
    examples = "Not `mem:none` or `show mem:build/tools`.\n"
    core = f"See `mem:build/tools` and mem:plans. {examples}"
    root = lay_out(folder / ".serena/memories", {"core.md": core, "build/tools.md": "Make.\n", "plans.md": "Sell.\n"})
    with memfold.open(root) as memory:
        chosen = {"public_path": ["core.md", "build/"]} if visibility == "public" else {}
        memory.export_okf(output=tmp_path / "out", visibility=visibility, **chosen)
    assert text_of(tmp_path / "out/core.md").endswith(f"See [build/tools](build/tools.md) and {second}. {examples}")


@pytest.mark.parametrize("pattern", ["(", pytest.param("(a|aa)+[bc]", marks=pytest.mark.slow)])
def test_a_read_only_pattern_that_cannot_be_used_protects_every_memory(folder, pattern):
    settings = f'read_only_memory_patterns: ["{pattern}"]\nignored_memory_patterns: {"[" * 50_000}\n'
    lay_out(folder, {".serena/project.yml": settings, f".serena/memories/{'a' * 80}.md": "A kiln.\n"})
    with memfold.open(folder / ".serena/memories") as memory, refused(folder, "outside-store", "cannot be used"):
        memory.forget("a" * 80)
