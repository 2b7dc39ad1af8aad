"""Checkpoints, and the daily notes that only grow."""

import pytest
from support import contents, ids, refused, said

TODAY = "memory/60-daily/2031-03-04.md"
TRIGGERS = ["task-complete", "failure", "escalation", "compaction", "session-end", "fallback", "directive"]
EVERYTHING = {"shared": "Opens at nine.", "decision": "Fire with gas.", "fact": "Bin 4.", "daily": "Met Odile."}


@pytest.mark.parametrize("trigger", TRIGGERS)
def test_every_trigger_leaves_an_entry(memory, read, trigger):
    memory.checkpoint(trigger=trigger)
    assert read(TODAY) == f"# 2031-03-04\n- 09:30 ({trigger}) Checkpoint.\n"


@pytest.mark.parametrize("trigger", [None, "lunch"])
def test_another_trigger_is_refused_with_the_choices(memory, folder, trigger):
    with refused(folder, "unknown-trigger", ", ".join(TRIGGERS)):
        memory.checkpoint(trigger=trigger, **EVERYTHING)


def test_an_empty_text_is_refused(memory, folder):
    with refused(folder, "empty-text"):
        memory.checkpoint(trigger="failure", daily="Met Odile.", fact=" ")


def test_the_tiers_are_written_in_order_as_one_change(memory, folder):
    before = contents(folder)
    order = [TODAY, "MEMORY.md", "memory/30-decisions/fire-with-gas.md", "_shared/knowledge/opens-at-nine.md"]
    assert memory.checkpoint(trigger="directive", **EVERYTHING).changed == [str(folder / path) for path in order]
    memory.undo()
    assert contents(folder) == before


def test_a_dry_run_writes_nothing(memory, folder):
    before = contents(folder)
    assert "+- Bin 4." in memory.checkpoint(trigger="directive", dry_run=True, **EVERYTHING).diff
    assert contents(folder) == before


def test_each_flag_repeats(memory, folder, cli):
    flags = [word for kind in EVERYTHING for name in ("ash", "oak") for word in (f"--{kind}", f"{kind} {name}")]
    saved = cli.json("checkpoint", "--trigger", "compaction", *flags, cwd=folder)["saved"]
    assert [" ".join(memory.show(each["id"]).body.split()[-2:]) for each in saved] == [
        f"{kind} {name}" for kind in reversed(EVERYTHING) for name in ("ash", "oak")
    ]


def test_the_day_is_no_second_home(memory, read):
    memory.checkpoint(trigger="directive", daily="Bin 4.", fact="Bin 4.")
    assert read(TODAY) == "# 2031-03-04\n- 09:30 (directive) Checkpoint: saved 1 fact.\n"


@pytest.mark.parametrize(
    ("flags", "home"),
    [
        (("daily", "fact", "decision", "shared"), "_shared/knowledge/"),
        (("fact", "shared"), "_shared/knowledge/"),
        (("decision", "fact"), "memory/30-decisions/"),
    ],
)
def test_one_sentence_for_several_tiers_is_saved_once(memory, folder, flags, home):
    spellings = ["Deploys freeze on Fridays.", "deploys freeze on  fridays"] * 2
    for again in (flags, flags, ["fact"]):
        saved = memory.checkpoint(trigger="directive", **dict(zip(again, spellings, strict=False)))
        assert said(saved).count("saved only") == (again is flags)
        [holder] = [path for path, data in contents(folder).items() if b"freeze" in data]
        assert holder.startswith(home)
    assert ids(memory.recall("deploys freeze").hits) == [holder.removesuffix(".md")]
    assert memory.lint().diagnostics == []


def test_a_repeated_checkpoint_adds_only_to_the_day(memory):
    first, second = (memory.checkpoint(trigger="compaction", **EVERYTHING) for _ in range(2))
    assert [each.action for each in second.saved] == ["created", "unchanged", "unchanged", "unchanged"]
    assert second.id == f"{first.id}-2"


def test_two_decisions_that_open_alike_are_both_kept(memory):
    texts = ["Approved by Odile. Fire with gas.", "Approved by Odile. Shut on Sunday."]
    saved = memory.checkpoint(trigger="directive", decision=texts).saved
    assert [memory.show(each.id).body.strip() for each in saved[1:]] == texts


def test_section_places_the_facts_or_else_the_day(memory, read):
    memory.checkpoint(trigger="directive", daily="Met Odile.", fact="Bin 4.", section="Stock")
    memory.checkpoint(trigger="failure", daily="Kiln out.", section="Evening")
    assert read("MEMORY.md").endswith("## Stock\n\n- Bin 4.\n")
    assert read(TODAY).endswith("Met Odile.\n\n## Evening\n\n- 09:30 (failure) Kiln out.\n")


@pytest.mark.parametrize(
    "own",
    [
        "# Tuesday\n\n* By hand.  \n",
        "No final newline",
        "Blank lines follow.\n\n\n\n",
        "\ufeff# Tuesday\r\n\r\n- By hand.\r\n",
        "---\nmood:   calm\nupdated: 2031-01-01\n---\n",
        "```\nan open fence\n",
        "<!-- an open comment\n",
        "",
    ],
)
def test_every_earlier_byte_of_the_day_stays(workspace, read, own):
    memory = workspace({TODAY: own})
    for word in ("heron", "otter"):
        before = read(TODAY)
        saved = memory.checkpoint(trigger="task-complete", daily=f"Saw the {word}.")
        assert read(TODAY).startswith(before)
        assert ids(memory.recall(word).hits) == [saved.id]
        assert memory.show(saved.id).body.strip() == f"- 09:30 (task-complete) Saw the {word}."


def test_a_day_can_be_added_to_but_not_rewritten(workspace, folder, read):
    memory = workspace({TODAY: "- Swept.\n"})
    with refused(folder, "append-only"):
        memory.edit(TODAY, replace=("Swept", "Mopped"))
    memory.edit(TODAY, append="- Mopped.")
    assert read(TODAY) == "- Swept.\n- Mopped.\n"


def test_a_move_does_not_rewrite_a_day(workspace, read):
    memory = workspace({TODAY: "- Read [[clay]].\n", "memory/20-domains/clay.md": "Stoneware.\n"})
    memory.move("clay", "memory/20-domains/stoneware")
    assert read(TODAY) == "- Read [[clay]].\n"


def test_the_day_is_the_local_one(memory, clock, timezone, read):
    clock("2031-03-04T23:30")
    timezone("Asia/Tokyo")
    memory.checkpoint(trigger="session-end", daily="Locked up.")
    assert read("memory/60-daily/2031-03-05.md") == "# 2031-03-05\n- 08:30 (session-end) Locked up.\n"
