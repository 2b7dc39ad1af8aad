from concurrent.futures import ThreadPoolExecutor

import pytest
from support import contents, refused

BO = "memorbs/Long-Term/People/Bo"
OLD = "---\ntitle: Bo  # by hand\nupdated: 2030-01-01\n---\n\nThrows tall jugs.\n"
COUNTED = OLD.replace("\n---", "\naliases: []\norb_emotions: []\nrecall_count: 1\nlast_recalled: 2031-03-04\n---")


@pytest.fixture(autouse=True)
def old_page(memory, put):
    put({"Long-Term/People/Bo.md": OLD})


def test_show_counts_and_backfills_with_no_journal_entry_or_history(memory, read, events, clock):
    changes = memory.history().total
    assert memory.show("Bo").frontmatter["recall_count"] == 1
    assert read(BO) == COUNTED
    clock("2031-03-09 12:00")
    memory.show("Bo")
    assert read(BO) == COUNTED.replace("count: 1", "count: 2").replace("03-04", "03-09")
    assert (events(), memory.history().total) == ([], changes)


def test_nothing_else_counts(memory, folder):
    orb = memory.remember("Bo called.", title="Call").id
    before = contents(folder)
    memory.show("Bo", peek=True)
    memory.show(orb)
    memory.show("identity")
    memory.recall("jugs")
    memory.list()
    memory.context()
    memory.links("Bo")
    memory.orb_entity("Bo")
    memory.orb_dream()
    with refused(folder, "bad-lines"):
        memory.show("Bo", lines="90:99")
    assert contents(folder) == before


def test_concurrent_processes_and_threads_all_count(memory, folder, cli):
    with ThreadPoolExecutor(8) as pool:
        runs = [pool.submit(cli.json, "show", "Bo", "--store", folder) for _ in range(2)]
        calls = [pool.submit(memory.show, "Bo") for _ in range(14)]
    seen = [run.result()["frontmatter"] for run in runs] + [call.result().frontmatter for call in calls]
    assert sorted(header["recall_count"] for header in seen) == list(range(1, 17))
    assert memory.show("Bo", peek=True).frontmatter["recall_count"] == 16


def test_a_read_only_vault_still_shows(folder, unprivileged_cli, read):
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        run = unprivileged_cli("show", "Bo", "--store", folder)
    finally:
        for path in paths:
            path.chmod(0o755)
    assert run.status == 0
    assert "Throws tall jugs." in run.out
    assert "not counted" in run.err
    assert read(BO) == OLD


def test_a_count_stales_no_hash_but_an_edit_does(memory, folder):
    taken = memory.show("Bo", peek=True).hash
    assert [memory.show("Bo").hash for _ in range(2)] == [taken, taken]
    assert memory.edit("Bo", set={"aliases": ["Bobbin"]}, if_hash=taken).action == "updated"
    with refused(folder, "stale-hash"):
        memory.edit("Bo", append="And bowls.", if_hash=taken)


def test_a_count_stales_no_plan(memory):
    memory.orb_triage(memory.remember("Bo called.", title="Call").id, to="Projects", entity="Bo")
    gathered = memory.orb_dream()
    assert BO in [page.id for page in gathered.pages]
    memory.show("Bo")
    assert memory.orb_dream(plan={"basis": gathered.basis}).action == "dreamed"


def test_undo_passes_over_a_count_and_keeps_it(memory):
    memory.edit("Bo", append="And bowls.")
    memory.show("Bo")
    assert memory.undo().operation == "edit"
    page = memory.show("Bo", peek=True)
    assert (page.body, page.frontmatter["recall_count"]) == ("\nThrows tall jugs.\n", 1)


def test_making_or_filing_a_page_is_undone_after_it_was_read(memory, folder):
    before = contents(folder)
    memory.show(memory.orb_entity("Ada Quill", kind="person").id)
    memory.show(memory.orb_triage(memory.remember("We met.", title="Call").id, to="Projects", entity="Ada Quill").id)
    assert [memory.undo(change.change).operation for change in memory.history(k=3).changes] == [
        "orb triage",
        "remember",
        "orb entity",
    ]
    assert contents(folder) == before


@pytest.mark.parametrize(
    "data",
    [b"---\ntitle: [Bo\n---\nThrows jugs.\n", b"---\ntitle: Bo\n---\nThrows jugs. \xe9\n"],
    ids=["yaml", "latin-1"],
)
def test_a_damaged_page_is_shown_and_left_alone(memory, put, folder, data):
    put({"Long-Term/People/Bo.md": data})
    assert "Throws jugs." in memory.show(BO).body
    assert (folder / f"{BO}.md").read_bytes() == data
