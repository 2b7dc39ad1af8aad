"""One home for each fact, and each note in its place."""

from pathlib import Path

import pytest

FACT = "- The gas kiln fires to cone ten.\n"


def found(memory):
    return [(each.code, Path(each.path).name, each.line) for each in memory.lint().diagnostics]


@pytest.mark.parametrize(
    ("other", "reported"),
    [("STATUS.md", "STATUS.md"), ("memory/20-domains/kiln.md", "MEMORY.md"), ("_shared/knowledge/a.md", "MEMORY.md")],
)
def test_one_fact_with_two_homes(workspace, other, reported):
    memory = workspace({"MEMORY.md": FACT, other: "The GAS kiln fires to **cone ten**\n"})
    assert found(memory) == [("two-homes", reported, 1)]
    assert memory.lint().errors == 0


@pytest.mark.parametrize(
    "other", ["memory/60-daily/2031-03-04.md", "memory/70-weekly/2031-10.md", "memory/99-archive/kiln.md"]
)
def test_the_record_of_a_fact_is_no_home(workspace, other):
    assert found(workspace({"MEMORY.md": FACT, other: f"- Swept.\n{FACT}"})) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FACT, "- The gas kiln fires to cone six.\n"),
        ("- Do fire wet bowls overnight.\n", "- Do not fire wet bowls overnight.\n"),
        ("- **Gas kiln:** fires to cone ten overnight.\n", "- **Wood kiln:** fires to cone ten overnight.\n"),
        ("- None yet.\n", "- None yet.\n"),
    ],
)
def test_different_facts_are_not_one(workspace, one, other):
    assert found(workspace({"MEMORY.md": one, "STATUS.md": other})) == []


@pytest.mark.parametrize(("length", "expected"), [(20_000, []), (20_010, [("memory-too-long", "MEMORY.md", 2)])])
def test_an_overgrown_memory(workspace, length, expected):
    assert found(workspace({"MEMORY.md": "## Stock\n".ljust(length - 1, "x") + "\n"})) == expected


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("loose.md", "Tongs.\n", "misplaced-note"),
        ("2031-03-04.md", "Tongs.\n", "misplaced-note"),
        ("20-domains/2031-03-04.md", "Tongs.\n", "misplaced-note"),
        ("20-domains/2031-W09.md", "Tongs.\n", "misplaced-note"),
        ("20-domains/fuel.md", "---\ntype: decision\n---\nGas.\n", "misplaced-note"),
        ("60-daily/tuesday.md", "Tongs.\n", "misnamed-note"),
        ("60-daily/2031-02-30.md", "Tongs.\n", "misnamed-note"),
        ("70-weekly/march.md", "Tongs.\n", "misnamed-note"),
        ("70-weekly/2031-54.md", "Tongs.\n", "misnamed-note"),
    ],
)
def test_a_misplaced_or_misnamed_note(workspace, path, text, code):
    assert found(workspace({f"memory/{path}": text})) == [(code, Path(path).name, 1)]


def test_a_move_cures_a_misplaced_day(workspace):
    memory = workspace({"memory/2031-03-04.md": "- Swept.\n"})
    memory.move("memory/2031-03-04", "memory/60-daily/2031-03-04")
    assert found(memory) == []


def test_a_week_needs_a_synthesis_once_it_is_over(workspace, clock):
    memory = workspace({f"memory/60-daily/2031-03-0{day}.md": "- Swept.\n" for day in (3, 4)})
    clock("2031-03-09T23:59")
    assert found(memory) == []
    clock("2031-03-10T00:00")
    assert found(memory) == [("week-without-synthesis", "2031-03-03.md", 1)]
    memory.weekly(week="2031-10", summary="Sweeping.")
    assert found(memory) == []
