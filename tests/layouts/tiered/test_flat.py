"""A workspace whose days lie directly in `memory/` works in place, and stays flat."""

import pytest
from support import contents, ids, lay_out

import memfold

FLAT = {
    "AGENTS.md": "Be brief.\n",
    "MEMORY.md": "# Memory\n\nThe pottery is in Wexcombe.\n",
    "memory/2031-03-02.md": "- Swept the yard.\n",
    "memory/2031-03-03.md": "- Wedged clay.\n",
    "memory/2031-03-03-glaze-talk.md": "Talked about celadon.\n",
}


def test_init_leaves_it_as_it_is(folder):
    before = contents(lay_out(folder, FLAT))
    memfold.init(folder, layout="tiered")
    assert contents(folder) == before
    assert [path for path in (folder / "memory").iterdir() if path.is_dir()] == []


def test_a_checkpoint_writes_the_day_and_memory_alone(memory_of, folder, read):
    memory_of(FLAT).checkpoint(trigger="directive", daily="Met Odile.", decision="Fire with gas.")
    assert set(contents(folder)) == {*FLAT, "memory/2031-03-04.md"}
    assert read("memory/2031-03-04.md") == "# 2031-03-04\n- 09:30 (directive) Met Odile.\n"
    assert read("MEMORY.md") == FLAT["MEMORY.md"] + "\n## Decisions\n\n- Fire with gas.\n"


@pytest.mark.parametrize("kind", ["fact", "state", "decision", "domain", "research", "operation", "spec", "map"])
def test_every_durable_kind_goes_to_memory(memory_of, folder, kind):
    saved = memory_of(FLAT).remember("Fire with gas.", type=kind, title="Fuel")
    assert (saved.id, saved.changed) == ("MEMORY#^fuel", [str(folder / "MEMORY.md")])


def test_memory_is_made_on_the_first_fact(memory_of, read):
    memory_of({"memory/2031-03-03.md": "- Wedged clay.\n"}).remember("Cones are in bin 4.")
    assert read("MEMORY.md") == "# Memory\n\n## Durable facts\n- Cones are in bin 4.\n\n## Operating state\n"


def test_a_lower_case_memory_file_is_followed(memory_of, folder):
    memory = memory_of({"memory.md": "# Memory\n", "memory/2031-03-03.md": "- Wedged clay.\n"})
    assert memory.remember("Bin 4.", title="Cones").id == "memory#^cones"
    assert sorted(contents(folder)) == ["memory.md", "memory/2031-03-03.md"]


def test_context_has_every_note_of_yesterday(memory_of):
    memory = memory_of(FLAT | {"memory/2031-03-04.md": "- Lit the kiln.\n"})
    assert memory.context().included == [
        *("AGENTS", "MEMORY", "memory/2031-03-04", "memory/2031-03-03", "memory/2031-03-03-glaze-talk")
    ]


def test_weeks_and_the_archive_get_plain_folders(memory_of, folder):
    memory = memory_of(FLAT | {"MEMORY.md": "# Memory\n\n- Old tongs. ^tongs\n"})
    memory.weekly(week="2031-09", summary="Sweeping.")
    memory.weekly(plan={"basis": memory.weekly().basis, "summary": "Clay.", "archive": ["MEMORY#^tongs"]})
    assert set(contents(folder)) - set(FLAT) == {
        *("memory/weekly/2031-09.md", "memory/weekly/2031-10.md", "memory/archive/2031-10-memory.md")
    }
    assert ids(memory.recall("tongs").hits) == []
    assert memory.lint().diagnostics == []


def test_it_stays_flat_once_its_last_day_is_archived(memory_of):
    memory = memory_of({"memory/2031-03-03.md": "- Wedged clay.\n"})
    memory.weekly(plan={"basis": memory.weekly().basis, "summary": "Clay.", "archive": ["memory/2031-03-03"]})
    assert memory.checkpoint(trigger="session-end").id.startswith("memory/2031-03-04#^")
