"""One fact, line or value never hides, splits or removes the text beside it."""

import pytest
from support import contents, refused


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("Comments open with <!-- in HTML.", "The flow is a --> b."),
        ("Write %% for a percent sign.", "Batch files loop with %%i."),
        ("%% starts a comment.", "So does\n%% in LaTeX."),
    ],
)
def test_comment_marks_in_two_facts_do_not_hide_the_facts_between_them(memory_of, first, last):
    memory = memory_of({"MEMORY.md": "# Memory\n"}, "tiered")
    for fact in (first, "The kiln is hot.", last):
        memory.remember(fact)
    assert [hit.snippet for hit in memory.recall("kiln").hits] == ["- The kiln is hot."]


@pytest.mark.parametrize("comment", ["%%\n- The kiln is hot.\n%%", "- Rain.\n  <!--\n- The kiln is hot.\n  -->"])
def test_a_comment_on_lines_of_its_own_still_hides_entries(memory_of, comment):
    memory = memory_of({"MEMORY.md": f"# Memory\n\n{comment}\n\n- The kiln is blue.\n"}, "tiered")
    assert [hit.snippet for hit in memory.recall("kiln").hits] == ["- The kiln is blue."]


@pytest.mark.parametrize("newline", ["\n", "\r"])
@pytest.mark.parametrize("heading", ["# Steps", "## Durable facts", "Steps\n---"])
def test_a_later_fact_does_not_split_one_that_has_a_heading(memory_of, heading, newline):
    memory = memory_of({"MEMORY.md": "# Memory\n\n## Durable facts\n\n## Operating state\n"}, "tiered")
    fact = f"Fire the kiln.\n\n{heading}\nGo slowly."
    id = memory.remember(fact.replace("\n", newline)).id
    memory.remember("The gate is shut.")
    assert memory.show(id).body.replace("\n  ", "\n") == f"- {fact}\n"
    assert memory.recall("gate").hits[0].heading == "Durable facts"


def test_a_repeated_block_id_does_not_take_another_entrys_id(memory_of, folder):
    memory = memory_of({"MEMORY.md": "- Rain. ^day\n- Snow. ^day\n- Hail. ^day-2\n"}, "tiered")
    memory.forget("MEMORY#^day-2")
    assert contents(folder)["MEMORY.md"] == b"- Rain. ^day\n- Snow. ^day\n"


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("  | note | about |\n  |---|---|\n", "  | [Kiln](kiln.md) | hot |\n", "  | [Gate](gate.md) | shut |\n"),
        ("- Workshop\n", "  - [Kiln](kiln.md) — hot\n", "  ask before using any of these\n"),
        ("````\n```\n- [Kiln](kiln.md) — an example\n```\n````\n", "- [Kiln](kiln.md) — hot\n", ""),
    ],
    ids=["indented table", "the parent's text", "a fence in a fence"],
)
def test_forget_removes_only_the_notes_own_index_line(memory_of, folder, before, line, after):
    files = {"MEMORY.md": before + line + after, "kiln.md": "Hot.\n", "gate.md": "Shut.\n"}
    memory_of(files, "claude").forget("kiln")
    assert contents(folder)["MEMORY.md"].decode() == before + after


def test_a_purge_keeps_a_day_that_still_has_a_subsection(memory_of, folder):
    log = "# Log\n\n## 2031-03-04\n\n- **Create** [Kiln](kiln.md)\n\n### Remarks\n\n- It rained.\n"
    memory_of({"index.md": "# Index\n", "log.md": log, "kiln.md": "Hot.\n"}, "okf").forget("kiln", purge=True)
    text = contents(folder)["log.md"].decode()
    assert "Kiln" not in text
    assert text.partition("### Remarks")[0].split()[-2:] == ["##", "2031-03-04"]


def test_replacing_text_that_starts_with_a_line_end_keeps_crlf_whole(memory_of, folder):
    memory_of({"a.md": "one\r\ntwo\r\n"}, "plain").edit("a", replace=("\ntwo", "\nthree"))
    assert contents(folder)["a.md"] == b"one\r\nthree\r\n"


@pytest.mark.parametrize("value", ["[draft] #2 [old]", '"Kiln" # "Oven"', "[a]\nb: [c]"])
def test_a_value_that_only_starts_as_a_list_or_a_quotation_stays_whole(memory_of, value):
    memory = memory_of({"a.md": "Hot.\n"}, "plain")
    memory.edit("a", set=f"label={value}")
    assert memory.show("a").frontmatter["label"] == value


def test_a_header_that_repeats_long_text_through_aliases_is_over_the_limit(memory_of, folder):
    header = f"a: &a {'x' * 100_000}\nb: [{'*a,' * 50}]\n"
    memory = memory_of({"a.md": f"---\n{header}---\nHot.\n"}, "plain")
    with refused(folder, "unreadable", "through aliases"):
        memory.edit("a", append="Cold.")


@pytest.mark.parametrize(
    "text",
    [
        "[[" + " " * 200_000,
        "resource:a " * 50_000 + "\n.md",
        "---\n" + "#" * 250_000 + "\n---",
        "---" + " " * 300_000 + "!",
    ],
    ids=["wikilink", "path field", "comment", "rule"],
)
def test_a_link_is_found_after_a_huge_odd_line(memory_of, text):
    """A quadratic pattern would take minutes."""
    memory = memory_of({"a.md": f"{text}\n\nSee [[kiln]].\n", "kiln.md": "Hot.\n"}, "plain")
    memory.move("kiln", "oven")
    assert memory.show("a").body.endswith("See [[oven]].\n")
