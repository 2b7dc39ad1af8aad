"""The memories that Codex generates."""

import re
from pathlib import Path

import pytest
from support import contents, ids, lay_out, refused, said, text_of

import memfold

ROLLOUT = "rollout_summaries/2026-03-04T09-30-00-Ab3x-glaze_tests"
MEMORIES = {
    "memory_summary.md": "v1\n\n## User Profile\n\nThe user runs a pottery.\n",
    "MEMORY.md": "# Task Group: studio / saggars\n\nscope: Glaze tests.\n\n## Task 1: Mix a celadon\n\n"
    f"### rollout_summary_files\n\n- {ROLLOUT}.md (cwd=/studio)\n\n### keywords\n\n- Notes.md, glaze\n",
    "raw_memories.md": "# Raw Memories\n\nThe celadon needs more silica.\n",
    "phase2_workspace_diff.md": "+ The celadon needs more silica.\n",
    f"{ROLLOUT}.md": "thread_id: 0190\nupdated_at: 2026-03-04T10:00:00+00:00\ncwd: /studio\n\n"
    "# The celadon crazed\n\nIt needs more silica.\n",
    "skills/mixing/SKILL.md": "---\nname: mixing\ndescription: Use it: often\n---\n\nSieve twice.\n",
}


@pytest.fixture
def root(home):
    return lay_out(home / ".codex/memories", MEMORIES)


@pytest.fixture
def memory(root):
    with memfold.open(root) as memory:
        yield memory


@pytest.mark.parametrize("names", [MEMORIES, ["MEMORY.md", "memory_summary.md"], ["MEMORY.md", f"{ROLLOUT}.md"]])
def test_the_folder_is_recognised_and_needs_no_repair(memory_of, folder, names):
    memory, before = memory_of({name: MEMORIES[name] for name in names}), contents(folder)
    assert memory.where().layout == "codex"
    assert memory.lint(fix=True).diagnostics == []
    assert contents(folder) == before


def test_one_familiar_name_does_not_make_a_folder_codexs(memory_of):
    files = {"MEMORY.md": "- [Summary](memory_summary.md)\n", "memory_summary.md": "A fact.\n"}
    assert memory_of(files).where().layout == "claude"


def test_titles_dates_fields_and_links(memory):
    shown = memory.show(ROLLOUT)
    assert (shown.title, shown.date, shown.description) == ("The celadon crazed", "2026-03-04", "It needs more silica.")
    assert shown.frontmatter["cwd"] == "/studio"
    assert ids(memory.links(ROLLOUT).incoming) == ["MEMORY"]
    assert memory.show("memory_summary").description == "The user runs a pottery."
    assert [hit.title for hit in memory.recall("saggars").hits] == ["Memory by task group"]
    assert ids(memory.recall("silica").hits)[0] == ROLLOUT


def test_the_summary_is_the_context(memory):
    assert memory.context().included == ["memory_summary"]


def test_all_finds_it_without_being_told(root):
    with memfold.open() as memory:
        assert [hit.title for hit in memory.recall("crazed", all=True).hits] == ["The celadon crazed"]


def test_a_fact_becomes_an_ad_hoc_note_with_a_name_that_codex_accepts(memory, root):
    saved = memory.remember("Fire it slowly.", title="Céladon: 青瓷 firing")
    path = Path(saved.path).relative_to(root).as_posix()
    assert re.fullmatch(r"extensions/ad_hoc/notes/\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-celadon-firing\.md", path)
    assert saved.changed == [saved.path]
    assert text_of(saved.path) == "# Céladon: 青瓷 firing\n\nFire it slowly.\n"


@pytest.mark.parametrize("generated", ["MEMORY", "memory_summary", ROLLOUT, "skills/mixing/SKILL"])
def test_no_write_touches_a_generated_file(memory, root, generated):
    own = memory.remember("Fire it slowly.").id
    writes = [
        lambda: memory.edit(generated, append="More."),
        lambda: memory.move(generated, "extensions/ad_hoc/notes/mine"),
        lambda: memory.forget(generated),
        lambda: memory.forget(generated, purge=True),
        lambda: memory.merge(generated, own),
        lambda: memory.merge(own, generated),
        lambda: memory.remember("New text.", name=generated, overwrite=True),
    ]
    for write in writes:
        with refused(root, "outside-store", "Codex generates it"):
            write()


def test_a_move_leaves_the_links_in_generated_files(memory, root):
    own = memory.remember("Fire it slowly.").id
    lay_out(root, {"MEMORY.md": (text := MEMORIES["MEMORY.md"] + f"- {own}.md\n")})
    assert "MEMORY.md cannot be rewritten" in said(memory.move(own, "slow-firing"))
    assert (root / "MEMORY.md").read_text() == text


@pytest.mark.slow
def test_the_memory_tool_cannot_write_a_generated_file(memory, root):
    tools = pytest.importorskip("anthropic.lib.tools")
    from memfold.adapters.anthropic import MemoryTool

    before, path = contents(root), "/memories/MEMORY.md"
    for call in (
        {"command": "str_replace", "path": path, "old_str": "saggars", "new_str": "x"},
        {"command": "insert", "path": path, "insert_line": 0, "insert_text": "x"},
        {"command": "create", "path": path, "file_text": "x"},
        {"command": "rename", "old_path": path, "new_path": "/memories/extensions/ad_hoc/notes/x.md"},
        {"command": "delete", "path": "/memories/rollout_summaries"},
    ):
        with pytest.raises(tools.ToolError, match="read-only"):
            MemoryTool(memory).call(call)
    assert contents(root) == before


def test_superseding_a_generated_note_says_what_to_do_instead(memory):
    with pytest.raises(memfold.MemfoldError, match="Codex generates it"):
        memory.remember("The kiln is new.", supersedes="memory_summary")
