"""Forgetting or purging a superseded note removes its name from the header of its successor."""

import pytest
from leftovers import SECRET, copies
from support import contents, ids, said

# memOrb archives a forgotten note, so links to it stay valid.
DELETING = pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])


@pytest.fixture
def save(memory, layout):
    """Save a fact as a note of its own, and return its id."""

    def save(word, **options):
        type = "decision" if layout == "tiered" else None
        return memory.remember(f"The gate opens to {word}.", title=f"Gate {word}", type=type, **options).id

    return save


def header(memory, id):
    return str(memory.show(id).frontmatter)


@DELETING
def test_forgetting_removes_the_name_and_undo_restores_it(memory, folder, save):
    old = save("alder")
    new = save("cedar", supersedes=old)
    before = contents(folder)
    assert "remain in" not in said(memory.forget(old))
    assert "supersedes" not in header(memory, new)
    links = memory.lint(code=["broken-link", "unwritten-note"]).diagnostics
    assert [each.path for each in links if not each.path.endswith("log.md")] == []
    memory.undo()
    assert contents(folder) == before


@DELETING
def test_forgetting_keeps_the_other_notes_that_were_superseded(memory, save):
    first, second = save("alder"), save("birch")
    new = save("cedar", supersedes=first)
    memory.edit(new, supersedes=second)
    memory.forget(first)
    assert ("alder" in header(memory, new), "birch" in header(memory, new)) == (False, True)


@DELETING
def test_forgetting_the_middle_of_a_chain_joins_its_ends(memory, save):
    first = save("alder")
    middle = save("birch", supersedes=first)
    last = save("cedar", supersedes=middle)
    assert "stays retired" not in said(memory.forget(middle))
    assert (ids(memory.recall("gate").hits), memory.show(first).current) == ([last], last)


def test_a_successor_that_cannot_be_rewritten_does_not_stop_a_forget(memory_of, folder):
    new = b"---\nsupersedes: '[[old]]'\n---\nCaf\xe9.\n"
    memory = memory_of({"old.md": "Tea.\n", "new.md": new}, "plain")
    assert "remain in new" in said(memory.forget("old"))
    assert contents(folder) == {"new.md": new}


@pytest.mark.parametrize("first", ["nothing", "forget", "move"])
@pytest.mark.parametrize("words", [[SECRET], [SECRET, "birch"], ["birch", SECRET]], ids=["alone", "first", "second"])
def test_a_purge_leaves_no_trace_of_the_name(memory, folder, save, first, words, layout):
    new, superseded = save("cedar"), {word: save(word) for word in words}
    for id in superseded.values():
        memory.edit(new, supersedes=id)
    old = superseded[SECRET]
    if first == "forget":
        old = memory.forget(old).id
    elif first == "move":
        old = memory.move(old, f"{old}-moved").id
    memory.forget(old, purge=True)
    assert ("birch" in header(memory, new)) == ("birch" in words)
    assert copies(folder) <= {"state"}
    assert copies(folder) == set()


@pytest.mark.parametrize("reference", ["'[[{}]]'", "'[[old/{}|the old gate]]'", "old/{}.md", "['[[{}]]']"])
@pytest.mark.parametrize("purge", [False, True])
def test_a_reference_is_found_however_it_is_written(memory_of, reference, purge):
    new = f"---\ntitle: New\nsupersedes: {reference.format('alder')}\n---\nCedar.\n"
    memory = memory_of({"old/alder.md": "Alder.\n", "new.md": new}, "plain")
    memory.forget("alder", purge=purge)
    assert memory.show("new").frontmatter == {"title": "New"}


@pytest.mark.parametrize("purge", [False, True])
def test_a_reference_to_another_note_of_that_name_stays(memory_of, purge):
    new = "---\nsupersedes: '[[b/gate]]'\n---\nCedar.\n"
    memory = memory_of({"a/gate.md": "Alder.\n", "b/gate.md": "Birch.\n", "new.md": new}, "plain")
    memory.forget("a/gate", purge=purge)
    assert memory.show("new").frontmatter == {"supersedes": "[[b/gate]]"}
