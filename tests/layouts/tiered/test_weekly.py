"""Gathering a week, and carrying out a plan for it."""

import json

import pytest
from support import contents, ids, lay_out, refused

WEEK = {
    "MEMORY.md": (
        "# Memory\n\n## Durable facts\n- Never stack wet bowls.\n\n"
        "## Operating state\n- Kiln door sticks. ^door\n- Awaiting van insurance. ^van\n"
    ),
    "memory/60-daily/2031-03-02.md": "- Swept the yard.\n",
    "memory/60-daily/2031-03-03.md": "- Kiln door cracked. ^crack\n- Never stack wet bowls.\n",
    "memory/60-daily/2031-03-05-call.md": "- Agreed to vent the kiln overnight.\n",
    "memory/60-daily/2031-03-09.md": "- Kiln relined.\n",
    "memory/60-daily/2031-03-10.md": "- Painted the shed.\n",
    "memory/40-research/old-glazes.md": "Tin glazes craze.\n",
    "memory/10-maps/studio.md": "See [glazes](../40-research/old-glazes.md).\n",
    "_shared/knowledge/hours.md": "Opens at nine.\n",
}


@pytest.fixture
def memory(workspace):
    return workspace(WEEK)


def plan(memory, **parts):
    return {"basis": memory.weekly().basis, "summary": "Repairs."} | parts


def test_gathering_reads_seven_days_and_writes_nothing(memory, folder):
    before = contents(folder)
    week = memory.weekly()
    assert (week.week, week.days[0], week.days[-1]) == ("2031-10", "2031-03-03", "2031-03-09")
    assert [each.text for each in week.entries] == [
        *("Kiln door cracked.", "Never stack wet bowls.", "Agreed to vent the kiln overnight.", "Kiln relined.")
    ]
    assert [(each.topic, each.days) for each in week.topics] == [("kiln", ["2031-03-03", "2031-03-05", "2031-03-09"])]
    assert [each.text for each in week.promote] == ["Agreed to vent the kiln overnight."]
    assert ids(week.stale) == ["MEMORY#^van"]
    assert week.schema["required"] == ["basis", "summary"]
    assert contents(folder) == before


def test_a_retracted_entry_is_not_gathered(memory):
    memory.forget("memory/60-daily/2031-03-03#^crack")
    assert [each.text for each in memory.weekly().entries][:2] == [
        *("Never stack wet bowls.", "Agreed to vent the kiln overnight.")
    ]


def test_state_touched_since_a_week_is_not_stale_for_it(memory, clock):
    clock("2031-03-10T09:00")
    memory.checkpoint(trigger="escalation", daily="Phoned about the van insurance.")
    assert ids(memory.weekly(week="2031-10").stale) == []


def test_a_plan_writes_promotes_and_archives_as_one_change(memory, folder, read):
    before = contents(folder)
    promote = [{"text": "Vent overnight."}, {"text": "Use gas.", "type": "decision", "title": "fuel", "scope": "both"}]
    archive = ["MEMORY#^van", "memory/40-research/old-glazes"]
    memory.weekly(plan=plan(memory, patterns=["Cracks follow frost."], promote=promote, archive=archive))
    assert read("MEMORY.md") == (
        "# Memory\n\n## Durable facts\n- Never stack wet bowls.\n- Vent overnight.\n"
        "- Uphold [[_shared/knowledge/fuel|fuel]].\n\n## Operating state\n- Kiln door sticks. ^door\n"
    )
    assert "## Patterns\n\n- Cracks follow frost.\n" in read("memory/70-weekly/2031-10.md")
    assert read("memory/99-archive/2031-10-memory.md").endswith("## Operating state\n\n- Awaiting van insurance.\n")
    assert read("memory/99-archive/old-glazes.md") == "Tin glazes craze.\n"
    assert read("memory/10-maps/studio.md") == "See [glazes](../99-archive/old-glazes.md).\n"
    assert [each.code for each in memory.lint().diagnostics] == ["week-without-synthesis"]
    memory.undo()
    assert contents(folder) == before


def test_archiving_overwrites_nothing(memory, folder, read):
    lay_out(folder, {"memory/99-archive/old-glazes.md": "Older still.\n"})
    memory.weekly(plan=plan(memory, archive=["memory/40-research/old-glazes"]))
    assert read("memory/99-archive/old-glazes.md") == "Older still.\n"
    assert read("memory/99-archive/old-glazes-2.md") == "Tin glazes craze.\n"


def test_twin_entries_are_archived_together(workspace, read):
    memory = workspace({"MEMORY.md": "# Memory\n- Old tongs.\n- Bin 4.\n- Old tongs.\n"})
    memory.weekly(plan=plan(memory, archive=sorted(ids(memory.recall("tongs").hits))))
    assert read("MEMORY.md") == "# Memory\n- Bin 4.\n"


def test_a_second_synthesis_adds_to_the_first(memory, read):
    memory.weekly(summary="Repairs.")
    first = read("memory/70-weekly/2031-10.md")
    assert memory.weekly(summary="And a sale.").action == "updated"
    assert read("memory/70-weekly/2031-10.md") == first + "\n## Added 2031-03-04\n\nAnd a sale.\n"


@pytest.mark.parametrize(
    ("parts", "code", "match"),
    [
        ({"summary": " "}, "bad-plan", "summary"),
        ({"mood": "calm"}, "bad-plan", "mood.*basis, summary, patterns, promote, archive"),
        ({"patterns": "frost"}, "bad-plan", "patterns"),
        ({"promote": [{"text": "Gas.", "type": "rumour"}]}, "bad-plan", "type.*fact.*decision"),
        ({"promote": [{"text": "Gas."}, {"text": "Lit.", "type": "state", "scope": "both"}]}, "not-shareable", "state"),
        ({"archive": ["MEMORY#^van", "nowhere"]}, "not-found", "nowhere"),
        ({"archive": ["MEMORY"]}, "bad-plan", "MEMORY"),
        ({"archive": ["_shared/knowledge/hours"]}, "bad-plan", "hours"),
        ({"archive": ["memory/60-daily/2031-03-03#^crack"]}, "bad-plan", "append-only"),
        ({"basis": "0"}, "stale-plan", "revise the plan"),
    ],
)
def test_a_bad_plan_writes_nothing(memory, folder, parts, code, match):
    with refused(folder, code, match):
        memory.weekly(plan=plan(memory, **parts))


@pytest.mark.parametrize(
    "path", ["MEMORY", "memory/60-daily/2031-03-03", "memory/60-daily/2031-03-06-new", "memory/70-weekly/2031-10"]
)
def test_a_plan_is_stale_once_its_files_change(memory, folder, path):
    gathered = plan(memory)
    lay_out(folder, {f"{path}.md": "- Written since.\n"})
    with refused(folder, "stale-plan"):
        memory.weekly(plan=gathered)


def test_another_weeks_day_does_not_make_a_plan_stale(memory, folder):
    gathered = plan(memory)
    lay_out(folder, {"memory/60-daily/2031-03-11.md": "- Written since.\n"})
    assert memory.weekly(plan=gathered).action == "created"


def test_the_command_reads_a_plan_from_standard_input(memory, folder, cli):
    command, text = ("weekly", "--week", "2031-10", "--plan", "-"), json.dumps(plan(memory))
    cut_off = cli(*command, stdin=text[:-5], cwd=folder)
    assert (cut_off.status, "JSON" in cut_off.err) == (2, True)
    assert cli.json(*command, stdin=text, cwd=folder)["action"] == "created"


@pytest.mark.parametrize("week", ["2031-00", "2031-53", "2031-03-04", "soon", "0000-01", "9999-52"])
def test_a_week_that_is_none_is_refused(memory, folder, week):
    with refused(folder, "bad-week", "YYYY-WW"):
        memory.weekly(week=week, summary="Repairs.")


@pytest.mark.parametrize(
    ("monday", "sunday", "week"), [("2029-12-31", "2030-01-06", "2030-01"), ("2026-12-28", "2027-01-03", "2026-53")]
)
def test_a_week_across_a_new_year_has_one_note(memory, folder, clock, monday, sunday, week):
    for day in (monday, sunday):
        clock(f"{day}T12:00")
        memory.checkpoint(trigger="session-end")
        memory.weekly(summary="Stocktaking.")
    assert list(contents(folder / "memory/70-weekly")) == [f"{week}.md"]
    assert [each.id.partition("#")[0][-10:] for each in memory.weekly().entries] == [monday, sunday]
    assert memory.context().included[-1] == f"memory/70-weekly/{week}"


def test_a_folder_that_spells_weeks_with_a_letter_is_followed(workspace):
    memory = workspace({"memory/70-weekly/2031-W09.md": "Sweeping.\n"})
    assert memory.weekly(summary="Repairs.").id == "memory/70-weekly/2031-W10"
