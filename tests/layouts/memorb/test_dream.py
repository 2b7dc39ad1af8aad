import json

import pytest
from support import contents, refused

MOC, QUOTE = "memorbs/Islands/Pottery/000-MOC", "memorbs/Islands/Pottery/2031-03-04-0915-Kiln-quote"
FIRING, SLOW = "memorbs/HQ/Core/2031-03-20-first-firing", "memorbs/HQ/Belief/slow-is-fast"
CORE = {
    "title": "First firing",
    "date": "2031-03-20",
    "island": "Pottery",
    "emotions": ["joy"],
    "context": "Every pot survived.",
    "impact": "I stopped rushing.",
}
BELIEF = {"title": "Slow is fast", "statement": "I gain by waiting.", "derived_from": ["First firing", "Kiln quote"]}


@pytest.fixture
def dream(memory, clock, prepare):
    def build():
        memory.orb_island("Pottery", description="The craft.")
        memory.orb_entity("Ada Quill", kind="person")
        memory.orb_triage(memory.remember("It was 900.", title="Kiln quote").id, to="Pottery")

    prepare("dream", build)
    clock("2031-04-02 21:00")
    return lambda **plan: memory.orb_dream(plan={"basis": memory.orb_dream().basis} | plan)


def test_gathering_gives_the_month_and_writes_nothing(memory, dream, folder, put):
    put({"Long-Term/People/Unmentioned.md": "# Unmentioned\n"})
    waiting, before = memory.remember("Later.", title="Loose end").id, contents(folder)
    month = memory.orb_dream()
    assert month.since == "2031-03-04"
    assert [event.type for event in month.events] == ["ingest", "triage", "ingest", "ingest", "island"]
    assert [(page.kind, page.id) for page in month.pages] == [
        ("identity", "memorbs/HQ/identity"),
        ("waiting", waiting),
        ("island", MOC),
        ("entity", "memorbs/Long-Term/People/AdaQuill"),
    ]
    assert month.schema["required"] == ["basis"]
    assert contents(folder) == before


def test_a_plan_writes_orbs_and_rotates_the_journal_as_one_change(memory, dream, folder, read, events):
    before, journal = contents(folder), read("log")
    dream(core=[CORE], beliefs=[BELIEF], summary="March")
    assert read(FIRING) == (
        "---\ntitle: First firing\nformed_at: 2031-03-20\norb_type: core\norb_emotions: [joy]\n---\n\n"
        "# First firing\n\n"
        "## Context & Core Experience\n\nEvery pot survived.\n\n## Impact & Transformation\n\nI stopped rushing.\n"
    )
    assert memory.show(SLOW).frontmatter == {
        "title": "Slow is fast",
        "formed_at": "2031-04-02",
        "orb_type": "belief",
        "derived_from": [f"[[{FIRING}]]", f"[[{QUOTE}]]"],
    }
    assert f"[[{FIRING}|First firing]]" in read(MOC)
    assert read("log/2031-03") == journal
    assert read("log").startswith("# Timeline — since 2031-04-02\n")
    assert events() == ["dream | March"]
    assert [id for id in (FIRING, SLOW, MOC, "memorbs/log/2031-03") if f"[[{id}]]" not in read("log")] == []
    assert memory.lint().diagnostics == []
    memory.undo()
    assert contents(folder) == before


def test_only_the_current_state_of_a_map_changes(dream, read):
    before = read(MOC)
    for state in ("Saving up.", "Firing weekly."):
        dream(islands=[{"island": "Pottery", "state": state}])
        assert read(MOC) == before.replace("## Current state\n", f"## Current state\n\n{state}\n")


def test_a_revised_belief_keeps_its_date_and_gains_a_note(memory, dream, clock):
    dream(core=[CORE], beliefs=[BELIEF])
    clock("2031-05-01 21:00")
    dream(
        revise=[{"id": SLOW, "note": "Not always.", "statement": "I often gain.", "derived_from": ["Ada Quill", QUOTE]}]
    )
    page = memory.show(SLOW)
    assert (page.frontmatter["formed_at"], len(page.frontmatter["derived_from"])) == ("2031-04-02", 3)
    assert "Statement\n\nI often gain.\n\n## Evolution" in page.body
    assert page.body.endswith("\n- 2031-05-01: Not always. (it was: I gain by waiting.)\n")


def test_a_retired_belief_names_its_successor_and_is_archived(memory, dream, folder, read):
    dream(core=[CORE], beliefs=[BELIEF])
    with refused(folder, "bad-plan", "itself"):
        dream(retire=[{"id": SLOW, "replaced_by": SLOW}])
    with refused(folder, "exists", "revise"):
        dream(beliefs=[BELIEF])
    dream(beliefs=[BELIEF | {"title": "Keep pace"}], retire=[{"id": SLOW, "replaced_by": "Keep pace"}])
    assert "狀態：已被 [[memorbs/HQ/Belief/keep-pace]] 取代" in read("Dump/Belief/slow-is-fast")
    assert list(contents(folder / "memorbs/HQ/Belief")) == ["keep-pace.md"]
    assert memory.lint().diagnostics == []


def test_a_second_dream_in_a_month_goes_on_top_of_the_archive(dream, events):
    for summary in ("One", "Two", "Three"):
        dream(summary=summary)
    assert (events("log/2031-04"), events()) == (["dream | Two", "dream | One"], ["dream | Three"])


@pytest.mark.parametrize(
    ("plan", "code", "message"),
    [
        ({"cores": []}, "bad-plan", "cores.*core, beliefs"),
        ({"core": [CORE | {"date": "last spring"}]}, "bad-plan", "core.0.date"),
        ({"core": [CORE | {"emotions": ["glee"]}]}, "unknown-emotion", "glee.*joy"),
        ({"core": [CORE | {"island": "Sailing"}]}, "unknown-island", "Sailing.*Pottery"),
        ({"beliefs": [BELIEF | {"derived_from": [QUOTE]}]}, "bad-plan", "derived_from"),
        ({"beliefs": [BELIEF | {"derived_from": [QUOTE, "Kiln quote"]}]}, "bad-plan", "two different"),
        ({"beliefs": [BELIEF | {"derived_from": [QUOTE, "Never was"]}]}, "not-found", "Never was"),
        ({"revise": [{"id": QUOTE, "note": "Hm."}]}, "bad-plan", "Belief"),
    ],
)
def test_a_bad_plan_writes_nothing(dream, folder, plan, code, message):
    with refused(folder, code, message):
        dream(**{"core": [CORE]} | plan)


@pytest.mark.parametrize("page", ["log", "HQ/identity", "Long-Term/People/AdaQuill", "Islands/Pottery/000-MOC"])
def test_a_plan_gathered_before_a_change_is_stale(memory, dream, folder, put, read, page):
    basis = memory.orb_dream().basis
    put({f"{page}.md": read(page) + "\nA later thought.\n"})
    with refused(folder, "stale-plan", "revise the plan"):
        dream(basis=basis)


def test_the_command_takes_a_plan_on_standard_input(memory, dream, folder, cli):
    words = ("orb", "dream", "--store", folder, "--plan", "-")
    plan = json.dumps({"basis": memory.orb_dream().basis, "core": [CORE]})
    broken = cli(*words, stdin=plan[:-1])
    assert (broken.status, "Invalid JSON" in broken.err) == (2, True)
    assert cli.json(*words, stdin=plan)["id"] == "memorbs/log/2031-03"
