"""One potter's March, from `init` to the dream."""

from support import contents, ids, lay_out

import memfold

POTTERY = "memorbs/Islands/Pottery"
CALL = f"{POTTERY}/2031-03-05-1400-Kiln-call/2031-03-05-1400-Kiln-call"
ADA = "memorbs/Long-Term/People/AdaQuill/AdaQuill"


def test_a_month_ends_with_a_clean_lint(folder, clock, document, events, read):
    own = contents(lay_out(folder, {"Daily/2031-02-27.md": "Dreamt of owning a kiln.\n"}))
    clock("2031-03-01 08:00")
    memfold.init(folder, layout="memorb", language="en")
    with memfold.open(folder) as memory:
        memory.edit("identity", append="- Wren Alder, potter", section="Basics")
        memory.orb_island("Pottery", section="Glazes", description="The craft, not the shop.")
        memory.orb_entity("New Studio", kind="project")

        clock("2031-03-05 14:00")
        card = document("scan.png", b"\x89PNG")
        memory.orb_entity("Ada Quill", kind="person", org="Acme Kilns", domain="acme.example", card=card)
        memory.remember("Ada Quill quoted 900 for my pottery.", title="Kiln call")
        memory.orb_attach("Kiln call", document("call.txt", "It has a thermocouple.\n"), recording="phone, 12 min")
        memory.orb_glossary("pyrometer", definition="A heat gauge.", alias="thermocouple", entity="Acme Kilns")

        clock("2031-03-09 19:00")
        memory.remember("I will buy it for the New Studio.", title="Buy the kiln", type="decision")
        memory.remember("Return the trolley.", title="Errand")
        assert "3 orbs awaiting triage" in memory.context().text
        call, decision, errand = memory.orb_triage().orbs
        assert (call.entities, call.islands) == ([ADA], ["Pottery"])
        memory.orb_triage(call.id, to=call.islands[0], entity=call.entities)
        memory.orb_triage(decision.id, to=decision.entities[0], emotion="anxiety")
        memory.orb_triage(errand.id, to="Dump")

        clock("2031-03-20 22:30")
        assert CALL in ids(memory.recall("pyrometer").hits)
        assert memory.show(memory.orb_entity("@acme.example").people[0].id).frontmatter["last_recalled"] == "2031-03-20"
        memory.orb_triage(memory.remember("Every pot survived.", title="Opened the kiln").id, to="Pottery")

        clock("2031-03-28 10:00")
        assert memory.forget("New Studio", reason="S").id == "memorbs/Dump/Projects/NewStudio"

        clock("2031-04-01 20:00")
        month = memory.orb_dream()
        assert [event.type for event in reversed(month.events)] == [
            *("island", "ingest", "ingest", "ingest", "decision", "ingest"),
            *("triage", "triage", "triage", "ingest", "triage", "archive"),
        ]
        core = {"title": "First firing", "date": "2031-03-20", "island": "Pottery", "emotions": ["joy"]}
        plan = {
            "basis": month.basis,
            "core": [core | {"context": "Every pot survived.", "impact": "I stopped rushing."}],
            "beliefs": [{"title": "Slow is fast", "statement": "I wait.", "derived_from": ["First firing", CALL]}],
            "islands": [{"island": "Pottery", "state": "Firing every week."}],
        }
        assert memory.orb_dream(plan=plan).id == "memorbs/log/2031-03"

        assert (events(), len(events("log/2031-03"))) == (["dream | Monthly review"], 12)
        assert f"[[{CALL}]]" in read("HQ/Belief/slow-is-fast")
        assert memory.orb_island().islands[0].state == "Firing every week."
        assert "0 orbs awaiting triage" in memory.context().text
        assert memory.lint().diagnostics == []
    assert {path: data for path, data in contents(folder).items() if not path.startswith("memorbs/")} == own
