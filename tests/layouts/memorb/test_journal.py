import pytest
from support import refused

import memfold

OLDER = "# Timeline — since 2031-02-20\n\n## [2031-02-21] skill | Tidied\n- 內容：Sorted the shelf.\n- 影響頁面：—\n"


def test_entries_go_newest_first_and_do_not_repeat_the_orb(memory, clock, read):
    first = memory.remember("It was 900.", title="Kiln quote").id
    clock("2031-03-05 18:00")
    second = memory.remember("I will buy it.", title="Buy it", type="decision", reason="after a night's sleep").id
    assert read("log") == (
        "# Timeline — since 2031-03-04\n\n"
        f"## [2031-03-05 18:00] decision | Buy it\n- 影響頁面：[[{second}]]\n- 操作註記：after a night's sleep\n\n"
        f"## [2031-03-04 09:15] ingest | Kiln quote\n- 影響頁面：[[{first}]]\n- 操作註記：captured in OrbTrack\n"
    )


def test_each_operation_has_its_kind_and_mechanical_writes_make_none(memory, events, document):
    memory.orb_dream(plan={"basis": memory.orb_dream().basis})
    memory.orb_island("Pottery")
    memory.remember("It was 900.", title="Quote", type="gossip")
    memory.remember("I will buy it.", title="Buy", type="decision")
    memory.orb_triage("Quote", to="Pottery")
    memory.forget("Buy")
    memory.edit("Quote", append="Or 850.")
    memory.move("Quote", "memorbs/Islands/Pottery/2031-03-04-Price")
    memory.orb_attach("Quote", document("quote.txt", "900"))
    memory.lint(fix=True)
    assert [event.split()[0] for event in events()] == ["archive", "triage", "decision", "ingest", "island", "dream"]


def test_a_reason_of_several_lines_stays_in_its_entry(memory, events):
    memory.remember("It was 900.", title="Quote", reason="first\n## second [[Nowhere]]")
    assert events() == ["ingest | Quote"]
    assert memory.lint().diagnostics == []


def test_the_older_form_is_read_and_kept(memory, put, read):
    put({"log.md": OLDER})
    memory.remember("It was 900.", title="Quote")
    assert read("log").endswith(OLDER.partition("\n")[2])
    found = [(event.date, event.type, event.title) for event in memory.orb_dream().events]
    assert found == [("2031-03-04", "ingest", "Quote"), ("2031-02-21", "skill", "Tidied")]
    assert memory.lint().diagnostics == []


def test_undoing_an_earlier_change_keeps_later_entries(memory, events):
    memory.remember("It was 900.", title="Quote")
    number = memory.history().changes[0].change
    memory.orb_island("Pottery")
    memory.undo(number)
    assert events() == ["island | Pottery"]


def test_a_missing_journal_is_started(memory, folder, read):
    (folder / "memorbs/log.md").unlink()
    memory.orb_island("Pottery")
    assert read("log").startswith("# Timeline — since 2031-03-04\n\n## [2031-03-04 09:15] island | Pottery\n")


def test_a_query_is_journaled_as_one(memory, events):
    memory.remember("Gas costs less to run.", title="Gas or electric?", type="Query")
    assert events() == ["query | Gas or electric?"]
    assert memory.lint().diagnostics == []


@pytest.mark.parametrize(
    ("cue", "line"),
    [("relieved", "- 訊號：relieved\n"), ("a\n## b [[c]]", "- 訊號：a ## b [\\[c]]\n"), (" ", ""), (None, "")],
)
def test_a_cue_is_one_line_of_the_entry_and_no_part_of_the_orb(memory, read, cue, line):
    orb = memory.remember("It was 900.", title="Quote", cue=cue)
    assert read("log").endswith(f"- 操作註記：captured in OrbTrack\n{line}")
    assert read(orb.id).endswith("status: unprocessed\n---\n\n# Quote\n\nIt was 900.\n")


def test_another_layout_refuses_a_cue(folder):
    with memfold.open(folder, layout="plain") as memory, refused(folder, "bad-usage", "memOrb"):
        memory.remember("It was 900.", cue="relieved")
