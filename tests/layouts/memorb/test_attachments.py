import pytest
from support import contents, ids, refused

STEM = "2031-03-04-0915-Kiln-call"
BUNDLE = f"memorbs/HQ/OrbTrack/{STEM}"
ORB = f"{BUNDLE}/{STEM}"


def pdf(words):
    stream = f"BT /F1 12 Tf 20 50 Td ({words}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    text, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{text}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"


@pytest.fixture(autouse=True)
def capture(memory, prepare):
    prepare("attachments", lambda: memory.remember("We spoke.", title="Kiln call"))


@pytest.mark.parametrize("name", ["quote.txt", "quote.md", "quote.pdf"])
def test_an_attachment_makes_a_bundle_and_its_text_leads_to_the_orb(memory, folder, document, name):
    words = "The thermocouple is included."
    if name.endswith(".pdf"):
        pytest.importorskip("pypdf")
        words = pdf(words)
    source, before = document(name, words), contents(folder)
    assert memory.orb_attach("Kiln call", source).id == ORB
    assert sorted(contents(folder / "memorbs/HQ/OrbTrack")) == [f"{STEM}/{STEM}.md", f"{STEM}/{name}"]
    assert (folder / BUNDLE / name).read_bytes() == source.read_bytes()
    assert [(hit.id, "thermocouple" in hit.snippet) for hit in memory.recall("thermocouple").hits] == [(ORB, True)]
    assert ids(memory.orb_triage().orbs) == [ORB]
    assert [id for id in ids(memory.list().notes) if "OrbTrack" in id] == [ORB]
    assert memory.lint().diagnostics == []
    memory.undo()
    assert contents(folder) == before


def test_a_damaged_pdf_does_not_stop_a_search(memory, document):
    memory.orb_attach("Kiln call", document("torn.pdf", pdf("Lost")[:90]))
    assert ids(memory.recall("spoke").hits) == [ORB]


def test_a_bundle_is_filed_renamed_and_archived_whole(memory, folder, document):
    memory.orb_island("Pottery")
    memory.orb_attach("Kiln call", document("quote.txt", "A thermocouple."))
    memory.orb_attach("Kiln call", document("board.png", b"\x89PNG\xff"))
    steps = [
        (lambda: memory.orb_triage("Kiln call", to="Pottery"), "Islands/Pottery", STEM),
        (
            lambda: memory.move("Kiln call", "memorbs/Islands/Pottery/2031-03-04-Call"),
            "Islands/Pottery",
            "2031-03-04-Call",
        ),
        (lambda: memory.forget("Kiln call"), "Dump/Islands", "2031-03-04-Call"),
    ]
    left = BUNDLE
    for step, home, stem in steps:
        bundle = f"memorbs/{home}/{stem}"
        assert step().id == f"{bundle}/{stem}"
        assert sorted(contents(folder / bundle)) == [f"{stem}.md", "board.png", "quote.txt"]
        assert not (folder / left).exists()
        assert ids(memory.recall("thermocouple").hits) == ([] if "Dump" in home else [f"{bundle}/{stem}"])
        assert memory.lint().diagnostics == []
        left = bundle


def test_a_transcript_says_where_its_recording_is(memory, folder, document, read):
    memory.orb_attach("Kiln call", document("call.txt", "Ada: hello.\n"), recording="~/audio/call.m4a, 42 min")
    assert sorted(contents(folder / BUNDLE)) == [f"{STEM}.md", "Transcript.md"]
    assert read(f"{BUNDLE}/Transcript") == "Ada: hello.\n"
    assert "- Recording: ~/audio/call.m4a, 42 min\n" in read(ORB)


@pytest.mark.parametrize(
    ("file", "content", "name", "code"),
    [
        ("call.m4a", b"sound", None, "media"),
        ("film.MP4", b"film", None, "media"),
        ("call.mp3", b"sound", "call.txt", "media"),
        ("call.txt", b"RIFF\0\0\0\0WAVEfmt ", None, "media"),
        ("tools.zip", b"PK", None, "not-a-document"),
        ("quote.txt", b"900", "deep/quote.txt", "bad-name"),
    ],
)
def test_only_documents_are_taken(memory, folder, document, file, content, name, code):
    with refused(folder, code):
        memory.orb_attach("Kiln call", document(file, content), name=name)


def test_an_attachment_is_never_overwritten(memory, folder, document):
    memory.orb_attach("Kiln call", document("quote.txt", "900"))
    assert memory.orb_attach("Kiln call", document("quote.txt", "900")).action == "unchanged"
    with refused(folder, "exists", "`name`"):
        memory.orb_attach("Kiln call", document("quote.txt", "850"))


def test_an_attachment_whose_name_begins_anothers_is_linked_too(memory, document, read):
    memory.orb_attach("Kiln call", document("notes-old.md", "900"))
    memory.orb_attach("Kiln call", document("notes.md", "850"))
    assert f"[[{BUNDLE}/notes|notes]]" in read(ORB)


def test_the_identity_is_no_bundle(memory, folder, document):
    with refused(folder, "not-an-orb"):
        memory.orb_attach("identity", document("cv.txt", "Potter."))
