"""A month at a pottery, from `init` to the archive."""

from datetime import date, timedelta

import pytest
from support import contents, ids

# A week's work, what was learnt on its Wednesday, and what was decided on its Friday.
WEEKS = {
    "2029-51": ("bowls", "Cones are kept in bin four.", "Fire with gas."),
    "2029-52": ("jugs", "Odile holds the shed key.", "Shut on Sundays."),
    "2030-01": ("tiles", "Marl delivers clay by barge.", "Drop tin glazes."),
    "2030-02": ("vases", "Bram mixes every celadon batch.", "Hire an apprentice."),
}


@pytest.mark.slow
def test_a_month(memory, folder, clock, read):
    day, earlier = date(2029, 12, 17), []
    clock(f"{day}T08:00")
    memory.remember("The shop opens at nine.", title="Hours", scope="both")
    memory.remember("Awaiting a quote.", type="state", title="Van insurance")
    for week, (ware, fact, decision) in WEEKS.items():
        memory.remember(f"Forty {ware} are due.", type="state", title="Order")
        for weekday in range(7):
            clock(f"{day}T17:00")
            memory.checkpoint(trigger="task-complete", daily=f"Made {weekday + 2} {ware} for the order.")
            if weekday == 2:
                memory.checkpoint(trigger="compaction", fact=fact)
            if weekday == 4:
                memory.checkpoint(trigger="directive", decision=decision)
            assert f"memory/60-daily/{day}" in memory.context().included
            day += timedelta(days=1)
        memory.forget("MEMORY#^order", reason="delivered")

        clock(f"{day}T08:00")
        assert [each.code for each in memory.lint().diagnostics] == ["week-without-synthesis"]
        gathered = memory.weekly(week=week)
        assert (ware, gathered.days) in [(each.topic, each.days) for each in gathered.topics]
        assert ids(gathered.stale) == ([] if earlier else ["MEMORY#^van-insurance"])
        plan = {
            "basis": gathered.basis,
            "summary": f"A week of {ware}.",
            "promote": [{"text": f"Dry {ware} slowly.", "type": "domain", "title": ware}],
            "archive": ids(gathered.stale) + earlier,
        }
        assert memory.weekly(week=week, plan=plan).id == f"memory/70-weekly/{week}"
        earlier = [f"memory/60-daily/{each}" for each in gathered.days]

    facts = "".join(f"- {fact}\n" for _, fact, _ in WEEKS.values())
    assert read("MEMORY.md") == (
        f"# Memory\n\n## Durable facts\n- Uphold [[_shared/knowledge/hours|Hours]].\n{facts}\n## Operating state\n"
    )
    sizes = {path.name: len(contents(path)) for path in (folder / "memory").iterdir() if contents(path)}
    assert sizes == {"00-home": 1, "20-domains": 4, "30-decisions": 4, "60-daily": 7, "70-weekly": 4, "99-archive": 22}
    assert ids(memory.recall("bowls").hits) == ["memory/20-domains/bowls", "memory/70-weekly/2029-51"]
    [archived] = ids(memory.recall("quote", archived=True).hits)
    assert archived.startswith("memory/99-archive/2029-51-memory#^")
    assert memory.lint().diagnostics == []
