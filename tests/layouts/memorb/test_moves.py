"""`move` keeps to the convention's folders."""

import pytest
from support import refused

MOC = "memorbs/Islands/Pottery/000-MOC"


@pytest.fixture(autouse=True)
def pages(memory, prepare):
    def build():
        memory.orb_island("Pottery")
        memory.orb_entity("Ada Quill", kind="person")
        memory.remember("It was 900.", title="Quote")

    prepare("moves", build)


@pytest.mark.parametrize(
    ("page", "to", "code", "cause"),
    [
        ("Quote", "Inbox/", "wrong-place", "files nothing in memorbs/Inbox/"),
        ("Quote", "HQ/OrbTrack/Attachments/", "wrong-place", "files nothing"),
        ("Quote", "Islands/Pottery/raw/", "wrong-place", "files nothing"),
        ("Quote", "log/", "bad-name", "log"),
        ("Quote", "Templates/", "wrong-place", "only templates"),
        ("Quote", "MEMORY", "wrong-place", "no index"),
        ("Quote", "HQ/context", "wrong-place", "directly in memorbs/HQ/"),
        ("Quote", "Islands/", "wrong-place", "directly in"),
        ("Quote", "HQ/Core/", "wrong-place", "only the dream"),
        ("Quote", "HQ/Belief/slow", "wrong-place", "only the dream"),
        ("Quote", "Long-Term/People/", "wrong-place", "no dated orbs"),
        ("Quote", "Long-Term/Projects/Price", "bad-name", "keeps its date"),
        ("Quote", "Islands/Sailing/", "wrong-place", "no island `Sailing`"),
        ("Quote", "Dump/OrbTrack/", "wrong-place", "forget"),
        ("Ada Quill", "Long-Term/People/Work/", "wrong-place", "files nothing"),
        ("Ada Quill", "Long-Term/People/ada quill", "bad-name", "AdaQuill"),
        ("Ada Quill", "Islands/Pottery/", "wrong-place", "belongs in"),
        (MOC, "Inbox/", "wrong-place", "stays in"),
    ],
)
def test_a_place_that_the_convention_lacks_is_refused(memory, folder, page, to, code, cause):
    with refused(folder, code, cause):
        memory.move(page, f"memorbs/{to}")


@pytest.mark.parametrize(
    ("page", "to"),
    [
        ("Quote", "Islands/Pottery/2031-03-04-Quote"),
        ("Ada Quill", "Long-Term/People/AdaQuill-Acme"),
        ("Ada Quill", "Long-Term/People/AdaQuill/AdaQuill"),
        (MOC, "Islands/Ceramics/000-MOC"),
    ],
)
def test_a_proper_place_is_taken(memory, page, to):
    assert memory.move(page, f"memorbs/{to}").id == f"memorbs/{to}"
    assert memory.lint().diagnostics == []


def test_an_archived_core_orb_can_come_back(memory, put):
    core = "HQ/Core/2031-03-01-firing"
    put({f"{core}.md": "---\ntitle: Firing\nformed_at: 2031-03-01\norb_type: core\n---\n"})
    assert memory.move(memory.forget("Firing").id, "memorbs/HQ/Core/").id == f"memorbs/{core}"
