"""No write changes what lies between git's conflict markers, unless it resolves the conflict."""

from datetime import UTC, date, datetime

import pytest
from support import contents, refused, said

from memfold.markdown.conflicts import conflict_blocks


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic\n"


BLOCK = conflict("- It is fired at six.", "- It is fired at ten.")
KILN = f"# Kiln\n\n## Times\n\n{BLOCK}\n## Glazes\n\nCeladon.\n"
NOTES = {"kiln.md": "The kiln is hot.\n", "gate.md": "The gate is shut.\n"}
INDEX = "# Memory\n\n" + conflict("- [Kiln](kiln.md) — hot", "- [Gate](gate.md) — shut")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_no_command_changes_an_index_line_within_a_block(memory_of, folder, newline):
    memory = memory_of({**NOTES, "MEMORY.md": INDEX.replace("\n", newline)}, "claude")
    for write in (
        lambda: memory.remember("The pump is blue."),
        lambda: memory.remember("The pump is blue.", dry_run=True),
        lambda: memory.forget("kiln"),
        lambda: memory.move("kiln", "oven"),
        lambda: memory.edit("gate", set={"description": "Open"}),
    ):
        with refused(folder, "merge-conflict", "MEMORY.md has an unfinished git merge at line 3"):
            write()


def test_a_log_entry_does_not_go_under_a_day_within_a_block(memory_of, folder):
    day = f"## {datetime.now(UTC).date()}\n\n"
    log = "# Log\n\n" + conflict(f"{day}- **Create** [Kiln](kiln.md)", f"{day}- **Create** [Gate](gate.md)")
    memory = memory_of({"index.md": "# Memory\n", "log.md": log}, "okf")
    with refused(folder, "merge-conflict", "log.md"):
        memory.remember("The pump is blue.")


@pytest.mark.parametrize("section", [None, "Times", "Glazes"])
def test_an_appended_line_goes_outside_the_block(memory_of, folder, section):
    memory_of({"kiln.md": KILN}, "plain").edit("kiln", append="- It cools by noon.", section=section)
    text = (folder / "kiln.md").read_bytes().decode()
    assert [text[start:end] for start, end in conflict_blocks(text)] == [BLOCK]
    assert "noon" in text


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        (KILN, {"replace": ("at six", "at seven")}),
        ("# Kiln\n\n<<<<<<< HEAD\nsix\n=======\nten\n", {"append": "noon"}),
        (conflict("## Times\n\n- six\n\n## Glazes\n", "- ten"), {"append": "- noon", "section": "Times"}),
        ("# Kiln\n", {"append": BLOCK}),
    ],
    ids=["one side", "an unclosed block", "a section within", "new markers"],
)
def test_an_edit_within_a_block_is_refused(memory_of, folder, text, edit):
    memory = memory_of({"kiln.md": text}, "plain")
    with refused(folder, "merge-conflict"):
        memory.edit("kiln", **edit)


def test_a_merge_does_not_spread_markers(memory_of, folder):
    memory = memory_of({"kiln.md": KILN, "oven.md": "The oven is cold.\n"}, "plain")
    with refused(folder, "merge-conflict"):
        memory.merge("oven", "kiln")


@pytest.mark.parametrize(
    ("layout", "id"), [("plain", "kiln"), ("tiered", "MEMORY"), ("tiered", f"memory/{date(2031, 3, 4)}")]
)
def test_a_conflict_can_be_resolved_in_steps_and_each_can_be_undone(memory_of, folder, layout, id):
    memory = memory_of({f"{id}.md": KILN}, layout)
    memory.edit(id, replace=("<<<<<<< HEAD\n", ""))
    memory.edit(id, replace=("=======\n- It is fired at ten.\n>>>>>>> topic\n", ""))
    assert contents(folder)[f"{id}.md"].decode() == KILN.replace(BLOCK, "- It is fired at six.\n")
    memory.undo()
    memory.undo()
    assert contents(folder)[f"{id}.md"].decode() == KILN


def test_an_entry_on_one_side_is_not_forgotten_as_if_it_were_memory(memory_of, folder):
    memory = memory_of({"MEMORY.md": KILN, "memory/2031-03-04.md": "- Rain.\n"}, "tiered")
    for word in ("six", "ten"):
        with refused(folder, "merge-conflict"):
            memory.forget(memory.recall(word).hits[0].id)


def test_a_purge_takes_its_line_out_of_a_block(memory_of, folder):
    memory_of({**NOTES, "MEMORY.md": INDEX}, "claude").forget("kiln", purge=True)
    assert contents(folder)["MEMORY.md"].decode() == INDEX.replace("- [Kiln](kiln.md) — hot\n", "")


def test_markers_in_a_code_fence_are_ordinary_text(memory_of, folder):
    memory = memory_of({"git.md": "# Git\n"}, "plain")
    memory.edit("git", append=f"```\n{BLOCK}```")
    memory.edit("git", replace=("at six", "at seven"))
    assert b"at seven" in contents(folder)["git.md"]


@pytest.mark.parametrize(
    ("layout", "path", "files"),
    [
        ("claude", "MEMORY.md", {**NOTES, "MEMORY.md": f"- [Gate](gate.md) — shut\n{BLOCK}"}),
        ("okf", "index.md", {**NOTES, "index.md": f"{BLOCK}\n* [Gate](gate.md) - shut\n"}),
        ("tiered", "MEMORY.md", {"MEMORY.md": f"{BLOCK * 400}- The gate is shut.\n"}),
        ("plain", "kiln.md", {**NOTES, "kiln.md": conflict("It is fired at six.", "It is fired at ten.")}),
    ],
)
def test_context_leaves_out_a_block_and_names_its_file(memory_of, layout, path, files):
    context = memory_of(files, layout).context(budget=500)
    assert not any(text in context.text for text in ("<<<", "===", ">>>", "fired"))
    assert "shut" in context.text
    assert f"merge is unfinished in {path}" in said(context)


def test_a_public_note_with_a_block_is_not_published(memory_of, folder):
    memory = memory_of({"kiln.md": f"---\nvisibility: public\n---\n{KILN}"})
    with refused(folder, "private-leak", "kiln.md:8 has an unfinished git merge"):
        memory.export_okf(visibility="public", output="out")
