import pytest
from support import contents, refused

TRACK = "memorbs/HQ/OrbTrack"


def test_a_capture_lands_in_orbtrack(memory, read):
    orb = memory.remember("Ada quoted 900 for a used kiln.", title="Kiln quote", tag="money")
    assert (orb.id, orb.action) == (f"{TRACK}/2031-03-04-0915-Kiln-quote", "created")
    assert read(orb.id) == (
        "---\ntitle: Kiln quote\ndate: 2031-03-04\ntags: [orbtrack, money]\nstatus: unprocessed\n---\n\n"
        "# Kiln quote\n\nAda quoted 900 for a used kiln.\n"
    )


def test_a_capture_is_named_by_the_local_time(memory, clock, timezone, read):
    clock("2031-03-04 18:30")
    timezone("Asia/Taipei")
    orb = memory.remember("窯的報價是九百。", title="窯的報價")
    assert orb.id == f"{TRACK}/2031-03-05-0230-窯的報價"
    assert "\ndate: 2031-03-05\n" in read(orb.id)
    assert "## [2031-03-05 02:30] ingest | 窯的報價\n" in read("log")


def test_events_in_one_minute_never_overwrite_each_other(memory, folder, read):
    first, second = (memory.remember(text, title="Kiln quote").id for text in ("It was 900.", "It was 850."))
    assert second == f"{first}-2"
    assert (read(first).splitlines()[-1], read(second).splitlines()[-1]) == ("It was 900.", "It was 850.")
    with refused(folder, "bad-usage", "none is overwritten"):
        memory.remember("It was 800.", title="Kiln quote", overwrite=True)


@pytest.mark.parametrize("title", ["Cone 6/7: which?", "[Glaze] | #tests", "..", "窯" * 120, "🔥"])
def test_any_title_makes_one_orb_that_passes_lint(memory, title):
    orb = memory.remember("A note.", title=title)
    assert orb.id.startswith(f"{TRACK}/2031-03-04-0915-")
    assert memory.show(orb.id).title == title
    assert memory.orb_triage().total == 1
    assert memory.lint().diagnostics == []


def test_a_capture_cannot_choose_its_folder(memory, folder):
    with refused(folder, "bad-name", "OrbTrack"):
        memory.remember("A note.", name="Inbox/note")


def test_undo_takes_back_the_orb_and_its_journal_entry(memory, folder):
    before = contents(folder)
    memory.remember("It was 900.", title="Kiln quote")
    memory.undo()
    assert contents(folder) == before


def test_context_is_persona_and_identity_and_what_waits(memory, document):
    memory.edit("persona", append="Speak plainly.")
    memory.edit("identity", append="Wren, a potter.")
    memory.remember("It was 900.", title="Kiln quote")
    memory.orb_attach(memory.remember("We spoke.", title="Kiln call").id, document("call.md", "Hello.\n"))
    context = memory.context()
    assert context.included == ["memorbs/HQ/persona", "memorbs/HQ/identity"]
    assert context.text.index("Speak plainly.") < context.text.index("Wren, a potter.")
    assert "2 orbs awaiting triage" in context.text
    assert "900" not in context.text


@pytest.mark.parametrize(
    ("text", "source"), [("It was 900.", "phone call"), ("---\nsource: phone call\n---\nIt was 900.", None)]
)
def test_the_source_is_in_the_text_and_not_in_the_header(memory, read, text, source):
    orb = memory.remember(text, title="Quote", source=source)
    assert read(orb.id).endswith("status: unprocessed\n---\n\n# Quote\n\nIt was 900.\n\nSource: phone call\n")


def test_an_edit_keeps_the_updated_field_true(memory, clock, read):
    clock("2031-04-01 10:00")
    memory.edit("identity", append="Wren, a potter.")
    assert "\nupdated: 2031-04-01\n" in read("HQ/identity")
