"""The shared sample, written by hand in an older form, works in place."""

from collections import Counter

import pytest
from support import contents

import memfold

ALEX = "memorbs/Long-Term/People/Alex"


@pytest.fixture
def folder(vault):
    return vault("memorb-sample")


@pytest.fixture
def memory(folder, clock):
    clock("2026-08-01 09:00")
    with memfold.open(folder) as opened:
        yield opened


def test_reading_changes_nothing(memory, folder):
    before = contents(folder)
    assert [memory.orb_entity(name).id for name in ("Alex", "Alex Morgan", "Alex Profile")] == [ALEX] * 3
    assert memory.orb_glossary("memorb").terms[0].entity == "[[memorbs/HQ/identity|Identity]]"
    assert [event.type for event in memory.orb_dream().events] == ["decision", "ingest", "memorb-born"]
    assert memory.orb_triage().total == 0
    found = Counter(each.code for each in memory.lint().diagnostics)
    assert found == {"broken-link": 5, "link-grammar": 3, "orphan": 3, "weak-belief": 3}
    assert contents(folder) == before


def test_show_changes_the_two_counters_only(memory, read):
    before = read(ALEX)
    memory.show("Alex")
    assert read(ALEX) == before.replace("count: 1", "count: 2").replace("2026-07-25", "2026-08-01")


def test_making_the_missing_entities_mends_the_links(memory):
    assert memory.orb_entity("Acme Corp", kind="org").id == "memorbs/Long-Term/Orgs/AcmeCorp"
    memory.orb_entity("Acme Project", kind="project")
    assert memory.lint(code="broken-link").diagnostics == []


def test_capture_triage_and_dream_work_and_can_be_undone(memory, folder, read, events):
    before = contents(folder)
    orb = memory.remember("Alex Morgan brought plums.", title="Plums").id
    assert memory.orb_triage().orbs[0].entities == [ALEX]
    memory.orb_island("Garden")
    assert f"[[{memory.orb_triage(orb, to='Garden', entity='Alex').id}|Plums]]" in read(ALEX)
    memory.orb_dream(plan={"basis": memory.orb_dream().basis})
    assert (len(events("log/2026-07")), len(events())) == (6, 1)
    for change in memory.history().changes:
        memory.undo(change.change)
    assert contents(folder) == before
