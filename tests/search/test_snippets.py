"""A snippet never quotes one side of an unfinished git merge as if it were the note's text."""

import pytest

CONFLICT = "<<<<<<< HEAD\n- The kiln is fired at six.\n=======\n- The kiln is fired at ten.\n>>>>>>> topic\n"
PLACEHOLDER = "(holds an unfinished merge)"


def warning_for(path):
    return f"a git merge is unfinished in {path}, so its conflicting text was left out. Resolve the conflict."


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("query", "snippet", "line"),
    [
        ("fired at ten", PLACEHOLDER, 4),
        ("celadon", "Glazes: celadon.", 7),
        ("oven", PLACEHOLDER, 7),  # the file's name, for which a snippet would be the description
    ],
)
def test_a_conflict_is_left_out_and_named(memory_of, newline, query, snippet, line):
    found = memory_of({"oven.md": f"{CONFLICT}\nGlazes: celadon.\n".replace("\n", newline)}, "plain").recall(query)
    assert [(hit.id, hit.snippet, hit.line) for hit in found.hits] == [("oven", snippet, line)]
    assert found.warnings == [warning_for("oven.md")]


def test_a_snippet_does_not_run_on_into_a_conflict(memory_of):
    [hit] = memory_of({"oven.md": f"## Schedule\n\n{CONFLICT}"}, "plain").recall("schedule").hits
    assert hit.snippet == "## Schedule"


def test_only_the_entries_between_the_markers_are_left_out(memory_of):
    memory = memory_of({"MEMORY.md": f"- The gate is shut.\n\n{CONFLICT}"}, "tiered")
    inside, outside = memory.recall("fired"), memory.recall("gate")
    assert [hit.snippet for hit in inside.hits] == [PLACEHOLDER, PLACEHOLDER]
    assert inside.warnings == [warning_for("MEMORY.md")]
    assert ([hit.snippet for hit in outside.hits], outside.warnings) == (["- The gate is shut."], [])


def test_markers_in_a_code_fence_are_ordinary_text(memory_of):
    found = memory_of({"howto.md": f"```\n{CONFLICT}```\n"}, "plain").recall("ten")
    assert ([hit.snippet for hit in found.hits], found.warnings) == (["- The kiln is fired at ten."], [])
