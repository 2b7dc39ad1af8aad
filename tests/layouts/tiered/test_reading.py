"""The start-up order of `context`, and the retrieval order of `recall`."""

import pytest
from support import ids

STARTUP = [
    *("AGENTS", "SOUL", "USER", "MEMORY", "memory/00-home/index"),
    *("memory/60-daily/2031-03-04", "memory/60-daily/2031-03-04-call", "memory/70-weekly/2031-10"),
]
NOT_LOADED = ["TOOLS", "memory/60-daily/2031-03-03", "memory/70-weekly/2031-09", "memory/20-domains/clay"]
TIERS = {
    "MEMORY": "memory",
    "_shared/knowledge/pond": "shared",
    "memory/30-decisions/nets": "canonical",
    "memory/10-maps/yard": "navigation",
    "memory/50-operations/feeding": "operations",
    "memory/60-daily/2031-03-03": "daily",
    "memory/70-weekly/2031-09": "weekly",
}


def test_context_follows_the_start_up_order(workspace):
    context = workspace({f"{name}.md": f"Text of {name}.\n" for name in STARTUP + NOT_LOADED}).context()
    assert context.included == STARTUP
    assert [line for line in context.text.splitlines() if "Text" in line] == [f"Text of {name}." for name in STARTUP]


def test_a_small_budget_drops_the_last_files(workspace):
    memory = workspace({f"{name}.md": f"Text of {name}.\n" + "- Wedged more clay.\n" * 20 for name in STARTUP})
    context = memory.context(budget=300)
    assert context.included[:2] == ["AGENTS", "SOUL"]
    assert context.included == STARTUP[: len(context.included)]
    assert context.omitted[-4:] == STARTUP[-4:]
    assert len(context.text) <= 300 * 4


def test_context_does_not_give_a_retracted_entry_as_true(memory):
    memory.forget(memory.remember("The kiln is cold.", type="daily").id, reason="it is hot")
    text = memory.context().text
    assert "The kiln is cold." not in text or "it is hot" in text


def test_hits_come_in_tier_order(workspace):
    memory = workspace({f"{name}.md": f"- {'heron ' * count}seen\n" for count, name in enumerate(TIERS, 1)})
    assert [(hit.id.partition("#")[0], hit.tier) for hit in memory.recall("heron", k=10).hits] == list(TIERS.items())


def test_relevance_picks_the_hits(workspace):
    facts = "".join(f"- A heron stood at post {number}.\n" for number in range(10))
    memory = workspace({"MEMORY.md": facts, "memory/70-weekly/2031-09.md": "The heron took a goldfish.\n"})
    assert ids(memory.recall("heron goldfish", k=1).hits) == ["memory/70-weekly/2031-09"]


@pytest.mark.parametrize("name", ["MEMORY", "memory/60-daily/2031-03-03", "memory/60-daily/2031-03-03-call"])
def test_the_hit_is_the_entry(workspace, name):
    memory = workspace({f"{name}.md": "# Notes\n\n## Yard\n- Swept.\n\n## Pond\n- Dredged.\n- A heron came. ^bird\n"})
    (hit,) = memory.recall("heron").hits
    assert (hit.id, hit.heading, hit.line) == (f"{name}#^bird", "Pond", 8)
    assert "Dredged" not in hit.snippet


def test_the_archive_is_searched_on_request(workspace):
    memory = workspace({"memory/99-archive/pond.md": "A heron came.\n"})
    assert memory.recall("heron").hits == []
    assert [hit.tier for hit in memory.recall("heron", archived=True).hits] == ["archive"]


def test_an_entry_has_the_date_of_its_day(workspace):
    memory = workspace({f"memory/60-daily/2031-03-0{day}-walk.md": "- A heron came.\n" for day in (1, 2, 3)})
    assert [hit.date for hit in memory.recall("heron", since="2031-03-02", until="2031-03-02").hits] == ["2031-03-02"]
