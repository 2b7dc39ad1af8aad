"""Everyday faults that cross several commands. Those of one command are with that command's tests."""

import json
import os

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import contents, ids, lay_out, text_of

import memfold


def test_an_invalid_header_hides_neither_its_note_nor_the_others(memory_of, folder):
    memory = memory_of({"plan.md": "---\nowner: ana\ntitle: Plan: phase two\n---\nGlaze.\n", "other.md": "Glaze.\n"})
    assert sorted(ids(memory.recall("glaze").hits)) == ["other", "plan"]
    [fault] = memory.lint().diagnostics
    assert (fault.code, fault.path, fault.line) == ("bad-header", str(folder / "plan.md"), 3)


@pytest.mark.parametrize(
    "change", [{"set": "title=Outage"}, {"unset": "owner"}, {"append": "Mended."}, {"replace": ("Down.", "Up.")}]
)
def test_no_edit_drops_what_yaml_cuts_at_a_hash(memory_of, folder, change):
    memory_of({"a.md": "---\ndescription: broke in #41 again\nowner: ana\n---\nDown.\n"}).edit("a", **change)
    assert "description: broke in #41 again\n" in text_of(folder / "a.md")


def test_lint_names_a_sync_tools_leftovers_and_no_repair_touches_them(memory_of, folder):
    conflict = "<<<<<<< ours\nAna\n=======\nBo\n>>>>>>> theirs\n"
    memory = memory_of({"rota.md": conflict, "rota (conflicted copy).md": "Cy\n"})
    before = contents(folder)
    found = {(each.code, os.path.basename(each.path)) for each in memory.lint(fix=True).diagnostics}
    assert found == {("merge-conflict", "rota.md"), ("sync-conflict", "rota (conflicted copy).md")}
    assert contents(folder) == before


def test_a_new_line_leaves_a_hand_grouped_index_and_its_version(memory_of, folder):
    index = '---\nokf_version: "0.1"\n---\n# Memory\n\nBy hand.\n\n## Zinc\n- [Z](facts/z.md) — z\n\n## Ash\n'
    index += "- [A](facts/a.md) — a"
    memory = memory_of({"agent/index.md": index, "agent/facts/z.md": "Z.\n", "agent/facts/a.md": "A.\n"})
    saved = memory.remember("Tick them.", title="Use [x] boxes", description="One\ntwo")
    lines = text_of(folder / "agent/index.md").splitlines()
    lines.remove("- [Use \\[x\\] boxes](facts/use-x-boxes.md) — One two")
    assert lines == index.splitlines()
    assert saved.id in memory.context().included


def test_a_vault_keeps_utc_when_the_local_day_has_turned(folder, stop_clock, timezone):
    stop_clock("2031-03-04T23:30:00")
    timezone("Asia/Tokyo")
    memfold.init(folder, layout="agent-vault")
    with memfold.open(folder) as memory:
        assert memory.show(memory.remember("Locked up.").id).frontmatter["created"] == "2031-03-04T23:30:00Z"
    assert "## 2031-03-04\n" in (folder / "agent/log.md").read_text()


def test_a_running_mcp_server_sees_each_kind_of_change_and_bounds_a_huge_line(folder, server_command):
    lay_out(folder, {"saved.md": "Oak.\n", "deleted.md": "Walnut.\n", "huge.md": "clay " * 400_000 + "pyrometer"})
    program, *arguments = *server_command, "mcp", "--store", str(folder)
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool, **arguments):
            return portal.call(client.call_tool, tool, arguments).structured_content

        assert [hit["id"] for hit in call("recall", query="walnut")["hits"]] == ["deleted"]
        lay_out(folder, {"saved.tmp": "Walnut now.\n", "added.md": "Walnut too.\n"})
        (folder / "saved.tmp").replace(folder / "saved.md")
        (folder / "deleted.md").unlink()
        assert sorted(hit["id"] for hit in call("recall", query="walnut")["hits"]) == ["added", "saved"]

        [hit] = call("recall", query="pyrometer")["hits"]
        [passage] = hit["passages"]
        assert "pyrometer" in passage["text"]
        assert len(hit["snippet"] + passage["text"]) < 1000
        shown = call("show", id="huge")
        assert len(json.dumps(shown)) < 25_000
        assert f"start={shown['next_start']}" in shown["warnings"][-1]
