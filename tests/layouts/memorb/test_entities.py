import pytest
from support import contents, ids, refused

PEOPLE, ORGS = "memorbs/Long-Term/People", "memorbs/Long-Term/Orgs"
ADA = f"{PEOPLE}/AdaQuill"
BY_HAND = "---\ntitle: Profile seven\naliases: [Bobbin]\n---\n\n# 👤 Bo Thistle\n"


@pytest.mark.parametrize(
    ("kind", "shelf", "own"),
    [
        ("person", "People", {"company": None, "role": None}),
        ("org", "Orgs", {"industry": None, "domain": []}),
        ("project", "Projects", {"target_date": None}),
    ],
)
def test_a_new_page_has_every_field(memory, events, kind, shelf, own):
    made = memory.orb_entity("blue heron", kind=kind, alias="Heron")
    assert (made.id, made.action, made.kind) == (f"memorbs/Long-Term/{shelf}/BlueHeron", "created", kind)
    assert memory.show(made.id, peek=True).frontmatter == own | {
        "title": "blue heron",
        "name": "blue heron",
        "type": kind,
        "tags": [kind],
        "status": "active",
        "aliases": ["blue heron", "Heron"],
        "orb_emotions": [],
        "recall_count": 0,
        "last_recalled": None,
        "created": "2031-03-04",
        "updated": "2031-03-04",
    }
    assert events() == ["ingest | blue heron"]


@pytest.mark.parametrize(
    ("name", "stem"), [("Tam O'Fern", "TamOFern"), ("zoë van elm", "ZoëVanElm"), ("林小陶", "林小陶"), ("a/b", "AB")]
)
def test_a_name_becomes_pascal_case_and_is_found_again(memory, name, stem):
    assert memory.orb_entity(name, kind="person").id == f"{PEOPLE}/{stem}"
    assert memory.orb_entity(name, kind="person").action == "found"


@pytest.mark.parametrize("name", ["Profile seven", "bobbin", "BThistle", "Bo Thistle"])
def test_a_page_with_no_type_is_found_by_any_name_and_is_of_its_shelf(memory, put, folder, name):
    put({"Long-Term/People/BThistle.md": BY_HAND})
    before = contents(folder)
    for found in (memory.orb_entity(name), memory.orb_entity(name, kind="person")):
        assert (found.id, found.action, found.kind) == (f"{PEOPLE}/BThistle", "found", "person")
    assert contents(folder) == before


def test_new_details_join_the_one_page(memory, clock):
    memory.orb_entity("Ada Quill", kind="person")
    clock("2031-04-01 10:00")
    assert memory.orb_entity("ada quill", alias="Quilly", org="Acme Kilns", role="Sales").action == "updated"
    header = memory.show(ADA).frontmatter
    assert [header[key] for key in ("aliases", "company", "role", "created", "updated")] == [
        ["Ada Quill", "Quilly"],
        f"[[{ORGS}/AcmeKilns|Acme Kilns]]",
        "Sales",
        "2031-03-04",
        "2031-04-01",
    ]


def test_a_namesake_is_made_only_on_request(memory, folder):
    memory.orb_entity("Ada Quill", kind="person", org="Acme Kilns")
    with refused(folder, "namesake", "`namesake`"):
        memory.orb_entity("Ada Quill", kind="person", org="Birch Clay")
    assert memory.orb_entity("Ada Quill", kind="person", org="Birch Clay", namesake=True).id == f"{ADA}-BirchClay"
    with refused(folder, "ambiguous", "AdaQuill-BirchClay"):
        memory.orb_entity("Ada Quill")
    assert memory.orb_entity("Ada Quill", kind="person", org="Acme Kilns").id == ADA
    assert memory.orb_entity(f"{ADA}-BirchClay").id == f"{ADA}-BirchClay"
    assert memory.orb_entity(ADA).id == ADA


def test_org_picks_among_namesakes_as_the_refusal_advises(memory):
    memory.orb_entity("Ada Quill", kind="person", org="Acme Kilns")
    memory.orb_entity("Ada Quill", kind="person", org="Birch Clay", namesake=True)
    assert memory.orb_entity("Ada Quill", org="Birch Clay").id == f"{ADA}-BirchClay"


def test_a_missing_shelf_is_made_on_first_write(memory, folder):
    (folder / ORGS).rmdir()
    memory.orb_entity("Acme Kilns", kind="org")
    assert list(contents(folder / ORGS)) == ["AcmeKilns.md"]


def test_the_vaults_template_gives_the_headings(memory, put):
    put({"Templates/Org Template.md": "---\nname: {Name}\n---\n## Clay\n\n## Prices\n"})
    body = memory.show(memory.orb_entity("Acme Kilns", kind="org").id).body
    assert body == "\n# Acme Kilns\n\n## Clay\n\n## Prices\n"


def test_people_are_found_by_domain(memory):
    memory.orb_entity("Ada Quill", kind="person", org="Acme Kilns", domain="acme.example")
    memory.orb_entity("Bo Thistle", kind="person", email="bo@acme.example")
    memory.orb_entity("Cy Reed", kind="person", email="cy@acme.example.test")
    for asked in ("@acme.example", "anyone@ACME.example"):
        assert ids(memory.orb_entity(asked).people) == [ADA, f"{PEOPLE}/BoThistle"]


def test_one_call_files_a_business_card_and_one_undo_takes_it_back(memory, folder, document, read, events):
    scan, before = document("scan.PNG", b"\x89PNG\r\n\x1a\ncard"), contents(folder)
    made = memory.orb_entity("Ada Quill", kind="person", org="Acme Kilns", email="ada@acme.example", card=scan)
    assert made.id == f"{ADA}/AdaQuill"
    assert contents(folder).keys() - before.keys() == {
        f"{made.id}.md",
        f"{ADA}/AdaQuill_card.png",
        f"{ORGS}/AcmeKilns.md",
    }
    assert (folder / ADA / "AdaQuill_card.png").read_bytes() == scan.read_bytes()
    assert f"![[{ADA}/AdaQuill_card.png]]" in read(made.id)
    assert events() == ["ingest | Ada Quill"]
    assert memory.lint().diagnostics == []
    memory.undo()
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ({}, "not-found", "`kind`: person, org, project"),
        ({"kind": "pet"}, "unknown-kind", "pet.*person, org, project"),
        ({"kind": "person", "emotion": "glee"}, "unknown-emotion", "glee.*joy"),
        ({"kind": "org", "role": "Sales"}, "bad-usage", "describe a person"),
        ({"kind": "person", "org": "Acme Kilns", "card": "missing.png"}, "not-found", "missing.png"),
    ],
)
def test_bad_input_makes_no_page(memory, folder, options, code, message):
    with refused(folder, code, message):
        memory.orb_entity("Ada Quill", **options)


def test_a_second_card_is_kept_beside_the_first(memory, folder, document):
    for scan in (b"old card", b"new card", b"new card"):
        memory.orb_entity("Ada Quill", kind="person", card=document("card.png", scan))
    assert sorted(data for name, data in contents(folder / ADA).items() if name.endswith(".png")) == [
        b"new card",
        b"old card",
    ]
