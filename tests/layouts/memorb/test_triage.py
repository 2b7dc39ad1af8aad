import pytest
from support import contents, ids, refused, said

STEM = "2031-03-04-0915-Kiln-quote"
ADA = "memorbs/Long-Term/People/AdaQuill"


@pytest.fixture
def orb(memory, prepare):
    def build():
        memory.orb_island("Pottery", description="Glazes and firing.")
        memory.orb_island("Sailing", description="Knots and tides.")
        memory.orb_entity("Ada Quill", kind="person", alias="Quilly")
        memory.orb_entity("Acme Kilns", kind="org")
        memory.orb_entity("New Studio", kind="project")
        memory.remember("Quilly quoted 900 for firing my glazes.", title="Kiln quote")

    prepare("triage", build)
    return f"memorbs/HQ/OrbTrack/{STEM}"


def test_the_list_suggests_entities_and_islands_and_writes_nothing(memory, orb, folder, clock):
    clock("2031-03-05 08:00")
    later = memory.remember("Bought bread.", title="Errand").id
    before = contents(folder)
    found = [(each.id, each.entities, each.islands) for each in memory.orb_triage().orbs]
    assert found == [(orb, [ADA], ["Pottery"]), (later, [], [])]
    page = memory.orb_triage(k=1, offset=1)
    assert (ids(page.orbs), page.total) == ([later], 2)
    assert contents(folder) == before


def test_an_island_is_suggested_for_its_words_and_not_for_the_folders_in_its_links(memory):
    memory.orb_island("Garden")
    memory.orb_triage(memory.remember("Sown.", title="Runner beans").id, to="Garden")
    memory.remember("The runner beans need canes.", title="Canes")
    memory.remember("Long-term, the islands need more people.", title="Census")
    suggested = {each.title: each.islands for each in memory.orb_triage().orbs}
    assert (suggested["Canes"], suggested["Census"]) == (["Garden"], [])


@pytest.mark.parametrize(
    ("to", "home", "page"),
    [
        ("pottery", "Islands/Pottery", "Islands/Pottery/000-MOC"),
        ("Quilly", "Islands/Pottery", ADA),
        ("Quilly", "Islands/Pottery", "Islands/Pottery/000-MOC"),
        ("People", "Islands/Pottery", ADA),
        ("Acme Kilns", "Islands/Pottery", "Long-Term/Orgs/AcmeKilns"),
        ("New Studio", "Long-Term/Projects", "Long-Term/Projects/NewStudio"),
    ],
)
def test_filing_keeps_the_date_and_links_the_orb(memory, orb, read, events, clock, to, home, page):
    clock("2031-03-09 20:00")
    filed = memory.orb_triage("Kiln quote", to=to)
    assert (filed.id, filed.action, filed.total) == (f"memorbs/{home}/{STEM}", "filed", 0)
    assert "\nstatus: processed\n" in read(filed.id)
    assert read(page).count(f"- [[{filed.id}|Kiln quote]]\n") == 1
    assert "[[" not in read(filed.id)
    assert events()[0] == "triage | Kiln quote"
    assert memory.lint().diagnostics == []


@pytest.mark.parametrize(
    ("text", "entity"), [("She will help with the New Studio.", ()), ("Glazes, firing.", "New Studio")]
)
def test_an_event_about_a_person_goes_with_the_project_that_is_named(memory, orb, read, text, entity):
    filed = memory.orb_triage(memory.remember(text, title="Help").id, to="Ada Quill", entity=entity)
    assert filed.id == "memorbs/Long-Term/Projects/2031-03-04-0915-Help"
    assert all(f"[[{filed.id}|Help]]" in read(page) for page in (ADA, "Long-Term/Projects/NewStudio"))


@pytest.mark.parametrize(
    ("text", "candidates"),
    [("We had lunch.", "Pottery, Sailing, NewStudio"), ("We talked of pottery and sailing.", "Pottery, Sailing, and")],
)
def test_an_unclear_event_about_a_person_is_refused_with_the_candidates(memory, orb, folder, text, candidates):
    lunch = memory.remember(text, title="Lunch").id
    with refused(folder, "unclear-destination", f"{candidates}.*`entity` AdaQuill"):
        memory.orb_triage(lunch, to="Ada Quill")


def test_a_finished_orb_goes_to_the_dump(memory, orb, read):
    filed = memory.orb_triage(orb, to="Dump")
    assert filed.id == f"memorbs/Dump/OrbTrack/{STEM}"
    assert "\nstatus: archived\n" in read(filed.id)


def test_a_shelf_with_no_entity_warns(memory, orb):
    assert "no page links to this orb" in said(memory.orb_triage(orb, to="Projects"))


def test_emotions_gather_on_the_entity_and_one_undo_takes_all_back(memory, orb, folder, read):
    before = contents(folder)
    filed = memory.orb_triage(orb, to="Pottery", entity="Ada Quill", emotion=["Joy", "anxiety", "joy"])
    assert f"[[{filed.id}|" in read(ADA)
    assert "\norb_emotions: [joy, anxiety]\n" in read(ADA)
    memory.undo()
    assert contents(folder) == before


def test_an_orb_of_the_same_name_at_the_destination_survives(memory, orb, read):
    first = memory.orb_triage(orb, to="Pottery").id
    second = memory.orb_triage(memory.remember("Now 850.", title="Kiln quote").id, to="Pottery").id
    assert second == f"{first}-2"
    assert "900" in read(first)
    assert "850" in read(second)


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ({"to": "Resources"}, "unknown-destination", "Resources.*Projects, Dump.*Pottery.*Sailing"),
        ({"to": "Pottery", "emotion": "glee"}, "unknown-emotion", "glee.*joy, anxiety, fear, sadness, anger, disgust"),
        ({"to": "Pottery", "entity": "Nobody"}, "not-found", "Nobody"),
        ({"emotion": "joy"}, "bad-usage", "`to`"),
    ],
)
def test_bad_input_names_the_cause(memory, orb, folder, options, code, message):
    with refused(folder, code, message):
        memory.orb_triage(orb, **options)


def test_a_name_of_both_an_island_and_an_entity_is_ambiguous_and_either_id_will_do(memory, orb, folder):
    memory.orb_entity("Pottery", kind="project")
    with refused(folder, "ambiguous", "Islands/Pottery/000-MOC.*Projects/Pottery"):
        memory.orb_triage(orb, to="Pottery")
    for to, home in (
        ("Islands/Pottery/000-MOC", "Islands/Pottery"),
        ("Long-Term/Projects/Pottery", "Long-Term/Projects"),
    ):
        assert memory.orb_triage(orb, to=f"memorbs/{to}", dry_run=True).id == f"memorbs/{home}/{STEM}"


def test_only_a_waiting_orb_is_filed(memory, orb, folder):
    with refused(folder, "not-waiting"):
        memory.orb_triage(ADA, to="Pottery")
