"""Moving a fact between scopes, and one history for all of them."""

import os
from pathlib import Path

import pytest
from support import contents, ids, lay_out, refused

import memfold

NAMES = {"user": "answers", "local": "staging", "project": "releases"}
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def files(memory):
    return {each.path: contents(Path(each.path)) for each in memory.where().scopes}


@pytest.mark.parametrize(("old", "new"), [(old, new) for old in NAMES for new in NAMES if old != new])
def test_a_move_takes_the_index_line_and_is_one_change(memory, old, new):
    before, note, count = files(memory), memory.show(NAMES[old]), memory.history().total
    assert memory.move(NAMES[old], scope=new, dry_run=True).diff.count(f"-{note.body.strip()}") == 1
    assert files(memory) == before
    moved = memory.move(NAMES[old], scope=new)
    shown = memory.show(moved.id)
    assert (shown.scope, shown.title, shown.type, shown.body.strip()) == (new, note.title, note.type, note.body.strip())
    assert (moved.id in memory.context(scope=new).included, NAMES[old] in memory.context(scope=old).text) == (
        True,
        False,
    )
    [change] = memory.history(k=1).changes
    assert (change.operation, change.scope, memory.history().total) == ("move", new, count + 1)
    assert {note.path, shown.path} <= set(change.changed)
    undone = memory.undo()
    assert (undone.change, files(memory)) == (change.change, before)
    memory.undo(memory.history(k=1).changes[0].change)
    assert [each.scope for each in memory.list().notes if NAMES[old] in each.id] == [new]


def test_between_stores_of_one_layout_no_byte_changes(memory):
    text = "---\r\nname: odd  # kept\r\nextra: [1, 2]\r\n---\r\nOdd.\r\n"
    lay_out(Path(memory.show("staging").path).parent, {"odd.md": text})
    assert Path(memory.move("odd", scope="project").path).read_bytes() == text.encode()


def test_an_entry_moves_out_of_a_tiered_store(code, folder):
    memfold.init(folder, layout="tiered")
    with code.enter(folder) as memory:
        memory.remember("Coffee is at nine.")
        moved = memory.move(memory.remember("Tea is at four.").id, scope="user")
        assert memory.show(moved.id).body.strip() == "Tea is at four."
        assert [word in (folder / "MEMORY.md").read_text() for word in ("Tea", "Coffee")] == [False, True]
        memory.undo()
        assert [hit.scope for hit in memory.recall("tea").hits] == ["project"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (f"Deploy with {TOKEN}.\n", "secret"),
        ("---\nvisibility: private\n---\nRates.\n", "private-text"),
        ("---\nmetadata:\n  visibility: Private\n---\nRates.\n", "private-text"),
        ("Rates rise.\n\n<private>By a third.</private>\n", "private-text"),
        ("Rates rise.\r\n\r\nBy a third. <!-- private -->\r\n", "private-text"),
        ("---\nrate: 3  # private\n---\nRates.\n", "private-text"),
    ],
)
def test_what_is_not_for_the_team_never_moves_there(memory, shop, text, error):
    local = lay_out(Path(memory.show("staging").path).parent, {"rates.md": text})
    with refused(shop, error):
        memory.move("rates", scope="project")
    assert (local / "rates.md").read_bytes() == text.encode()
    assert memory.move("rates", scope="user").scope == "user"


def test_a_name_that_is_taken_needs_a_new_one(memory, shop):
    memory.remember("Mine are cut by hand.", name="releases")
    with refused(shop, "exists"):
        memory.move("local:releases", scope="project")
    assert memory.move("local:releases", "by-hand", scope="project").id == "by-hand"


def test_the_old_id_leads_to_the_new_scope(memory, shop):
    memory.move("facts/answers", scope="local")
    assert (memory.show("facts/answers").id, memory.show("user:facts/answers").scope) == ("answers", "local")
    with refused(shop, "moved", "`answers`"):
        memory.forget("facts/answers")


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("command", ["move", "undo"])
def test_a_crash_at_any_step_leaves_the_fact_in_one_store_or_both(memory, command):
    for step in range(1, 40):
        [note] = [each for each in memory.list().notes if "staging" in each.id]
        target = "user" if note.scope == "local" else "local"
        if command == "undo":
            memory.move(note.id, scope=target)
        memory.close()
        if not (child := os.fork()):
            steps, replace = iter(range(step - 1, -1, -1)), os.replace
            os.replace = lambda *paths: replace(*paths) if next(steps) else os._exit(9)  # noqa: B023
            memory.undo() if command == "undo" else memory.move(note.id, scope=target)
            os._exit(0)
        status = os.waitpid(child, 0)[1]
        for scope in ("user", "local"):  # the next write settles what was interrupted
            memory.forget(memory.remember(f"Filler {step}.", name="filler", scope=scope).id)
        found = [each for each in memory.list().notes if "staging" in each.id]
        assert len(found) in (1, 2)
        if found[1:]:
            memory.move(found[0].id, scope=found[1].scope)
        if not status:
            break
    assert 6 < step < 39


def test_a_purge_follows_the_note_through_its_moves(memory, code, home, shop):
    saved = memory.remember("The gate code word is zyzzyva.", name="gate")
    memory.move(memory.move(saved.id, scope="project").id, scope="user")
    with code.enter(code.repository("blog")) as blog:
        blog.forget("gate", purge=True)
    assert not [change for change in memory.history(k=99).changes if "zyzzyva" in change.diff]
    assert not [name for place in (home.parent, shop) for name, data in contents(place).items() if b"zyzzyva" in data]


def test_changes_have_unique_numbers_that_stay(memory, code):
    numbers = {change.id: change.change for change in memory.history().changes}
    assert sorted(numbers.values()) == [1, 2, 3]
    code.enter(code.repository("blog")).remember("Tea is at four.", name="tea", scope="user")
    memfold.open(memory.show("staging").path.removesuffix("staging.md")).remember("Named.", name="named")
    now = {change.id: change.change for change in memory.history().changes}
    assert (len(set(now.values())), numbers.items() <= now.items()) == (5, True)
    for id, number in numbers.items():
        assert memory.undo(number).change == number
        assert id not in ids(memory.list().notes)


def test_a_message_gives_the_numbers_that_history_shows(memory, shop):
    memory.edit("releases", append="On Fridays.")
    latest, made = (change.change for change in memory.history("releases").changes)
    with refused(shop, "changed-since", f"change {made}: .* Undo {latest} first"):
        memory.undo(made)
    memory.forget("releases")
    memory.remember("They are signed.", name="releases", scope="project")
    reference = f"releases@{memory.history(k=2).changes[1].change}"
    assert reference in memory.history("releases").warnings[0]
    assert memory.history(reference).total == 3


def test_a_bare_undo_goes_back_through_the_scopes_in_order(memory, shop):
    assert [memory.undo().scope for _ in range(3)] == ["project", "local", "user"]
    with refused(shop, "nothing-to-undo"):
        memory.undo()


@pytest.mark.parametrize("is_named", [False, True])
def test_a_bare_undo_leaves_another_projects_write(memory, code, is_named):
    vault = memory.where().scopes[0].path
    with code.enter(code.repository("blog")) as blog:
        writer = memfold.open(vault) if is_named else blog
        writer.remember("Tea is at four.", name="tea", **{} if is_named else {"scope": "user"})
        assert memory.undo().id == "releases"
        assert blog.undo().id == "facts/tea"
        with pytest.raises(memfold.MemfoldError, match="made from this project"):
            blog.undo()


def test_undoing_half_of_a_move_says_so(memory):
    moved = memory.move("staging", scope="project")
    assert "half-of-a-move" in memfold.open(Path(moved.path).parent).undo().warning_codes
    memory.undo()
    assert memory.show("staging").scope == "local"


def test_a_notes_history_follows_it_across_scopes(memory):
    moved = memory.move("staging", scope="user")
    assert [each.operation for each in memory.history(moved.id).changes] == ["move", "remember"]
