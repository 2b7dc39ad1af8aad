"""A workspace whose days lie directly in `memory/` works in place, and stays flat."""

import pytest
from support import contents, ids, lay_out, said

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


DREAM = (
    "\n## Light Sleep\n<!-- openclaw:dreaming:light:start -->\n- Candidate: Agreed to replace the thermocouple.\n"
    "  - status: staged\n<!-- openclaw:dreaming:light:end -->\n"
)
SESSION = (
    "# Session: 07:14 UTC\n\n- **Session Key**: agent:main:main\n- **Session ID**: 7930\n- **Source**: telegram\n\n"
    "## Conversation Summary\n\nuser: {}?\nassistant: [[reply_to_current]] [{}](out/report.md)\n"
)
REPORTS = {
    f"memory/dreaming/light/2031-02-{day}.md": "- Candidate: The thermocouple drifts.\n" for day in range(10, 20)
}


def test_a_nightly_block_in_a_daily_note_is_not_recalled(memory_of):
    memory = memory_of({"memory/2031-03-04.md": f"- Agreed to replace the thermocouple. ^a\n{DREAM}"})
    later = memory.remember("The thermocouple came.", type="daily").id
    assert set(ids(memory.recall("thermocouple").hits)) == {"memory/2031-03-04#^a", later}


def test_a_match_in_a_file_that_is_not_searched_is_named(memory_of):
    memory = memory_of(FLAT | {"projects/glaze.md": "Tenmoku needs iron.\n", "skills/a/SKILL.md": "Tenmoku.\n"})
    assert "match: projects/glaze.md. To search such files, add them to `include`" in said(memory.recall("tenmoku"))
    assert said(memory.recall("shino")) == said(memory.recall("celadon")) == ""
    found = memory_of({".memfold.toml": 'include = ["projects/"]\n'}).recall("tenmoku")
    assert (ids(found.hits), said(found)) == (["projects/glaze"], "")


def test_nightly_reports_are_recalled_only_on_request(memory_of):
    memory = memory_of(FLAT | REPORTS | {"memory/2031-02-09.md": "- The thermocouple drifts. ^drift\n"})
    assert ids(memory.recall("thermocouple drifts").hits) == ["memory/2031-02-09#^drift"]
    assert len(memory.recall("thermocouple drifts", archived=True, k=20).hits) == 11


def test_what_the_harness_generates_is_no_part_of_the_week_or_the_context(memory_of):
    days = {f"memory/2031-03-0{day}.md": f"- {text}\n{DREAM}" for day, text in ((3, "Swept."), (4, "Mopped."))}
    chats = {f"memory/2031-03-0{day}-chat.md": SESSION.format(day, day) for day in (3, 4)}
    memory = memory_of(days | chats)
    memory.remember("Locked up.", type="daily")
    week = memory.weekly()
    assert (week.topics, week.promote) == ([], [])
    assert [each.text[:7] for each in week.entries] == ["Swept.", "user: 3", "Mopped.", "09:30 L", "user: 4"]
    assert ("Locked up." in memory.context().text, "Candidate" in memory.context().text) == (True, False)


def test_an_ordinary_workspace_has_no_findings(memory_of):
    quiet = {
        f"memory/{folder}2031-02-{day}.md": "Nothing notable happened today.\n"
        for folder in ("", "reports/")
        for day in (11, 12)
    }
    others = {"memory/2031-02.md": "A quiet month.\n", "memory/2031-goals.md": "Sell jugs.\n"}
    chat = {"memory/2031-02-13-chat.md": SESSION.format("Done", "Yes")}
    assert memory_of(FLAT | REPORTS | quiet | others | chat).lint().diagnostics == []


@pytest.mark.parametrize("name", ["2031-3-4", "20310304", "2031_03_04", "2031-02-30"])
def test_a_day_that_the_harness_would_not_load_is_reported(memory_of, name):
    assert [each.code for each in memory_of(FLAT | {f"memory/{name}.md": "Swept.\n"}).lint().diagnostics] == [
        "misnamed-note"
    ]


def test_a_weekly_note_among_the_days_is_that_weeks(memory_of):
    memory = memory_of(FLAT | {"memory/2031-W09.md": "Sweeping.\n"})
    assert (memory.weekly(week="2031-09").id, memory.lint().diagnostics) == ("memory/2031-W09", [])


def test_headings_in_simplified_chinese_give_the_types(memory_of):
    memory = memory_of(FLAT | {"MEMORY.md": "## 待办\n- 买泥 ^a\n## 重要决定\n- 烧气 ^b\n## 解決方案\n- 重启 ^c\n"})
    assert [ids(memory.list(type=kind).notes) for kind in ("state", "decision", "fact")] == [
        [f"MEMORY#^{key}"] for key in "abc"
    ]
