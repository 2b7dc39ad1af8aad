import pytest
from support import contents, ids, lay_out, refused, said

ADA, DUMPED = "memorbs/Long-Term/People/AdaQuill", "memorbs/Dump/People/AdaQuill"


@pytest.fixture(autouse=True)
def ada(memory, prepare):
    prepare("archiving", lambda: memory.orb_entity("Ada Quill", kind="person", role="Glazier"))


def test_forget_archives_under_the_shelf_and_undo_restores(memory, folder, read, clock):
    before = contents(folder)
    clock("2031-05-06 07:08")
    gone = memory.forget("Ada Quill", reason="S")
    assert (gone.id, gone.action) == (DUMPED, "archived")
    header = memory.show(DUMPED).frontmatter
    assert (header["status"], header["archived_at"], header["recall_count"]) == ("archived", "2031-05-06", 0)
    assert (
        f"## [2031-05-06 07:08] archive | Ada Quill\n- 影響頁面：[[{DUMPED}]]\n"
        "- 操作註記：S (Long-Term/People/AdaQuill)\n"
    ) in read("log")
    assert ids(memory.recall("Ada Quill").hits) == ["memorbs/log"]
    assert DUMPED in ids(memory.list(archived=True).notes)
    memory.undo()
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("link", "repaired"),
    [
        (f"[[{ADA}|Ada]]", f"[[{DUMPED}|Ada]]"),
        (f"[[{ADA}#Basic Info|Ada]]", f"[[{DUMPED}#Basic Info|Ada]]"),
        ("[[AdaQuill]]", f"[[{DUMPED}|AdaQuill]]"),
        (f"`[[{ADA}]]`", f"`[[{ADA}]]`"),
    ],
)
def test_links_inside_are_repaired(memory, read, link, repaired):
    orb = memory.remember(f"Met {link} today.", title="Meeting").id
    memory.forget(ADA)
    assert read(orb).splitlines()[-1] == f"Met {repaired} today."


def test_a_link_from_outside_is_reported_and_left(memory, folder):
    lay_out(folder, {"Diary.md": f"Met [[{ADA}]].\n"})
    assert "Diary" in said(memory.forget(ADA))
    assert (folder / "Diary.md").read_text() == f"Met [[{ADA}]].\n"


def test_the_dump_loses_nothing(memory, folder, read):
    memory.forget(ADA)
    assert "is archived" in said(memory.orb_entity("Ada Quill", kind="person", role="Sailor"))
    assert memory.forget(ADA).id == f"{DUMPED}-2"
    assert "Glazier" in read(DUMPED)
    assert "Sailor" in read(f"{DUMPED}-2")
    with refused(folder, "archived", "`purge`"):
        memory.forget(DUMPED)


def test_an_island_is_archived_whole(memory, folder):
    memory.forget(memory.orb_island("Pottery", section="Glazes").id)
    assert sorted(contents(folder / "memorbs/Dump")) == ["Islands/Pottery/000-MOC.md", "Islands/Pottery/Glazes.md"]
    assert memory.orb_island().islands == []
    assert ids(memory.recall("Glazes").hits) == []
    assert memory.lint().diagnostics == []


@pytest.mark.parametrize("name", ["persona", "identity", "glossary"])
def test_the_hot_cache_stays(memory, folder, name):
    with refused(folder, "reserved"):
        memory.forget(name)


def test_a_purge_takes_the_bundle_and_its_journal_entries(memory, folder, document):
    before = contents(folder)
    orb = memory.remember("The shed code is 0000.", title="Shed code").id
    memory.forget(memory.orb_attach(orb, document("code.txt", "0000")).id, purge=True)
    assert contents(folder) == before


def test_a_page_moved_out_of_the_dump_is_current_again(memory):
    page = memory.orb_entity("Bo Thistle", kind="person").id
    memory.move(memory.forget(page).id, page)
    assert memory.show(page, peek=True).frontmatter["status"] == "active"
    assert [hit.id for hit in memory.recall("Thistle").hits][:1] == [page]


def test_the_persona_cannot_be_purged(memory, folder):
    with refused(folder, "reserved"):
        memory.forget("memorbs/HQ/persona", purge=True)
