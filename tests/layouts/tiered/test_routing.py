"""Each class of memory has one home."""

import pytest
from support import ids, refused, said


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        (None, "MEMORY.md"),
        ("fact", "MEMORY.md"),
        ("state", "MEMORY.md"),
        ("home", "memory/00-home/fuel.md"),
        ("map", "memory/10-maps/fuel.md"),
        ("spec", "memory/15-specs/fuel.md"),
        ("domain", "memory/20-domains/fuel.md"),
        ("decision", "memory/30-decisions/fuel.md"),
        ("research", "memory/40-research/fuel.md"),
        ("operation", "memory/50-operations/fuel.md"),
        ("daily", "memory/60-daily/2031-03-04.md"),
        ("weekly", "memory/70-weekly/2031-10.md"),
        ("archive", "memory/99-archive/fuel.md"),
    ],
)
def test_a_type_has_one_home(memory, folder, read, kind, path):
    assert memory.remember("Fire with gas.", title="Fuel", type=kind).changed == [str(folder / path)]
    assert read(path).count("Fire with gas.") == 1
    assert memory.lint().diagnostics == []


def test_facts_and_state_have_their_own_sections(memory, read):
    memory.remember("Ships Monday.", type="state", title="Clay order")
    memory.remember("Cones are in bin 4.")
    assert read("MEMORY.md") == (
        "# Memory\n\n## Durable facts\n- Cones are in bin 4.\n\n"
        "## Operating state\n- **Clay order:** Ships Monday. ^clay-order\n"
    )


def test_a_section_is_found_or_made(workspace, read):
    memory = workspace({"MEMORY.md": "# Memory\n\n## People\n- Odile throws.\n\n## Tools\n- Tongs.\n"})
    memory.remember("Bram glazes.", section="people")
    memory.remember("Marl and Sons.", section="Suppliers")
    assert read("MEMORY.md") == (
        "# Memory\n\n## People\n- Odile throws.\n- Bram glazes.\n\n## Tools\n- Tongs.\n\n"
        "## Suppliers\n\n- Marl and Sons.\n"
    )


def test_state_under_a_heading_that_does_not_say_so_is_warned_of(memory):
    saved = memory.remember("Ships Monday.", type="state", title="Clay order", section="Suppliers")
    assert "is not recognised as a heading for state" in said(saved)


@pytest.mark.parametrize("heading", ["Open-source tools", "Real estate", "Interactive lessons"])
def test_state_is_not_put_under_a_heading_that_only_looks_like_it(workspace, heading):
    memory = workspace({"MEMORY.md": f"# Memory\n\n## {heading}\n- Tongs.\n\n## Operating state\n"})
    memory.remember("Ships Monday.", type="state", title="Clay order")
    assert ids(memory.list(type="state").notes) == ["MEMORY#^clay-order"]


def test_state_is_updated_in_place(memory, read):
    memory.remember("Ships Monday.", type="state", title="Clay order")
    assert memory.remember("Ships Friday.", type="state", title="clay order").action == "updated"
    assert "Monday" not in read("MEMORY.md")
    assert ids(memory.list(type="state").notes) == ["MEMORY#^clay-order"]


@pytest.mark.parametrize(("verb", "arguments"), [("forget", {}), ("edit", {"set": {"status": "closed"}})])
def test_closed_state_leaves_a_line_in_the_day(memory, read, verb, arguments):
    memory.remember("Ships Monday.", type="state", title="Clay order")
    assert getattr(memory, verb)("Clay order", reason="arrived", **arguments).action == "closed"
    assert memory.list(type="state").notes == []
    assert read("memory/60-daily/2031-03-04.md").endswith("- 09:30 Closed (arrived): **Clay order:** Ships Monday.\n")


def test_shared_scope_writes_nothing_local(memory, folder):
    saved = memory.remember("Opens at nine.", title="Hours", scope="shared")
    assert saved.changed == [str(folder / "_shared/knowledge/hours.md")]


def test_both_keeps_one_note_and_one_pointer(memory, read):
    for hour in ("nine", "ten"):
        memory.remember(f"The shop opens at {hour} daily.", title="Hours", scope="both", overwrite=True)
    assert read("_shared/knowledge/hours.md").endswith("The shop opens at ten daily.\n")
    assert read("MEMORY.md").count("[[_shared/knowledge/hours|Hours]]") == 1
    assert "opens" not in read("MEMORY.md")
    assert memory.lint().diagnostics == []


def test_a_pointer_follows_its_note(memory, read):
    memory.remember("Opens at nine.", title="Hours", scope="both")
    memory.move("Hours", "_shared/knowledge/opening")
    assert "[[_shared/knowledge/opening|Hours]]" in read("MEMORY.md")


@pytest.mark.parametrize(
    ("arguments", "code", "match"),
    [
        ({"type": "rumour"}, "unknown-type", "rumour.*fact, state.*decision"),
        ({"scope": "world"}, "bad-usage", "local, shared or both.*not `world`"),
        ({"type": "state", "scope": "shared"}, "not-shareable", "state"),
        ({"type": "daily", "scope": "both"}, "not-shareable", "daily"),
        ({"type": "decision", "section": "Kiln"}, "bad-usage", "`section`"),
        ({"type": "decision", "name": "other/fuel"}, "bad-name", "`type`"),
        ({"description": "Fuel."}, "bad-usage", "cannot have a description"),
    ],
)
def test_bad_routing_is_refused(memory, folder, arguments, code, match):
    with refused(folder, code, match):
        memory.remember("Fire with gas.", **arguments)
